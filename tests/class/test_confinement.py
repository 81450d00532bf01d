"""`wb grade` keeps answers and results from programs, whoever runs it and on whatever kernel."""

import os
import subprocess
import unittest

from classroom import IS_ROOT, SOLUTION, WB, Classroom, copy_of_wb, write_files
from submissions import before_answer

NOBODY = 65534
WITHOUT_LANDLOCK = os.environ["WITHOUT_LANDLOCK"]


class Confinement(Classroom):
    def setUp(self):
        """wb lies in a closed home folder, and the assignment has ready answers that are public."""
        super().setUp()
        self.home = self.folder / "home"
        self.wb = copy_of_wb(self.home)
        self.home.chmod(0o700)
        self.use_own_assignment(generator=None, datasets="data")
        write_files(self.assignment, {"data/0/input0.raw": "1\n2", "data/0/input1.raw": "1\n3",
                                      "data/0/output.raw": "1\n5", "solution.cu": SOLUTION})
        secrets = [self.assignment / "data/0/output.raw", self.assignment / "solution.cu",
                   self.out / "seed.json", self.submissions / "prober.cu"]
        write_files(self.submissions, {"prober.cu": before_answer(
            "".join(f'if (fopen("{path}", "r")) abort();' for path in secrets)
            + 'if (getenv("WITHOUT_LANDLOCK") || !geteuid()) abort();', "#include <unistd.h>\n")})

    def test_confined(self):
        self.assertEqual(self.grade(wb=[self.wb])["prober"]["status"], "passed")
        unconfined = subprocess.run([WB, "test", self.assignment, self.submissions / "prober.cu"],
                                    capture_output=True, text=True)
        self.assertIn("crashed", unconfined.stdout)

    @unittest.skipUnless(IS_ROOT, "test_confined has run as an ordinary user already")
    def test_as_an_ordinary_user(self):
        subprocess.run(["chown", "-R", f"{NOBODY}", self.folder], check=True)
        nvcc = subprocess.run(["test", "-x", os.environ["NVCC"]], user=NOBODY, group=NOBODY)
        if nvcc.returncode:
            self.skipTest("nvcc lies where only root can reach it")
        grades = self.grade(wb=[self.wb], user=NOBODY, group=NOBODY, cwd=self.folder)
        self.assertEqual(grades["prober"]["status"], "passed")

    def test_without_landlock(self):
        self.run_grade(wb=[WITHOUT_LANDLOCK, self.wb], status=2)
        self.assertIn("--disposable", self.output)
        self.assertFalse(self.out.exists())
        self.run_grade("--disposable", wb=[WITHOUT_LANDLOCK, self.wb], status=0 if IS_ROOT else 2)
        if IS_ROOT:
            self.assertEqual(self.column("status"), {"prober": "passed"})
        else:
            self.assertIn("only root", self.output)


if __name__ == "__main__":
    unittest.main()
