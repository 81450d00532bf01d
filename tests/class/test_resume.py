"""Nothing is lost, and nothing is done twice."""

import os
import random
import shutil
import signal
import time
import unittest

from classroom import (FULL_SIZE, SOLUTION, Classroom, copy_of_wb, unbuildable, wait_until,
                       write_files)
from submissions import edit


class Resume(Classroom):
    def stamps(self):
        return {path.stem: path.stat().st_mtime_ns for path in self.out.glob("results/*.json")}

    def regraded(self, *options, **popen):
        before = self.stamps()
        self.grade(*options, **popen)
        return {key for key, stamp in self.stamps().items() if before.get(key) != stamp}

    def test_only_what_changed_is_regraded(self):
        self.use_own_assignment()
        write_files(self.submissions, {"ann/a.cu": unbuildable(), "ann/a.h": "", "ann/README.md": "",
                                       "bo/a.cu": unbuildable()})
        self.assertEqual(self.regraded(), {"ann", "bo"})
        seed = (self.out / "seed.json").read_text()
        write_files(self.submissions, {"ann/README.md": "more", "bo/a.cu": unbuildable()})
        self.assertEqual(self.regraded(), set())
        write_files(self.submissions, {"ann/a.h": "more", "cy.cu": unbuildable()})
        self.assertEqual(self.regraded(), {"ann", "cy"})
        self.use_own_assignment(time_limit=9)
        self.assertEqual(self.regraded(), {"ann", "bo", "cy"})
        self.use_own_assignment(time_limit=9, flags=["-arch=sm_75"])
        self.assertEqual(self.regraded(), {"ann", "bo", "cy"})

        later = copy_of_wb(self.folder / "later")
        self.assertEqual(self.regraded(wb=[later]), set())
        # Its janitor may still be running, so the file is replaced, as an upgrade would do.
        version = later.read_bytes() + b"another version"
        later.unlink()
        later.write_bytes(version)
        later.chmod(0o755)
        self.assertEqual(self.regraded(wb=[later]), {"ann", "bo", "cy"})
        self.assertEqual((self.out / "seed.json").read_text(), seed)

    def test_killed_at_random_moments(self):
        programs = [SOLUTION, edit("<<<blocks,", "<<<1,"), edit("if (i < length)", "")]
        write_files(self.submissions, {f"s{i}.cu": unbuildable() for i in range(200 if FULL_SIZE else 100)})
        write_files(self.submissions, {f"s{i * 5}.cu": programs[i % 3]
                                       for i in range(40 if FULL_SIZE else 1)})
        started = time.monotonic()
        clean = self.grade()
        kills = 20 if FULL_SIZE else 3
        longest = (time.monotonic() - started) / (kills / 4 + 0.5)

        seed, self.out = self.out / "seed.json", self.folder / "interrupted"
        self.out.mkdir()
        shutil.copy(seed, self.out)
        moments = random.Random(7)
        while kills:
            run = self.start(start_new_session=True)
            time.sleep(moments.uniform(0, longest))
            moments.choice([os.kill, os.killpg])(run.pid, signal.SIGKILL)
            run.communicate()
            if run.returncode == -signal.SIGKILL:
                kills -= 1
            else:  # it finished first
                self.assertEqual(self.grades(), clean)
                shutil.rmtree(self.out / "results")
                longest *= 0.8
        self.assertEqual(self.grade(), clean)
        self.assertEqual(list(self.out.rglob("*.part")), [])
        wait_until(lambda: not list(self.temporary.iterdir()))

    def test_second_run_and_ctrl_c(self):
        sleeper = edit("int length;", "int length; pause();", top="#include <unistd.h>\n")
        self.use_own_assignment(time_limit=600)
        write_files(self.submissions, {"ann.cu": unbuildable(), "bo.cu": sleeper})
        first = self.start(start_new_session=True)
        self.addCleanup(first.kill)
        wait_until(self.stamps)
        self.run_grade(status=2)
        self.assertIn("another `wb grade`", self.output)
        os.killpg(first.pid, signal.SIGINT)
        self.assertIn("The same command resumes", first.communicate()[0])
        self.assertEqual(list(self.stamps()), ["ann"])
        wait_until(lambda: not list(self.temporary.iterdir()))

    def test_a_failed_write_keeps_the_gradebook_and_gives_no_zero(self):
        write_files(self.submissions, {"ann.cu": unbuildable()})
        before = self.grade()
        write_files(self.submissions, {"bo.cu": unbuildable()})
        (self.out / "feedback/bo.html").symlink_to("/dev/full")
        self.run_grade(status=2)
        self.assertIn("No space left", self.output)
        self.assertEqual(self.grades(), before)
        (self.out / "feedback/bo.html").unlink()
        self.assertEqual(self.regraded(), {"bo"})


if __name__ == "__main__":
    unittest.main()
