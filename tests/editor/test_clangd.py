"""clangd finds nothing wrong in what `wb new` gives. CLANGD names another version of it.

What fails is the headers, and each file takes 2 s. So only one file is tried for each set of
headers, unless EVERY_SKELETON is set."""

import os
import re
import subprocess
import unittest

from small_lab import SOLUTION, write_lab
from wb_case import ROOT, WbCase

# What students go on to write, where clang differs from nvcc.
LATER_WORK = """#include <wb.h>
#include <cooperative_groups.h>
__global__ void child(int *x) { *x = __reduce_add_sync(~0u, min(*x, warpSize)); }
__global__ void __launch_bounds__(64) parent(int *x) {
    cooperative_groups::this_thread_block().sync();
    printf("%f", __shfl_down_sync(~0u, __expf(1), 1));
    child<<<1, 1>>>(x);
}
int main() { parent<<<min(1, 2), max(1u, 2u)>>>(nullptr); }
"""


def complaints(source):
    # Without --check-lines it also tries each of its refactorings on every word, which is slow.
    run = subprocess.run([os.environ.get("CLANGD", "clangd"), f"--check={source}", "--check-lines=1"],
                         capture_output=True, text=True)
    assert "All checks completed" in run.stderr, run.stderr
    return re.findall(r"^E\[.*?\] (.*)", run.stderr, re.MULTILINE)


class Clangd(WbCase):
    def test_no_skeleton_draws_a_message(self):
        tried = set()
        for assignment in sorted(path.name for path in (ROOT / "skel").iterdir()):
            printed = self.wb("new", assignment, status=0).stdout
            sources = re.findall(r"^(?:Edit|Given): +(.*\.(?:cu|cuh|c|cpp|h))$", printed, re.MULTILINE)
            self.assertTrue(sources, printed)
            for source in sources:
                headers = frozenset(re.findall("#include.*", (self.folder / source).read_text()))
                if headers in tried and not os.environ.get("EVERY_SKELETON"):
                    continue
                tried.add(headers)
                with self.subTest(source):
                    self.assertEqual(complaints(self.folder / source), [])

    def test_right_work_draws_none_and_a_mistake_does(self):
        write_lab(self)
        self.wb("new", "./lab", "it's my \"work\"", status=0)
        work = self.folder / "it's my \"work\""
        self.assertEqual(complaints(work / "main.c"), [])
        self.assertEqual(complaints(self.write(work / "later.cu", LATER_WORK)), [])
        (complaint,) = complaints(self.write(work / "kernel.cu", SOLUTION.replace("1, length", "1, lenght")))
        self.assertIn("lenght", complaint)


if __name__ == "__main__":
    unittest.main()
