"""Where users meet the estimate: --counters, the page, the record, and wb bench without a GPU."""

import json
import re
import unittest

from wb_case import ROOT, WbCase

NO_GPU = {"CUDA_VISIBLE_DEVICES": ""}
TRANSPOSE = ROOT / "tests" / "solutions" / "transpose.cu"
STREAMS = ROOT / "tests" / "solutions" / "vector-add-streams.cu"
NEGATE = ROOT / "tests" / "bench" / "mock" / "negate"
CAVEAT = r"for an H\d00, typically within \d+%"


class Commands(WbCase):
    def test_the_terminal_and_the_page(self):
        run = self.wb("test", "vector-add-streams", STREAMS, "--device=cpu", "--counters", "--html=page.html", status=0)
        self.assertRegex(run.stdout, rf"Estimated time \({CAVEAT}")
        self.assertRegex(run.stdout, r"us in \d+ launches, \d+% occupancy, \d+% of the card's peak\n +Bound by \w")
        self.assertRegex(run.stdout, r"Copies: [\d.]+ us to the device")
        page = (self.folder / "page.html").read_text()
        self.assertRegex(page, CAVEAT)
        self.assertGreater(len(re.findall(r"<span>stream \d+</span>", page)), 1)
        self.assertEqual(page.count('r="8"'), 2)  # the kernel's two dots on the roofline

    def test_an_older_profile_gets_the_same_cards_estimate(self):
        source = "__global__ void k(int *x) { x[threadIdx.x] = 1; }\n"
        source += "int main() { int *x; cudaMalloc(&x, 8192); k<<<1, 1024>>>(x); cudaFree(x); }\n"
        self.write("a.cu", source)
        self.wb("run", "a.cu", "-arch=sm_75", "--device=cpu", "--report=report.json", status=0)
        [kernel] = json.loads((self.folder / "report.json").read_text())["kernels"]
        self.assertRegex(kernel["estimate"]["card"], r"H\d00")
        self.assertEqual((kernel["estimate"]["occupancy"], kernel["estimate"]["text"]), (0.5, source.split("\n")[0]))

    def test_bench_without_a_gpu(self):
        record = json.loads(self.wb("bench", "transpose", TRANSPOSE, "--json", status=0, env=NO_GPU).stdout)
        [case] = record["programs"][0]["cases"]
        [kernel] = case["kernels"]
        self.assertEqual(case["label"], "2080 x 4128")
        self.assertEqual(kernel["estimate"]["limit"], "DRAM traffic")
        self.assertEqual(kernel["estimate"]["card"], record["estimate"]["card"])
        self.assertTrue(0.6 < case["share"]["median"] < 1, case["share"])

    def test_bench_gives_no_time_for_a_wrong_answer(self):
        # Its generator knows nothing of $WB_SHRINK.
        self.write("a.cu", "#define WORK values[0] += 1\n" + (NEGATE / "solution.cu").read_text())
        run = self.wb("bench", NEGATE, "a.cu", status=1, env=NO_GPU)
        self.assertIn("Not timed (wrong-answer)", run.stdout)
        self.assertNotIn("GB/s", run.stdout)


if __name__ == "__main__":
    unittest.main()
