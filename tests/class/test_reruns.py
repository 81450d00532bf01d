"""What a grading folder remembers, and what a second run must not trust."""

import json
import shutil
import subprocess
import unittest

from classroom import (SOLUTION, WB, Classroom, expected_values, read_csv, snapshot, unbuildable,
                       write_files)
from submissions import ONE_BLOCK, replay


# A generator's parent is its supervisor, whose parent is the worker that asked for the data.
KILL_WORKER = "import os; os.kill(int(open(f'/proc/{os.getppid()}/stat').read().split()[3]), 9)"


class Reruns(Classroom):
    def setUp(self):
        super().setUp()
        self.use_small_assignment()

    def test_assignment_and_options_are_remembered(self):
        write_files(self.submissions, {"ann/a.cu": unbuildable("a"), "ann/b.cu": unbuildable("b")})
        before = self.grade("--file=b.cu", "--column=MP1 (55)", "--points=20")
        canvas = read_csv(self.out / "canvas.csv")
        self.assertEqual(self.grade(), before)
        self.assertEqual(read_csv(self.out / "canvas.csv"), canvas)
        self.assertIn("--file b.cu --column 'MP1 (55)' --points 20", self.output)
        self.run_grade("--column=MP2 (56)", status=2)
        self.assertIn("--column needs --points", self.output)

        (self.folder / "week1").mkdir()
        self.assignment = self.assignment.rename(self.folder / "week1/lab")
        self.assertEqual(self.grade(), before)
        namesake = shutil.copytree(self.assignment, self.folder / "week2/lab")
        description = namesake / "assignment.json"
        description.write_text(description.read_text().replace("sum.raw", "a.raw"))
        kept = snapshot(self.out)
        for self.assignment in (namesake, "vector-add"):
            self.run_grade(status=2)
            self.assertIn("holds the grades of another assignment", self.output)
        self.assertEqual(snapshot(self.out), kept)

        self.assignment = self.folder / "week1/lab"
        self.assertIsNone(self.grade("--forget")["ann"]["score"])
        self.assertIn("ann went from 0 to no score", self.output)

    def test_work_after_feedback_gets_fresh_data(self):
        write_files(self.submissions, {"ann.cu": ONE_BLOCK, "bo.cu": unbuildable(),
                                       "di.cu": unbuildable()})
        self.grade()
        seed = json.loads((self.out / "seed.json").read_text())["seed"]
        subprocess.run([WB, "datasets", self.assignment, self.folder / "seen", "--seed", seed],
                       check=True, capture_output=True)
        cheat = replay(self.folder / "seen", "sum.raw")
        write_files(self.submissions, {"ann.cu": cheat, "bo.cu": SOLUTION, "cy.cu": cheat})
        self.grade()
        self.assertEqual(self.column("score"), {"ann": 0, "bo": 100, "cy": 0, "di": 0})
        for text in (self.output, (self.out / "index.html").read_text()):
            for change in (" went from 50 to 0", " went from 0 to 100", " is new, with 0"):
                self.assertEqual(text.count(change), 1)
            self.assertEqual(text.count(" went from "), 2)

        # A regrade of unchanged work repeats, and the next change gets yet other data.
        page = self.out / "feedback/ann.html"
        shown = expected_values(page)
        page.unlink()
        write_files(self.submissions, {"cy.cu": cheat + "// again"})
        self.assertEqual(expected_values(self.out / "feedback/cy.html"), shown)
        self.grade()
        self.assertEqual(expected_values(page), shown)
        self.assertNotEqual(expected_values(self.out / "feedback/cy.html"), shown)
        self.assertNotIn("changed since", self.output)

    def test_an_assignment_without_fresh_data_says_so(self):
        generator = self.assignment / "generate"
        generator.write_text(generator.read_text().replace("int(input())", "1"))
        write_files(self.submissions, {"ann.cu": unbuildable()})
        self.grade()
        write_files(self.submissions, {"ann.cu": SOLUTION})
        self.grade()
        self.assertIn("had no fresh data:\n  ann ", self.output)

    def test_the_bytes_that_were_fingerprinted_are_graded(self):
        write_files(self.submissions, {"ann.cu": unbuildable(), "bo.cu": unbuildable()})
        run = self.start("--jobs=1")
        self.assertIn("grading 2 of 2", run.stdout.readline())
        write_files(self.submissions, {"bo.cu": SOLUTION})
        run.communicate()
        write_files(self.submissions, {"bo.cu": unbuildable()})
        self.assertEqual(self.grade()["bo"]["status"], "compile-error")

    def test_a_failure_of_the_machine_is_no_result(self):
        write_files(self.submissions, {"ann_1_501_a.cu": unbuildable()})
        self.grade()
        stored = snapshot(self.out / "results")
        # Only the later rounds, which workers generate, find the generator broken.
        seed = json.loads((self.out / "seed.json").read_text())["seed"]
        generator = self.assignment / "generate"
        working = generator.read_text()
        write_files(self.submissions, {"ann_1_501_a.cu": unbuildable("new"),
                                       "bo_2_502_a.cu": unbuildable()})
        for fault, cause in (("sys.exit('No space left on device')", "No space left"),
                             (KILL_WORKER, "wb was killed")):
            generator.write_text(working.replace(
                "random.seed(int(input()))", f"if input() != '{seed}':\n    {fault}\nrandom.seed({seed})"))
            self.run_grade("--jobs=1", status=2)
            for id in "12":
                self.assert_review(id, cause)
            self.assertEqual(snapshot(self.out / "results"), stored)
            self.assertEqual(list((self.out / "feedback").iterdir()), [])
            self.assertEqual(read_csv(self.out / "canvas.csv")[2:], [])
        generator.write_text(working)
        self.grade()
        self.assertEqual(self.column("score"), {"1": 0, "2": 0})

    def test_a_damaged_result_is_regraded(self):
        write_files(self.submissions, {f"{name}.cu": unbuildable() for name in "abcd"})
        before = self.grade()
        for name, damage in zip("abc", ({"score": "100"}, {"status": "fine"}, {"cases": 7})):
            path = self.out / f"results/{name}.json"
            path.write_text(json.dumps({**json.loads(path.read_text()), **damage}))
        self.assertEqual(self.grade(), before)
        self.assertIn("grading 3 of 4", self.output)


if __name__ == "__main__":
    unittest.main()
