"""The choice of device, and the path for a real GPU, with a stand-in for the driver."""

import json
import os
import unittest

from behaviours import PROGRAM, make_assignment
from wb_case import WbCase, wb

DRIVER = {"LD_LIBRARY_PATH": os.environ["DRIVER"]}


class Device(WbCase):
    def test_answers_come_from_the_gpu_and_checks_from_the_virtual_one(self):
        make_assignment(self.folder / "lab", ["host", "overrun"])
        make_assignment(self.folder / "lab", ["host"], length=400)  # too large to be excused
        record = json.loads(self.wb("test", "lab", PROGRAM, "--json", status=1, env=DRIVER).stdout)
        self.assertEqual((record["device"], record["device_name"]), ("gpu", "Stand-in 0"))
        on_host, in_kernel = record["cases"]
        self.assertEqual(on_host["status"], "rule-unmet")
        # The stand-in runs no kernel, so only the virtual GPU could have been right.
        self.assertEqual((in_kernel["status"], in_kernel["pattern"]), ("wrong-answer", "all zeros"))
        self.assertEqual(in_kernel["findings"][0]["kind"], "out-of-bounds")

    def test_run_changes_files_once(self):
        self.write("note.txt", "33\n")
        self.write(
            "append.cu",
            """#include <stdio.h>
            __global__ void fill(int *cells) { cells[threadIdx.x] = 1; }
            int main() {
                int threads = 0, *cells;
                fscanf(fopen("note.txt", "r"), "%d", &threads);
                cudaMalloc(&cells, 32 * sizeof(int));
                fill<<<1, threads>>>(cells);
                cudaFree(cells);
                if (FILE *note = fopen("note.txt", "a"))
                    fputs("ran\\n", note);
                puts("done");
            }""",
        )
        run = wb("run", "append.cu", cwd=self.folder, env=DRIVER)
        self.assertEqual(
            (run.stdout, (self.folder / "note.txt").read_text()), ("done\n", "33\nran\n")
        )
        if "could not be kept from changing your files" not in run.stderr:
            self.assertIn("append.cu:2: error: out-of-bounds", run.stderr)

    def test_a_gpu_that_cannot_be_used_is_passed_over_or_explained(self):
        self.write("a.cu", b"\0")
        for setting, reason in [
            ({"STAND_IN_VERSION": "11080"}, "for CUDA 11, too old"),
            ({"STAND_IN_ERROR": "46"}, "the device is busy"),
        ]:
            env = {**DRIVER, **setting}
            self.assertIn(
                "on the wb virtual GPU", self.wb("test", "mp0", "a.cu", status=1, env=env).stdout
            )
            self.assertIn(
                reason, self.wb("test", "mp0", "a.cu", "--device", "gpu", status=2, env=env).stderr
            )


if __name__ == "__main__":
    unittest.main()
