"""The autograder zip in Gradescope's folder layout. In full, setup.sh builds wb from the zip."""

import json
import os
import shutil
import subprocess
import tarfile
import unittest
import zipfile

from classroom import FULL_SIZE, IS_ROOT, SOLUTION, WB, Classroom, write_files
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
                                  "vector-add/mistakes/a.cu": SOLUTION})
        self.unpack()
        shutil.rmtree(self.folder / "data")
        self.assertEqual([path.name for path in self.source.rglob("*.cu")], ["skeleton.cu"])
        with tarfile.open(self.source / "wb-source.tar.gz") as source:
            self.assertIn("bootstrap", source.getnames())
            self.assertEqual([name for name in source.getnames() if "solution" in name
                              and name.endswith(".cu")], [])
        self.set_up()
        self.assertEqual(self.submit({"a.cu": SOLUTION})["score"], 100)


if __name__ == "__main__":
    unittest.main()
