"""What the tests of `wb grade` share. WB_FULL_SIZE=1 selects their long versions."""

import csv
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
import zipfile
from pathlib import Path

WB = Path(os.environ["WB"]).resolve()
FULL_SIZE = bool(os.environ.get("WB_FULL_SIZE"))
IS_ROOT = os.geteuid() == 0
SOLUTION = (Path(__file__).parents[1] / "solutions/vector-add.cu").read_text()
SKELETON = (WB.parent / "share/wb/assignments/vector-add/skeleton.cu").read_text()
FORMAT_1 = Path(__file__).with_name("format-1")


def unbuildable(text=""):
    """A program that is chosen for grading, and gets compile-error without the cost of nvcc."""
    return f"int main() {{}} // {text}\0"


def write_files(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return folder


def write_zip(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return path


def read_csv(path, **dialect):
    with open(path, newline="", encoding="utf-8-sig") as file:
        return list(csv.reader(file, **dialect))


def snapshot(folder):
    """The mode and contents of the folder and all that it holds."""
    return {path: (path.stat().st_mode, path.is_file() and path.read_bytes())
            for path in [folder, *folder.rglob("*")]}


def expected_values(page):
    """Those that a feedback page of the small assignment gives away."""
    values = re.findall(r"Expecting (\d+)", page.read_text())
    assert values
    return values[0]


def copy_of_wb(folder):
    for part in ("include", "lib", "libexec"):
        shutil.copytree(WB.parent / part, folder / part,
                        ignore=shutil.ignore_patterns("*sanitized*", "*support*"))
    return Path(shutil.copy(WB, folder))


def wait_until(condition):
    for _ in range(6000):
        if condition():
            return
        time.sleep(0.05)
    raise AssertionError("it never happened")


class Classroom(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)
        self.folder.chmod(0o755)
        self.out, self.submissions = self.folder / "out", self.folder / "submissions"
        self.temporary = self.folder / "tmp"
        self.temporary.mkdir()
        self.environment = {**os.environ, "TMPDIR": str(self.temporary)}
        self.assignment = "vector-add"

    def use_own_assignment(self, **changes):
        self.assignment = self.folder / "vector-add"
        if not self.assignment.exists():
            shutil.copytree(WB.parent / "share/wb/assignments/vector-add", self.assignment)
        description = self.assignment / "assignment.json"
        keys = {**json.loads(description.read_text()), **changes}
        description.write_text(json.dumps({k: v for k, v in keys.items() if v is not None}))

    def use_small_assignment(self):
        """Vector addition on two datasets, without rules."""
        self.assignment = shutil.copytree(FORMAT_1 / "lab", self.folder / "lab")

    def start(self, *options, wb=(WB,), **popen):
        command = [*wb, "grade", self.assignment, self.submissions, "--out", self.out,
                   "--device=cpu", *options]
        return subprocess.Popen(command, env=self.environment, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True, **popen)

    def run_grade(self, *options, status=0, **popen):
        process = self.start(*options, **popen)
        self.output = process.communicate()[0]
        self.assertEqual(process.returncode, status, self.output)

    def grade(self, *options, **popen):
        self.run_grade(*options, **popen)
        return self.grades()

    def grades(self):
        students = json.loads((self.out / "grades.json").read_text())["students"]
        by_id = {student["id"]: student for student in students}
        self.assertEqual(len(by_id), len(students))
        return by_id

    def assert_review(self, id, reason):
        self.assertIsNone(self.grades()[id]["score"])
        self.assertIn(reason, self.grades()[id]["review"])
        self.assertIn(reason, self.output)

    def column(self, key):
        return {id: student.get(key) for id, student in self.grades().items()}
