#!/usr/bin/env python3
"""What the estimate says of the kernels and streams of model.cu."""

import argparse
import os
import sys
import unittest
from pathlib import Path
from unittest import mock

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "conformance"))
import programs

SOURCE = Path(__file__).resolve().with_name("model.cu")


def line_of(mark):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// at: {mark}"))


def run(part, **environment):
    with mock.patch.dict(os.environ, environment):
        done = programs.run(program, part)
    assert (done.status, done.findings()) == (0, []), done.stderr
    return done


def estimates_of(done):
    return {kernel["name"]: kernel["estimate"] for kernel in done.report["kernels"]}


class Kernels(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.done = run("kernels", WB_VGPU_THREADS="1")
        cls.estimates = estimates_of(cls.done)

    def time(self, name):
        return self.estimates[name]["microseconds"]

    def expect(self, name, limit, mark, words):
        estimate = self.estimates[name]
        self.assertEqual((estimate["limit"], estimate["line"]), (limit, line_of(mark)))
        self.assertRegex(estimate["reason"], f"^line {line_of(mark)} {words}")

    def test_a_stride_wastes_dram(self):
        self.expect("strided", "DRAM traffic", "strided", "fetches 8 times the bytes that it uses")
        self.assertAlmostEqual(self.estimates["strided"]["dram_bytes"] / ((64 + 8) << 20), 1, delta=0.02)
        self.assertEqual(self.estimates["strided"]["occupancy"], 1)
        self.assertGreater(self.estimates["strided"]["share_of_peak"], 0.7)

    def test_bank_conflicts(self):
        self.expect("columns<32>", "shared memory", "columns", "takes 32 times the passes .* bank conflicts")
        self.assertLess(self.time("columns<33>"), self.time("columns<32>") / 8)

    def test_atomics_cost_only_where_they_contend(self):
        self.expect("one_counter", "contended atomics", "counter", "makes 65536 updates, which queue")
        self.assertLess(self.time("one_integer_counter"), self.time("one_counter") / 20)
        self.assertLess(self.time("own_counters"), self.time("one_counter") / 20)

    def test_idle_lanes_save_nothing(self):
        self.expect("all_lanes", "arithmetic", "iterate", r"issues \d+% of the instructions$")
        self.expect("one_lane", "arithmetic", "iterate", "issues .* only 1 of a warp's 32 threads")
        self.assertAlmostEqual(self.time("one_lane") / self.time("all_lanes"), 1, delta=0.1)

    def test_a_launch_lasts_as_long_as_its_slowest_thread(self):
        self.assertEqual(self.estimates["one_slow_thread"]["limit"], "latency")
        # Each of its 20,000 steps waits 4 cycles for the one before, at under 2 GHz.
        self.assertGreater(self.time("one_slow_thread"), 40)
        self.assertLess(self.time("one_slow_thread"), 160)

    def test_a_tiny_launch(self):
        self.assertEqual(self.estimates["tiny"]["limit"], "launch overhead")
        self.assertLess(self.time("tiny"), 3)

    def test_where_the_data_is(self):
        managed, pinned, uploaded, again, uploaded_again = (self.estimates[f"read_all<{i}>"] for i in range(5))
        self.assertEqual(pinned["limit"], "host memory")
        self.assertGreater(pinned["microseconds"], 20 * managed["microseconds"])
        self.assertLess(again["microseconds"], 0.9 * uploaded["microseconds"])
        self.assertEqual(uploaded_again, uploaded)

    def test_a_library_call_is_below_the_peak(self):
        rate = 2 * 512**3 / self.time("cublasSgemm") / 1e3
        self.assertTrue(0.2 < rate / self.done.report["estimate"]["gflop_per_second"] < 1, rate)
        self.assertLess(self.time("cublasGemmEx"), 0.7 * self.time("cublasSgemm"))

    def test_it_is_the_same_on_any_number_of_threads(self):
        other = run("kernels", WB_VGPU_THREADS="4")
        self.assertEqual(estimates_of(other), self.estimates)
        self.assertEqual(other.report["estimate"], self.done.report["estimate"])


class Events(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.done = run("streams")
        cls.times = {name: float(time) for name, time in map(str.split, cls.done.stdout.splitlines())}

    def expect(self, name, multiple, of):
        self.assertAlmostEqual(self.times[name] / self.times[of], multiple, delta=0.2)

    def test_a_copy_takes_the_links_time(self):
        self.assertTrue(20 < (4 << 20) / self.times["up"] / 1e3 < 64)  # GB/s
        self.assertGreater(self.times["pageable_up"], 2 * self.times["up"])

    def test_copies_overlap_only_in_opposite_directions(self):
        self.expect("up_then_down", 2, of="up")
        self.expect("up_beside_down", 1, of="up")
        self.expect("up_beside_up", 2, of="up")

    def test_kernels_overlap_only_if_they_leave_room(self):
        self.expect("narrow_beside_narrow", 1, of="narrow")
        self.expect("wide_beside_wide", 2, of="wide")
        self.assertLess(self.times["wide_overtakes"], self.times["up"] + self.times["wide"])

    def test_each_launch_takes_the_hosts_time(self):
        self.assertTrue(2000 < self.times["many_launches"] < 8000)
        # A graph of a tenth as many takes only the card's.
        self.assertTrue(100 < self.times["graph"] < self.times["many_launches"] / 20, self.times["graph"])

    def test_the_host_is_timed_only_where_there_is_nothing_else(self):
        self.assertGreater(self.times["host_alone"], 19000)
        self.assertLess(self.times["host_and_launch"], 20)

    def test_users_are_told(self):
        card = self.done.report["estimate"]["card"]
        self.assertRegex(self.done.stderr, rf"estimates for an {card}, typically within \d+%")

    def test_the_timeline_counts_overlap_once(self):
        estimate = self.done.report["estimate"]
        parts = sum(estimate[f"{kind}_microseconds"] for kind in ("kernel", "to_device", "to_host"))
        self.assertLess(estimate["microseconds"], parts - self.times["up"] / 2)
        self.assertEqual(len(estimate["timeline"]) + estimate["left_out"], 1120)
        self.assertEqual({entry["stream"] for entry in estimate["timeline"]}, {0, 1, 2})


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    programs.add_options(parser)
    options, rest = parser.parse_known_args()
    program = programs.build_virtual(SOURCE, options)
    unittest.main(argv=[sys.argv[0], *rest])
