"""A zero is only for the student's own fault. Anything else is the right score, or a review.

Headers in other folders, OpenMP and the sandbox's calls are in tests/install/test_machines.py.
"""

import unittest

from classroom import SKELETON, SOLUTION, Classroom, unbuildable, write_files
from submissions import edit

KERNEL = SOLUTION[SOLUTION.index("__global__"):SOLUTION.index("int main")]
MAIN = edit(KERNEL, '#include "kernel.cuh"\n')
RESAVED_SKELETON = "\ufeff// Name: Ann Lee\r\n" + SKELETON.replace("    ", "\t").replace("\n", "\r\n")


class OwnFault(Classroom):
    def test_layouts(self):
        write_files(self.submissions, {
            "cat/vector-add.cu": SKELETON, "cat/vector-add.cu.txt": SOLUTION,
            "dan/vector-add.cu": SOLUTION.encode("utf-16"), "dan/skeleton.cu": SKELETON,
            "eve/vector-add.cu": edit("return 0;", "cudaDeviceReset(); quick_exit(0);"),
            "gus/main.cu": MAIN,
            "hal/a.cu": SKELETON, "hal/a.txt": SOLUTION,
            "ida/a.cu": SKELETON, "ida/notes.txt": "I did not finish main().",
            "jon/a.cu": "#include <conio.h>\nint main() {}",
        })
        grades = self.grade()
        scores = self.column("score")
        self.assertEqual({name: scores[name] for name in ("cat", "ida", "jon")},
                         {"cat": 100, "ida": 0, "jon": 0})
        self.assert_review("dan", "UTF-16")
        self.assertTrue(scores["eve"] == 100 or "exit" in grades["eve"]["review"], grades["eve"])
        self.assert_review("gus", "includes kernel.cuh, which is not among the files")
        self.assert_review("hal", "untouched skeleton, and the work may be in a.txt")

    def test_the_work_is_chosen_over_the_skeleton(self):
        work = unbuildable()
        kernel = "__global__ void add() {}\nint main() {}"
        write_files(self.submissions, {
            "ann/a.cu": RESAVED_SKELETON, "ann/a (1).cu": work,
            "bob/a.cu": SKELETON, "bob/a.cpp": work,
            "cat/a.cu": SKELETON.encode("utf-16"), "cat/b.cu.txt": work,
            "dan/a.cu": "// int main() is in b.cu", "dan/b.cu": work,
            "eve/a.cu": work, "eve/final.cpp": kernel,
            "flo/a.cu": work, "flo/tool.cpp": "int main() {}",
            "gus_7_501_part-1.cu": kernel, "gus_7_502_part-2.cu": work,
        })
        self.grade()
        self.assertEqual(self.column("file"), {"ann": "a (1).cu", "bob": "a.cpp", "cat": "b.cu.txt",
                                               "dan": "b.cu", "eve": "a.cu", "flo": "a.cu",
                                               "7": "part.cu"})
        self.assert_review("7", "the work may be in part-1.cu")
        self.assert_review("eve", "a.cu scores 0, and the work may be in final.cpp")
        self.assertEqual(self.grades()["flo"]["score"], 0)


if __name__ == "__main__":
    unittest.main()
