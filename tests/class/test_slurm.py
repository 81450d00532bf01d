"""--slurm on a real one-node Slurm, which with-slurm starts, with one task killed."""

import os
import re
import shutil
import subprocess
import sys
import unittest
from pathlib import Path

from classroom import IS_ROOT, SOLUTION, Classroom, unbuildable, wait_until, write_files
from submissions import edit


def slurm(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


class Slurm(Classroom):
    def test_without_slurm(self):
        write_files(self.submissions, {"ann.cu": SOLUTION})
        self.environment["PATH"] = str(self.folder)
        self.run_grade("--slurm", status=2)
        self.assertIn("cannot run sbatch", self.output)

    def test_shards_agree_on_a_new_round_of_data(self):
        self.use_small_assignment()
        write_files(self.submissions, {"ann.cu": unbuildable(), "bo.cu": unbuildable()})
        before = self.grade()
        write_files(self.submissions, {"ann.cu": unbuildable("new"), "bo.cu": unbuildable("new")})
        for shard in [self.start(f"--shard={number}/2") for number in range(2)]:
            self.assertIn("grading 1 of 2", shard.communicate()[0])
        self.assertEqual(self.grade(), before)
        self.assertIn("grading 0 of 2", self.output)
        self.assertEqual([path.name for path in (self.out / "seeds").iterdir()], ["1.json"])

    @unittest.skipUnless("WB_OWN_SLURM" in os.environ, "it needs root, slurm-wlm and munge")
    def test_array_with_a_killed_task(self):
        self.submissions = self.folder / "it's 100% $HOME"
        write_files(self.submissions, {"a.cu": unbuildable(), "b.cu": edit("<<<blocks,", "<<<1,"),
                                       "c.cu": SOLUTION, "d.pdf": ""})
        local = self.grade()
        seed, self.out = self.out / "seed.json", self.folder / "on the %j cluster"
        self.out.mkdir()
        shutil.copy(seed, self.out)

        self.run_grade("--slurm", "--tasks", "2", "--jobs", "1", "--sbatch=--time=10")
        array, merge = re.search(r"array (\d+) .* merge job (\d+)", self.output).groups()
        self.assertEqual(slurm("squeue", "-h", "-j", merge, "-o", "%l"), "10:00\n")
        wait_until(lambda: (self.out / "results/a.json").exists() or not slurm("squeue", "-h"))
        slurm("scancel", "--signal=KILL", "--full", f"{array}_0")
        wait_until(lambda: not slurm("squeue", "--noheader"))

        self.assertIn("grading 1 of 4", (self.out / f"slurm/{merge}.log").read_text())
        self.assertEqual(self.grades(), local)


def can_start_slurm():
    return (IS_ROOT and shutil.which("sbatch") and shutil.which("munged", path="/usr/sbin")
            and subprocess.run(["unshare", "--uts", "true"]).returncode == 0)


if __name__ == "__main__":
    if "WB_OWN_SLURM" not in os.environ and can_start_slurm():
        script = Path(__file__).with_name("with-slurm")
        os.execve(script, [script, sys.executable, "-B", *sys.argv],
                  {**os.environ, "WB_OWN_SLURM": "1"})
    unittest.main()
