#!/usr/bin/env python3
"""Compares the estimate with what a real card did with the kernels of judged/.

With --table, it prints the figures for docs/estimate.md instead."""

import argparse
import itertools
import statistics
import subprocess
import sys
import unittest
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path.insert(0, str(HERE.parent / "conformance"))
import programs

SHORTEST_MICROSECONDS = 20
# Nsight Compute says that latency bounds a kernel that keeps no unit this busy.
BUSY_PERCENT = 60
UNITS = "DRAM", "L2", "L1", "compute"
# Its words for our limits. All others are "compute".
IN_NSIGHTS_WORDS = {
    "DRAM traffic": "DRAM",
    "L2 traffic": "L2",
    "atomics": "L2",
    "L1 traffic": "L1",
    "shared memory": "L1",
    "textures": "L1",
    "latency": "latency",
    "contended atomics": "latency",  # they keep only a few slices of L2 busy
    "starting blocks": "latency",
    "launch overhead": "latency",
}


@dataclass
class Judged:
    job: str
    name: str
    measured: float
    nsights_limit: str
    estimated: float
    limit: str

    @property
    def error(self):
        return abs(self.estimated / self.measured - 1)

    @property
    def is_within_twice(self):
        return 0.5 <= self.estimated / self.measured <= 2

    @property
    def limits_agree(self):
        return IN_NSIGHTS_WORDS.get(self.limit, "compute") == self.nsights_limit


def card_of(recording):
    return recording.read_text().split()[2].rstrip(",")


def judge(recording):
    """Gives the kernels that are long enough to count, and the report."""
    run = programs.run(programs.build_virtual(recording.with_suffix(".cu"), options, ["-O1"]))
    assert (run.status, run.findings("error")) == (0, []), run.stderr
    estimates = {kernel["name"]: kernel["estimate"] for kernel in run.report["kernels"]}
    kernels = []
    for line in recording.read_text().splitlines()[2:]:
        job, name, microseconds, *busy = line.split()
        percent, unit = max(zip(map(float, busy), UNITS))
        limit = unit if percent >= BUSY_PERCENT else "latency"
        estimate = estimates.pop(name)
        kernels.append(Judged(job, name, float(microseconds), limit, estimate["microseconds"], estimate["limit"]))
    assert not estimates, f"{recording.name} has no time for {list(estimates)}"
    return [kernel for kernel in kernels if kernel.measured >= SHORTEST_MICROSECONDS], run.report


def clear_pairs(kernels):
    """Two ways to do one job, of which the second takes at least 1.4 times as long."""
    return [(a, b) for a, b in itertools.permutations(kernels, 2) if a.job == b.job and b.measured >= 1.4 * a.measured]


def print_table(recording):
    kernels, _ = judge(recording)
    print("| Kernel | Measured (µs) | Estimated (µs) | Error | Limit | Nsight Compute's |\n|---|--:|--:|--:|---|---|")
    for k in kernels:
        print(f"| `{k.name}` | {k.measured:.0f} | {k.estimated:.0f} | {k.estimated / k.measured - 1:+.0%} |", end=" ")
        print(f"{k.limit} | {k.nsights_limit}{'' if k.limits_agree else ' (differs)'} |")
    pairs = clear_pairs(kernels)
    print(f"\n{recording.stem}: {len(kernels)} kernels, median error {statistics.median(k.error for k in kernels):.1%},")
    print(f"{sum(k.is_within_twice for k in kernels)} within twice, {sum(k.limits_agree for k in kernels)} limits agree,")
    print(f"{sum(a.estimated < b.estimated for a, b in pairs)} of {len(pairs)} pairs in order")


class AgainstTheCard(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.kernels, cls.report = judge(options.recording)

    def test_there_are_enough_kernels_from_the_card_that_it_names(self):
        self.assertGreaterEqual(len(self.kernels), 30)
        self.assertEqual(self.report["estimate"]["card"], card_of(options.recording))

    def test_the_median_error_is_no_more_than_users_are_told(self):
        stated = self.report["estimate"]["median_error"]
        self.assertLessEqual(stated, 0.25)
        self.assertLessEqual(statistics.median(kernel.error for kernel in self.kernels), stated)

    def test_nine_in_ten_are_within_a_factor_of_two(self):
        outside = [kernel for kernel in self.kernels if not kernel.is_within_twice]
        self.assertLessEqual(len(outside), len(self.kernels) / 10, outside)

    def test_ways_to_do_one_job_are_in_the_right_order(self):
        pairs = clear_pairs(self.kernels)
        self.assertGreaterEqual(len(pairs), 5)
        self.assertEqual([(a.name, b.name) for a, b in pairs if a.estimated >= b.estimated], [])

    def test_four_limits_in_five_are_nsight_computes(self):
        others = [kernel for kernel in self.kernels if not kernel.limits_agree]
        self.assertLessEqual(len(others), len(self.kernels) / 5, others)

    def test_the_constants_come_from_the_microbenchmarks_alone(self):
        card = ROOT / "bench" / "card"
        written = subprocess.check_output([sys.executable, card / "constants.py", card / "figures.txt"], text=True)
        self.assertEqual((ROOT / "vgpu" / "protocol" / "rates.c").read_text(), written)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    programs.add_options(parser)
    parser.add_argument("recording", type=Path, help="such as judged/first.txt")
    parser.add_argument("--table", action="store_true")
    options = parser.parse_args()
    if options.table:
        print_table(options.recording)
    else:
        unittest.main(argv=sys.argv[:1])
