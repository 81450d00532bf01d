"""Launches from kernels and asynchronous copies, as rules, explanations and advice see them."""

import pathlib
import unittest

from wb_case import WbCase

PROGRAM = pathlib.Path(__file__).parent / "programs/nested.cu"
PLAIN, FROM_DEVICE, DECOY, WRONG = range(1, 5)
LENGTH = 128
RULES = [
    {"name": "From the device", "checks": [{"measure": "device_launches", "at_least": 1}]},
    {"name": "Asynchronous", "checks": [{"measure": "async_copy_bytes", "at_least": "4 * answer.count"}]},
]
MAIN = "\nint main() {}\n"


class Nested(WbCase):
    def test_rules_and_origins_follow_children_and_copies_without_a_flag(self):
        files = {"inputs": ["in.raw"], "expected": "out.raw", "type": "vector", "datasets": "data"}
        self.write("lab/assignment.json", {"format": 1, **files, "rules": RULES})
        ways = [PLAIN, FROM_DEVICE, DECOY, WRONG]
        for number, way in enumerate(ways):
            values = [way, *range(101, 100 + LENGTH)]
            for name, factor in [("in.raw", 1), ("out.raw", 2)]:
                self.write(f"lab/data/{number}/{name}", "\n".join(map(str, [LENGTH] + [factor * v for v in values])))
        case = dict(zip(ways, self.record("lab", PROGRAM, status=1)["cases"]))

        self.assertEqual([case[way]["findings"] for way in ways], [[]] * 4)
        met = {way: [rule["status"] == "met" for rule in case[way]["rules"]] for way in (PLAIN, FROM_DEVICE, DECOY)}
        self.assertEqual(met, {PLAIN: [False, False], FROM_DEVICE: [True, True], DECOY: [False, False]})

        parent, child = case[FROM_DEVICE]["answer_kernels"]
        self.assertEqual((parent["name"], parent["launches"], parent.get("device_launches", 0)), ("parent", 1, 0))
        counts = {
            "launches": 1,
            "device_launches": 1,
            "async_copy_bytes": 2 * 4 * LENGTH,
            "barriers": 2 * 2,
            "global_load_bytes": 4 * LENGTH,
            "global_load_requests": LENGTH // 32,
            "global_load_sectors": LENGTH // 8,
            "global_store_bytes": 4 * LENGTH,
            "global_store_requests": 0,
            "global_store_sectors": LENGTH // 8,
        }
        self.assertEqual({key: child[key] for key in counts}, counts)

        origin = case[WRONG]["origin"]
        self.assertEqual((origin["kernel"], origin["array"], origin["index"]), ("twice", "out", 5))
        self.assertEqual({read["index"] for read in origin["reads"] if "input" in read}, {5, 7})

    def test_advice(self):
        for source, flags, words in [
            ("__global__ void child() {} __global__ void k() { child<<<1, 1>>>(); }", [], "add -rdc=true"),
            ("__global__ void k() { cudaDeviceSynchronize(); }", ["-rdc=true"], "cudaStreamTailLaunch"),
        ]:
            self.write("a.cu", source + MAIN)
            self.assertIn(words, self.wb("run", "a.cu", "--device=cpu", *flags, status=1).stderr)


if __name__ == "__main__":
    unittest.main()
