"""The autograder zip in Gradescope's folder layout. In full, setup.sh builds wb from the zip."""

import json
import os
import shutil
import subprocess
import tarfile
import unittest
import zipfile

from classroom import (FULL_SIZE, IS_ROOT, SKELETON, SOLUTION, WB, Classroom, snapshot, write_files,
                       write_zip)
from submissions import before_answer


class Gradescope(Classroom):
    def unpack(self):
        self.root, self.prefix = self.folder / "autograder", self.folder / "opt"
        self.source = self.root / "source"
        path = self.folder / "autograder.zip"
        subprocess.run([WB, "gradescope", self.assignment, "--out", path], check=True)
        with zipfile.ZipFile(path) as archive:
            for entry in archive.infolist():
                os.chmod(archive.extract(entry, self.source), entry.external_attr >> 16)
        shutil.copy(self.source / "run_autograder", self.root)
        self.environment["WB_PREFIX"] = str(self.prefix)

    def set_up(self):
        if FULL_SIZE:
            subprocess.run([self.source / "setup.sh"], env=self.environment, check=True)
        else:
            (self.prefix / "bin").mkdir(parents=True)
            (self.prefix / "bin/wb").symlink_to(WB)

    def submit(self, files, status=0):
        shutil.rmtree(self.root / "submission", ignore_errors=True)
        write_files(self.root / "submission", files)
        kernel = [os.environ["WITHOUT_LANDLOCK"]] if IS_ROOT else []
        run = subprocess.run([*kernel, "./run_autograder"], cwd=self.root, env=self.environment)
        self.assertEqual(run.returncode, status)
        return json.loads((self.root / "results/results.json").read_text())

    def test_built_in_assignment(self):
        self.unpack()
        self.set_up()
        results = self.submit({"my lab.cu": before_answer(
            f'if (fopen("{self.source}/setup.sh", "r") || fopen("{self.root}/results/x", "w")'
            " || length == 1) abort();")})
        failed = [test["name"] for test in results["tests"] if test["status"] == "failed"]
        self.assertEqual([name for name in failed if "Dataset" in name], ["Dataset 0: length 1"])
        self.assertIn("Kernels do the work", [test["name"] for test in results["tests"]])
        self.assertTrue(50 < results["score"] < 100)
        self.assertAlmostEqual(sum(test["score"] for test in results["tests"]), results["score"], 1)
        self.assertAlmostEqual(sum(test["max_score"] for test in results["tests"]), 100, 1)
        self.assertEqual(results["output_format"], "text")

        self.environment["WB_NVCC"] = str(self.folder / "missing")
        self.assertNotIn('score"', json.dumps(self.submit({"a.cu": SOLUTION}, status=2)))

    def test_own_assignment_travels_without_its_solution(self):
        self.use_own_assignment(generator=None, datasets="../data")
        write_files(self.folder, {"data/0/input0.raw": "1\n2", "data/0/input1.raw": "1\n3",
                                  "data/0/output.raw": "1\n5", "vector-add/solution.cu": SOLUTION,
                                  "vector-add/mistakes/a.cu": SOLUTION, "vector-add/solution.cu~": SOLUTION,
                                  "vector-add/old/ann.cu": SOLUTION, "data/0/answer.cu": SOLUTION})
        self.unpack()
        shutil.rmtree(self.folder / "data")
        self.assertEqual([path.name for path in self.source.rglob("*.cu*")], ["skeleton.cu"])
        with tarfile.open(self.source / "wb-source.tar.gz") as source:
            self.assertIn("bootstrap", source.getnames())
            self.assertEqual([name for name in source.getnames() if "solution" in name
                              and name.endswith(".cu")], [])
        self.set_up()
        self.assertEqual(self.submit({"a.cu": SKELETON, "a.cu.txt": SOLUTION})["score"], 100)
        unused = self.submit({"a.cu": SKELETON, "mine.zip": "damaged"})
        self.assertNotIn('score"', json.dumps(unused))
        self.assertIn("untouched skeleton", unused["output"])

    def pack(self, *options, status):
        run = subprocess.run([WB, "gradescope", self.assignment, *options], cwd=self.folder,
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, status, run.stderr)
        return run.stderr

    def test_what_a_generator_needs_must_be_named(self):
        self.use_small_assignment()
        generator = self.assignment / "generate"
        generator.write_text(generator.read_text() + "import helpers.sizes\n")
        write_files(self.assignment, {"helpers/sizes.py": "", "notes.txt": ""})
        self.assertIn("--include", self.pack(status=2))
        self.assertIn("missing.py", self.pack("--include=helpers,missing.py", status=2))
        self.pack("--include=helpers", status=0)
        names = zipfile.ZipFile(self.folder / "lab-autograder.zip").namelist()
        self.assertEqual({name.removeprefix("assignment/") for name in names if "/" in name},
                         {"assignment.json", "generate", "helpers/sizes.py"})

    def test_out_replaces_only_an_autograder(self):
        write_zip(self.folder / "class.zip", {"ann/run_autograder": "", "ann/a.cu": SOLUTION})
        write_files(self.folder, {"mine.cu": SOLUTION, "notes.txt": "mine"})
        before = snapshot(self.folder)
        for name in ("class.zip", "mine.cu", "notes.txt"):
            self.assertIn("never overwritten", self.pack("--out", name, status=2))
        self.assertEqual(snapshot(self.folder), before)
        for _ in range(2):
            self.pack("--out", "new.zip", status=0)


if __name__ == "__main__":
    unittest.main()
