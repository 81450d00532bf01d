"""A varied class gets exactly the expected statuses: each kind once, or 300 students in full."""

import itertools
import json
import re
import subprocess
import unittest
import zipfile

from classroom import FULL_SIZE, WB, Classroom, write_zip
from submissions import kinds


def text_within(path):
    if path.is_dir():
        return ""
    if path.suffix != ".zip":
        return path.read_text()
    with zipfile.ZipFile(path) as archive:
        return "".join(archive.read(name).decode() for name in archive.namelist())


class Statuses(Classroom):
    def test_class(self):
        self.use_own_assignment(time_limit=1)
        programs = kinds(self.folder, self.assignment)
        files, expected = {}, {}
        for id, kind in zip(range(1000, 1000 + (300 if FULL_SIZE else len(programs))),
                            itertools.cycle(programs)):
            source, expected[f"{kind}_{id}"] = programs[kind]
            files[f"{kind}_{id}_{id + 7000}_mp1.cu"] = f"// Student {id}\n{source}"
        self.submissions = write_zip(self.folder / "submissions.zip", files)
        students = self.grade().values()

        self.assertEqual({f"{s['name']}_{s['id']}": s["status"] for s in students}, expected)
        for student in students:
            self.assertEqual(student["score"] is None, student["status"] == "unsupported")
            self.assertEqual(student["score"] == 100, student["status"] == "passed")
        self.assertRegex(self.output, r"for your review:\n  ipc_")
        self.check_index()
        self.check_seed_is_secret()
        self.check_replay_fools_public_data(programs["known-seed"][0])
        self.assertEqual(list(self.temporary.iterdir()), [])

    def check_index(self):
        index = (self.out / "index.html").read_text()
        for text in ("out-of-bounds (error)", "rule-unmet: Kernels do the work", "is undefined"):
            self.assertIn(text, index)

    def check_seed_is_secret(self):
        seed = json.loads((self.out / "seed.json").read_text())["seed"]
        self.assertNotIn(seed, self.output)
        for path in self.out.rglob("*.*"):
            found = re.search(f"{seed}|--seed|{self.temporary}", text_within(path))
            self.assertEqual(bool(found), path.name == "seed.json", path)
        self.assertEqual(self.out.stat().st_mode & 0o077, 0)

    def check_replay_fools_public_data(self, source):
        (self.folder / "replay.cu").write_text(source)
        run = subprocess.run([WB, "test", "vector-add", self.folder / "replay.cu", "--json",
                              "--device=cpu"], capture_output=True)
        # The answers are right, though no kernel made them.
        self.assertEqual(json.loads(run.stdout)["status"], "rule-unmet")


if __name__ == "__main__":
    unittest.main()
