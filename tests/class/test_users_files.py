"""`wb grade` replaces only what it wrote, and leaves every mode as it found it."""

import os
import signal
import unittest

from classroom import IS_ROOT, SOLUTION, Classroom, snapshot, unbuildable, wait_until, write_files
from submissions import edit

WORKSHEET = "Identifier,Full name,Grade\nParticipant 1,ann,\n"


class UsersFiles(Classroom):
    def setUp(self):
        super().setUp()
        self.use_small_assignment()
        write_files(self.submissions, {"ann.cu": unbuildable(), "bo/a.cu": unbuildable()})

    def assert_refused(self, cause, *options):
        before = snapshot(self.folder)
        self.run_grade(*options, status=2)
        self.assertIn(cause, self.output)
        self.assertEqual(snapshot(self.folder), before)

    def test_places_that_are_refused(self):
        seed = '{"format": 1, "seed": "5"}'
        for number, files in enumerate([
                {"grades.csv": "mine"}, {"feedback/ann.html": "mine"}, {"grading.json": "{}"},
                {"index.html": "mine", "seed.json": seed}, {"junit.xml": "mine", ".lock": ""}]):
            self.out = write_files(self.folder / f"out{number}", files)
            self.assert_refused("that wb did not write")
        for self.out, cause in ((self.submissions / "ann.cu", "is a file"),
                                (self.submissions / "bo", "is one of the submissions"),
                                (self.submissions, "must not be the folder of submissions")):
            self.assert_refused(cause)

    def test_a_folder_that_exists(self):
        mine = write_files(self.out, {"notes.txt": "mine", "results-2025.zip.part": "mine",
                                      "moodle.csv": WORKSHEET})
        mine.chmod(0o755)
        before = snapshot(mine)
        self.grade()
        after = snapshot(mine)
        self.assertEqual({path: after.get(path) for path in before}, before)
        self.assertEqual([path for path in after.keys() - before if after[path][0] & 0o007], [])

        self.assert_refused("moodle.csv is not as wb wrote it", "--worksheet", mine / "moodle.csv")
        with open(self.out / "canvas.csv", "a") as canvas:
            canvas.write("cy,3,,,,50\n")
        self.assert_refused("canvas.csv is not as wb wrote it")
        (self.out / "canvas.csv").unlink()
        self.grade()

    @unittest.skipUnless(IS_ROOT, "--disposable needs root")
    def test_disposable_puts_modes_back_however_it_ends(self):
        write_files(self.assignment, {"solution.cu": SOLUTION, "mistakes/a.cu": SOLUTION})
        self.out.mkdir()
        paths = [self.assignment / "solution.cu", self.assignment / "mistakes", self.submissions,
                 self.out]
        for path in paths:
            path.chmod(0o755)
        wb = [os.environ["WITHOUT_LANDLOCK"], os.environ["WB"]]

        def modes():
            return {path.stat().st_mode & 0o777 for path in paths}

        self.grade("--disposable", wb=wb)
        self.assertEqual(modes(), {0o755})
        write_files(self.submissions, {"cy.cu": edit("int length;", "int length; pause();",
                                                     top="#include <unistd.h>\n")})
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGKILL):
            run = self.start("--disposable", wb=wb, start_new_session=True)
            wait_until(lambda: modes() == {0o750})
            os.killpg(run.pid, number)
            run.communicate()
            wait_until(lambda: modes() == {0o755})
        wait_until(lambda: not list(self.temporary.iterdir()))


if __name__ == "__main__":
    unittest.main()
