"""An assignment and a grading folder of release 0.1.0 open, with their seed and scores."""

import json
import shutil
import subprocess
import unittest

from classroom import (FORMAT_1, SOLUTION, WB, Classroom, expected_values, read_csv, snapshot,
                       write_files)
from submissions import ONE_BLOCK, replay

CLASS = {"ann_1_501_a.cu": SOLUTION, "bo_LATE_2_502_a.cu": ONE_BLOCK, "cy_3_503_notes.pdf": ""}


class Format1(Classroom):
    def setUp(self):
        super().setUp()
        self.use_small_assignment()
        shutil.copytree(FORMAT_1 / "graded", self.out)
        write_files(self.submissions, CLASS)

    def test_it_opens(self):
        before = self.grades()
        self.assertEqual(self.column("score"), {"1": 100, "2": 50, "3": None})
        after = self.grade()
        self.assertEqual({id: {key: after[id][key] for key in before[id]} for id in after}, before)
        self.assertNotIn("changed", self.output)
        self.assertEqual((self.out / "seed.json").read_text(),
                         (FORMAT_1 / "graded/seed.json").read_text())
        shown = expected_values(FORMAT_1 / "graded/feedback/bo_2.html")
        self.assertEqual(expected_values(self.out / "feedback/bo_2.html"), shown)
        self.assertEqual(read_csv(self.out / "canvas.csv"),
                         read_csv(FORMAT_1 / "graded/canvas.csv")[:-1])

    def test_its_pages_answers_earn_nothing(self):
        seed = json.loads((self.out / "seed.json").read_text())["seed"]
        subprocess.run([WB, "datasets", self.assignment, self.folder / "seen", "--seed", seed],
                       check=True, capture_output=True)
        (self.submissions / "ann_1_501_a.cu").unlink()
        write_files(self.submissions, {"bo_LATE_2_502_a.cu": replay(self.folder / "seen", "sum.raw")})
        self.assertEqual(self.grade()["2"]["status"], "wrong-answer")
        self.assertIn("bo_2 went from 50 to 0", self.output)
        self.assertIn("ann_1 had 100", self.output)

    def test_it_refuses_another_assignment(self):
        before = snapshot(self.out)
        self.assignment = "vector-add"
        self.run_grade(status=2)
        self.assertIn("another assignment, lab,", self.output)
        self.assertEqual(snapshot(self.out), before)


if __name__ == "__main__":
    unittest.main()
