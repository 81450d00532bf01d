"""Assignments with "submit", "provided" and "flags", and submissions of several files."""

import json
import os
import shutil
import unittest
import zipfile

from small_lab import HEADER, MAIN, SKELETON, SOLUTION, write_lab
from wb_case import WbCase, wb

NOT_TEXT = "\0"  # compile-error, without the cost of nvcc
OWN_HARNESS = MAIN.replace("solve(onDevice, length);", "").replace(
    "wbSolution(", "for (int i = 0; i < length; i++) x[i] *= 2; wbSolution(")


class Provided(WbCase):
    def write_all(self, folder, files):
        for name, text in files.items():
            self.write(f"{folder}/{name}", text)

    def grade(self, *options):
        self.output = self.wb("grade", "./lab", "class", "--out", "out", "--device=cpu", *options,
                              status=0).stdout
        students = json.loads((self.folder / "out/grades.json").read_text())["students"]
        return {student["id"]: student for student in students}

    def test_a_class_writes_only_the_kernel(self):
        write_lab(self)
        # A student's page shows the compiler's warnings, if the harness was compiled for them.
        self.write("lab/main.c", MAIN + '#pragma message "compiled " "anew"\n')
        self.write_all("class", {
            # Any name will do, and a main() that was left in does no harm.
            "ann.cu": SOLUTION + "int main() { return 3; }\n",
            # An own harness, header and <wb.h> are all passed over.
            "bob/kernel.cu": SKELETON, "bob/main.c": OWN_HARNESS, "bob/old/Solve.h": "#error mine",
            "bob/cuda_runtime_api.h": "#error mine",
            "cat/kernel.cu": SKELETON + '#undef main\n#include "main.c"\n', "cat/main.c": OWN_HARNESS,
            "dan/main.c": OWN_HARNESS,
            "eve/kernel.cu": SKELETON, "eve/mine.cu": NOT_TEXT, "eve/try.cu": "int main() {}",
            "fay/a/kernel.cu": NOT_TEXT + "a", "fay/b/Kernel.cu": NOT_TEXT + "b",
        })
        grades = self.grade()
        self.assertEqual({id: (s["score"], s["file"]) for id, s in grades.items()}, {
            "ann": (100, "ann.cu"), "bob": (0, "kernel.cu"), "cat": (0, "kernel.cu"),
            "dan": (None, ""), "eve": (0, "mine.cu"), "fay": (None, "")})
        self.assertEqual((grades["bob"]["status"], grades["cat"]["status"]), ("wrong-answer", "compile-error"))
        self.assertNotIn("compiled anew", (self.folder / "out" / grades["ann"]["feedback"]).read_text())
        self.assertIn("compiled anew", self.record("./lab", "class/ann.cu", status=0)["compiler_output"])
        self.assertIn("There is no kernel.cu", grades["dan"]["review"])
        self.assertIn("a/kernel.cu, b/Kernel.cu", grades["fay"]["review"])

    def test_a_changed_harness_regrades(self):
        write_lab(self)
        self.write("class/ann.cu", NOT_TEXT)
        self.grade()
        self.grade()
        self.assertIn("grading 0 of 1", self.output)
        self.write("lab/include/solve.h", HEADER + "// mended\n")
        self.grade()
        self.assertIn("grading 1 of 1", self.output)

    def test_new_test_and_verify_with_two_files_that_the_harness_includes(self):
        write_lab(self, work={"bytes": "8 * answer.count", "flops": "2 * answer.count"},
                  submit=["src/twice.cuh", "launch.cu"], provided=["main.cu", "include/solve.h"],
                  skeleton="start", solution="answer")
        kernel, launch = SOLUTION.splitlines(keepends=True)[1:]
        self.write_all("lab", {
            "main.cu": MAIN + '#include "twice.cuh"\n#include "launch.cu"\n',
            "launch.cu": "#error the instructor's own copy",
            "start/src/twice.cuh": "", "start/launch.cu": "void solve(float *, int) {}\n",
            "answer/src/twice.cuh": kernel, "answer/launch.cu": launch,
            "mistakes/both.edit": "expect: defect\n- 1, length\n+ 1, length + 1\n\n- *= FACTOR\n+ *= 2\n",
        })
        verified = self.wb("verify", "lab", "--device=cpu", status=0).stdout
        self.assertIn("ok     both.edit: defect", verified)
        # The kernel loads, doubles and stores each float.
        self.assertIn('do 1 times the "bytes" of "work"\n', verified)
        self.assertIn('do 0.5 times the "flops" of "work": is that formula too large?', verified)

        self.assertIn("wb test ./lab work\n", self.wb("new", "./lab", "work", status=0).stdout)
        work = self.folder / "work"
        self.assertEqual({str(path.relative_to(work)) for path in work.rglob("*") if path.is_file()},
                         {".wb.json", ".clangd", ".vscode/tasks.json", ".vscode/c_cpp_properties.json",
                          "README.md", "main.cu", "include/solve.h", "src/twice.cuh", "launch.cu"})
        self.write_all("work", {"src/twice.cuh": kernel, "main.cu": OWN_HARNESS,
                                "launch.cu": launch.replace("1, length", "1, length + 1") + "int main() { return 3; }"})
        self.assertIn("nothing was written", self.wb("new", "./lab", "work", status=2).stderr)
        run = wb("test", "--json", "--device=cpu", cwd=work)
        self.assertIn("your main.cu differs from the provided one", run.stderr)
        case = json.loads(run.stdout)["cases"][0]
        self.assertEqual((case["status"], case["findings"][0]["locations"][0]["file"]), ("defect", "src/twice.cuh"))

        self.write("work/src/twice.cuh", NOT_TEXT)
        for operands in [["work"], ["./lab", "work"], ["./lab", "work/launch.cu"], ["work/launch.cu"]]:
            self.assertIn("work/src/twice.cuh is not plain text", self.record(*operands, status=1)["message"])
        (work / "launch.cu").unlink()
        self.assertIn("There is no launch.cu", self.wb("test", "work", status=2).stderr)

    def test_verify_gives_the_solution_nothing_that_a_student_would_lack(self):
        write_lab(self, provided=["main.c"])
        shutil.copy(self.folder / "lab/include/solve.h", self.folder / "lab")
        (self.folder / "lab/skeleton.cu").unlink()
        self.assertRegex(self.wb("verify", "lab", "--device=cpu", status=1).stdout,
                         r"(?s)FAILED solution.*solve.h: No such file")

    def test_a_broken_harness_is_no_students_zero(self):
        write_lab(self)
        self.write("lab/main.c", "int main() { typo }")
        self.write("mine.cu", SOLUTION)
        record = self.record("./lab", "mine.cu", status=2)
        self.assertEqual((record["status"], record["score"]), ("grader-error", None))
        self.assertIn("main.c, which the assignment provides", record["message"])

    def test_a_split_program_is_simply_graded(self):
        write_lab(self, submit=None, provided=None)
        whole = {"main.c": MAIN, "solve.h": HEADER}
        self.write_all("class/ann", {
            **whole, "notes.cpp": "not code", "old/kernel.cu": "void solve(float *, int) {}",
            "kernel.cu": "__device__ float times(float);\n" + SOLUTION.replace("*= FACTOR", "= times(x[threadIdx.x])"),
            "util/times.cu": "__device__ float times(float x) { return FACTOR * x; }"})
        self.write_all("class/bob", {**whole, "kernel.c": "void solve(float *x, int n) { typo }"})
        # What is missing may be in the file that could not be read.
        self.write_all("class/cat", {**whole, "kernel.cu": NOT_TEXT})
        grades = self.grade()
        self.assertEqual({id: s["score"] for id, s in grades.items()}, {"ann": 100, "bob": 0, "cat": None})
        self.assertIn("another source file, kernel.cu", grades["cat"]["review"])
        self.assertIn("typo", (self.folder / "out" / grades["bob"]["feedback"]).read_text())

    def test_several_files_or_their_folder_on_the_command_line(self):
        write_lab(self, submit=None, provided=None)
        self.write_all("work", {"main.c": MAIN, "solve.h": HEADER, "host.c": "void solve(float *x, int n) {}"})
        for operands in [["work"], ["work/solve.h", "work/host.c", "work/main.c"]]:
            record = self.record("./lab", *operands, status=1)
            self.assertEqual((record["status"], record["file"]), ("wrong-answer", "work/main.c"))

    def test_a_device_variable_in_a_file_of_its_own(self):
        """Without -rdc=true it would link, and be 0."""
        write_lab(self, submit=None, provided=None)
        self.write_all("work", {
            "solve.h": HEADER,
            "factor.cu": "__constant__ float factor = 2;",
            "main.cu": MAIN + "extern __constant__ float factor;\n" + SOLUTION.replace("FACTOR", "factor")})
        self.assertEqual(self.record("./lab", "work", status=0)["score"], 100)

    def test_gradescope_takes_the_provided_files_along(self):
        write_lab(self)
        self.wb("gradescope", "./lab", "--out", "auto.zip", status=0)
        zipfile.ZipFile(self.folder / "auto.zip").extractall(self.folder / "source")
        shutil.rmtree(self.folder / "lab")
        os.chmod(self.folder / "source/assignment/generate", 0o755)
        self.write_all("root/submission", {"kernel.cu": SOLUTION, "main.c": "#error mine"})
        self.wb("gradescope", "source/assignment", "--run", "root", status=0)
        self.assertEqual(json.loads((self.folder / "root/results/results.json").read_text())["score"], 100)

    def test_mistakes_in_the_keys_are_named(self):
        for keys, words in [
            ({"provided": ["absent.cu"]}, "there is no file"),
            ({"provided": ["../lab/main.c"]}, "within the folder"),
            ({"provided": ["solution.cu"]}, "never handed out"),
            ({"submit": ["/kernel.cu"]}, "within the folder"),
            ({"submit": ["Main.c"]}, 'in both "submit" and "provided"'),
            ({"submit": ["a/k.cu", "b/k.cu"]}, "two files are called k.cu"),
            ({"submit": ["a.cu", "b.cu"]}, '"skeleton" must be a folder'),
            ({"flags": ["--fast"]}, "\"flags\": unknown option '--fast'"),
            ({"flags": ["-Xcompiler -Wall"]}, "must be split"),
            ({"flags": ["-I/opt/course"]}, "a folder of this machine"),
        ]:
            write_lab(self, **keys)
            self.assertIn(words, self.wb("new", "./lab", "work", status=2).stderr)
        self.assertFalse((self.folder / "work").exists())


if __name__ == "__main__":
    unittest.main()
