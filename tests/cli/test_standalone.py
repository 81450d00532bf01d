"""wb run, wb build and wb doctor."""

import json
import subprocess
import unittest

from wb_case import WbCase

SOURCE = """#include <stdio.h>
__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }
int main(int argc, char **argv) {
    int *cells;
    cudaMalloc(&cells, 32 * sizeof(int));
    fill<<<1, atoi(argv[1])>>>(cells);
    cudaFree(cells);
    printf("%s|", argv[2]);
}
"""


class Standalone(WbCase):
    def setUp(self):
        super().setUp()
        self.write("fill.cu", SOURCE)

    def test_run_keeps_stdout_and_reports_on_stderr(self):
        run = self.wb(
            "run",
            "fill.cu",
            "--device",
            "cpu",
            "--report",
            "r.json",
            "--counters",
            "--",
            33,
            "--help",
            status=1,
        )
        self.assertEqual(run.stdout, "--help|")
        self.assertIn("fill.cu:2: error: out-of-bounds", run.stderr)
        self.assertRegex(run.stderr, r"blocks of threads +1 of 33")
        report = json.loads((self.folder / "r.json").read_text())
        self.assertEqual(
            (report["format"], report["status"], report["kernels"][0]["name"]),
            (1, "defect", "fill"),
        )
        self.assertEqual(report["findings"][0]["locations"][0]["file"], "fill.cu")

    def test_a_built_program_reports_on_its_own(self):
        self.wb("build", "fill.cu", "-o", "fill", "--device", "cpu", status=0)
        (self.folder / "fill.cu").unlink()
        clean, faulty = (
            subprocess.run([self.folder / "fill", threads, "done"], capture_output=True, text=True)
            for threads in ("32", "33")
        )
        self.assertEqual((clean.returncode, clean.stdout, clean.stderr), (0, "done|", ""))
        self.assertRegex(faulty.stderr, r"^fill.cu:2: error: .*`cells`")

    def test_doctor_tries_a_kernel(self):
        self.assertRegex(self.wb("doctor", status=0).stdout, r"ok +virtual GPU +a trial kernel")


if __name__ == "__main__":
    unittest.main()
