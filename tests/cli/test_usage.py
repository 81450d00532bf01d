"""Commands that compile nothing, and messages for bad usage."""

import os
import unittest

from wb_case import WbCase


class Usage(WbCase):
    def refused(self, *arguments, env=None):
        return self.wb(*arguments, status=2, env=env).stderr

    def test_every_command_has_help(self):
        listed = [
            line.split()[0]
            for line in self.wb("--help", status=0).stdout.splitlines()
            if line.startswith("  ")
        ]
        self.assertLessEqual(
            {"list", "new", "test", "run", "build", "datasets", "verify", "doctor"}, set(listed)
        )
        for command in listed:
            self.assertIn(f"Usage: wb {command}", self.wb(command, "--help", status=0).stdout)

    def test_mistakes_are_named(self):
        self.write("a.cu", "")
        self.write("notes.txt", "")
        for arguments, words in [
            ("tset", "no command 'tset'. Did you mean 'test'?"),
            ("test vector-add", "FILE is missing"),
            ("test a.cu", "ASSIGNMENT is missing"),
            ("test vector-ad a.cu", "Did you mean 'vector-add'?"),
            ("test a.cu vector-add", "no assignment 'a.cu'"),
            ("test mp1 absent.cu", "cannot read absent.cu"),
            ("test mp1 a.cu .", "is a folder"),
            ("test", "ASSIGNMENT is missing"),
            ("run", "FILE is missing"),
            ("run a.cu --fast", "unknown option '--fast'"),
            ("run a.cu -march=native", "Put -Xcompiler before"),
            ("run a.cu -I", "a value must follow '-I'"),
            ("run a.cu -arch=fermi", "such as sm_80"),
            ("run a.cu -rdc=yes", "true or false"),
            ("run a.cu notes.txt", "after two dashes"),
            ("build a.cu -c -o a.o", "wb exec -- nvcc"),
            ("test mp1 a.cu --jsn", "unknown option '--jsn'"),
            ("test mp1 a.cu --html --json", "a value must follow '--html'"),
            ("test mp1 a.cu --seed -1", "--seed takes"),
            ("test mp1 a.cu --seed 1 --data .", "does not go with --data"),
            ("test mp1 a.cu --device tpu", "auto, cpu or gpu"),
            ("test mp1 a.cu --html a.cu", "never overwritten"),
            ("test mp1 a.cu --html absent/a.html", "no folder absent"),
            ("build a.cu", "-o EXE"),
            ("build a.cu -o ./a.cu", "never overwritten"),
        ]:
            self.assertIn(words, self.refused(*arguments.split()))

    def test_a_missing_compiler_is_explained(self):
        run = self.wb("doctor", status=2, env={"WB_NVCC": "/absent/nvcc"})
        self.assertRegex(run.stdout, r"(?s)MISSING compiler.*install-nvcc")

    def test_an_unusable_compiler_on_the_path_gives_way(self):
        for script in ("exit 1", "echo _HERE_=/usr/bin; echo __CUDACC_VER_MAJOR__=11"):
            nvcc = self.write("bin/nvcc", f"#!/bin/sh\n{script}\n")
            nvcc.chmod(0o755)
            run = self.wb("doctor", status=0, env={"PATH": f"{nvcc.parent}:{os.environ['PATH']}"})
            self.assertRegex(run.stdout, r"ok +compiler +nvcc 1[23]")

    def test_list_is_in_teaching_order(self):
        names = [line.split()[0] for line in self.wb("list", status=0).stdout.splitlines()]
        self.assertEqual(names[:2], ["device-query", "vector-add"])
        self.assertLess(names.index("matmul"), names.index("convolution"))

    def test_new_never_overwrites(self):
        self.write("lab/README.md", "mine")
        self.assertIn(
            "wb test mp1 lab/vector-add.cu", self.wb("new", "mp1", "lab", status=0).stdout
        )
        source = self.write("lab/vector-add.cu", "my work")
        self.assertIn("nothing was written", self.refused("new", "mp1", "lab"))
        self.assertEqual(
            (source.read_text(), (self.folder / "lab/README.md").read_text()), ("my work", "mine")
        )
        self.assertEqual(
            {path.name for path in source.parent.iterdir()},
            {".wb.json", ".clangd", ".vscode", "README.md", "answers.md", "vector-add-README.md", "vector-add.cu"},
        )

    def test_new_never_hands_out_the_solution(self):
        self.write(
            "lab/assignment.json",
            {
                "format": 1,
                "expected": "a.raw",
                "type": "vector",
                "datasets": "d",
                "skeleton": "solution.cu",
            },
        )
        self.write("lab/solution.cu", "secret")
        self.assertIn("never handed out", self.refused("new", "lab", "out"))
        self.assertFalse((self.folder / "out").exists())

    def test_datasets_follow_the_seed(self):
        for folder, seed in [("a", 7), ("b", 7), ("c", 8)]:
            self.wb("datasets", "mp1", folder, "--seed", seed, status=0)
        a, b, c = ((self.folder / folder / "2/input0.raw").read_bytes() for folder in "abc")
        self.assertEqual(a, b)
        self.assertNotEqual(a, c)
        self.assertIn("not overwritten", self.refused("datasets", "mp1", "a"))


if __name__ == "__main__":
    unittest.main()
