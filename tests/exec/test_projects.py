"""Projects that are built their own way. Each has a right run, and bugs on lines marked "planted".

They use an installed tree that has been moved, to a path with a space. test_adapter.py uses the
build tree.
"""

import os
import shutil
import signal
import subprocess
import tempfile
import unittest
from pathlib import Path

from exec_case import ExecCase

PROJECTS = Path(__file__).resolve().parent / "projects"


def errors(report):
    """Each error's kind, with each of its places."""
    return {
        (finding["kind"], Path(place["file"]).name, place["line"])
        for finding in report["findings"]
        if finding["severity"] == "error"
        for place in finding["locations"]
    }


class Projects(ExecCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        root = Path(scratch.name)
        install = ["cmake", "--install", os.environ["WB_BUILD"], "--prefix", root / "first"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
        cls.command = (root / "first").rename(root / "moved tree") / "bin/wb"

    def take(self, project):
        shutil.copytree(PROJECTS / project, self.folder, dirs_exist_ok=True)

    def planted(self, file, bug=""):
        lines = (self.folder / file).read_text().splitlines()
        (line,) = (number for number, text in enumerate(lines, 1) if f"planted: {bug}" in text)
        return file, line

    def assert_clean(self, run, output):
        self.assertIn(output, run.stdout)
        self.assertEqual((run.report["status"], run.report["findings"]), ("passed", []))

    def test_make(self):
        self.take("make")
        self.assert_clean(self.exec("make check"), "result 42")

        run = self.exec("make check COUNT=40", status=1)
        self.assertEqual(errors(run.report), {("out-of-bounds", *self.planted("scale.cu"))})
        self.assertEqual((run.report["status"], run.report["exit_code"]), ("defect", 0))
        self.assertRegex(run.stderr, r"In scale_kernel, .* allocated at line \d+ of main.cpp\)")

        # g++ compiled this file, with no -g.
        run = self.exec("make check COUNT=96", status=1)
        self.assertIn(("api", *self.planted("main.cpp")), errors(run.report))
        self.assertRegex(run.stderr, r"cudaMemcpy failed .* allocated at line \d+\)")

    def test_cmake_with_separate_compilation(self):
        self.take("cmake")
        run = self.exec("cmake -S . -B build && cmake --build build && build/lookup")
        self.assert_clean(run, "sum 654007, tickets 2, biases 600000 50000")

        run = self.exec("build/lookup past", status=1)
        self.assertEqual(errors(run.report), {("out-of-bounds", *self.planted("table.cu"))})
        self.assertIn("In add_up, thread 0", run.stderr)

    def test_ctypes(self):
        self.take("ctypes")
        self.assert_clean(self.exec("python3 check.py 1"), "reversed")
        run = self.exec("python3 check.py 0", status=1)
        self.assertIn(("race", *self.planted("reverse.cu")), errors(run.report))

    def test_processes(self):
        self.take("processes")
        run = self.exec("nvcc worker.cu -o worker -lcuda && python3 launch.py right right")
        self.assert_clean(run, "")
        self.assertEqual(run.report["programs"], 2)
        self.assertIn("Events' times are estimates", run.stderr)
        each = [kernel["estimate"]["microseconds"] for kernel in run.report["kernels"]]
        self.assertAlmostEqual(run.report["estimate"]["kernel_microseconds"] / sum(each), 1, places=2)
        overrun = self.planted("worker.cu", "too many")
        race = self.planted("worker.cu", "not atomic")

        with self.subTest("findings are gathered and folded, even from a killed process"):
            run = self.exec("python3 launch.py overrun race overrun,kill", status=1)
            self.assertEqual(errors(run.report), {("out-of-bounds", *overrun), ("race", *race)})
            self.assertEqual(len(run.report["findings"]), 2)
            self.assertIn("3 programs ran on the virtual GPU, with 2 errors", run.stderr)
            self.assertIn(f"  worker.cu:{overrun[1]}: error: out-of-bounds, 2 times", run.stderr)
            self.assertIn(f"  worker.cu:{race[1]}: error: race", run.stderr)

        with self.subTest("a right program's own stderr stays empty"):
            self.exec("./worker 2>errors")
            self.assertEqual((self.folder / "errors").read_text(), "")

        with self.subTest("a script cannot hide a crash"):
            run = self.exec("python3 launch.py right abort", status=1)
            self.assertEqual(run.report["status"], "crashed")
            self.assertIn("%s:%d" % self.planted("worker.cu", "a crash"), run.report["message"])

        with self.subTest("nor something unsupported"):
            run = self.exec("python3 launch.py driver", status=2)
            self.assertIn("cuIpcCloseMemHandle", run.report["message"])

        with self.subTest("a lost report is no pass"):
            run = self.exec("./worker overrun; rm $WB_VGPU_REPORTS/*.json", status=2)
            self.assertEqual(run.report["status"], "grader-error")

        with self.subTest("a signal reaches the command, and what it found is kept"):
            words = self.words("exec ./worker overrun wait")
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
            with subprocess.Popen(words, cwd=self.folder, **pipes) as waiting:
                self.assertEqual(waiting.stdout.readline(), b"waiting\n")
                waiting.send_signal(signal.SIGTERM)
            self.assertEqual((waiting.returncode, self.report()["status"]), (1, "timeout"))
            self.assertEqual(errors(self.report()), {("out-of-bounds", *overrun)})


if __name__ == "__main__":
    unittest.main()
