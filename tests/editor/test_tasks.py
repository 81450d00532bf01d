"""VS Code's task, the settings that wb may replace, and `wb test --watch`."""

import json
import re
import subprocess
import unittest

from small_lab import SOLUTION, write_lab
from wb_case import WbCase


class Tasks(WbCase):
    def setUp(self):
        super().setUp()
        write_lab(self)
        self.work = self.folder / "work"

    def settings(self, name):
        signature, text = (self.work / ".vscode" / name).read_text().split("\n", 1)
        self.assertTrue(signature.startswith("// Written by wb new"))
        return json.loads(text)

    def test_each_save_is_tested_and_the_task_s_pattern_finds_each_fault(self):
        self.wb("new", "./lab", "work", status=0)
        (task,) = self.settings("tasks.json")["tasks"]
        pattern = re.compile(task["problemMatcher"]["pattern"]["regexp"])
        self.write("work/kernel.cu", SOLUTION.replace("FACTOR", "absent"))
        watch = subprocess.Popen([task["command"], *task["args"], "--device=cpu", "--watch"], cwd=self.work,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        self.addCleanup(watch.communicate)
        self.addCleanup(watch.kill)

        def problems():
            found = []
            for line in iter(watch.stdout.readline, "Waiting for you to save. Ctrl-C stops.\n"):
                self.assertTrue(line, "it ended")
                if match := pattern.match(line):
                    self.assertTrue((self.work / match[1]).samefile(self.work / "kernel.cu"))
                    found.append((match[2], match[3], match[4].split(",")[0]))
            return found

        self.assertEqual(problems(), [("2", "error", 'identifier "absent" is undefined')])
        self.write("work/kernel.cu", SOLUTION.replace("threadIdx.x", "0"))
        self.assertEqual(problems(), [("2", "error", "race")])

    def test_only_wb_s_own_settings_are_replaced(self):
        mine = self.write("work/.vscode/tasks.json", "{}")
        self.wb("new", "./lab", "work", status=0)
        self.write("work/kernel.cu", SOLUTION)
        self.work = self.work.rename(self.folder / "moved")
        self.wb("new", "./lab", "moved", "--editors", status=0)
        (configuration,) = self.settings("c_cpp_properties.json")["configurations"]
        self.assertIn(str(self.work.resolve() / "include"), configuration["includePath"])
        self.assertEqual(configuration["defines"], ["FACTOR=2"])
        self.assertEqual((self.work / mine.relative_to(self.folder / "work")).read_text(), "{}")
        self.assertEqual((self.work / "kernel.cu").read_text(), SOLUTION)

    def test_editors_get_the_folders_and_macros_that_the_compiler_gets(self):
        write_lab(self, toolchain="openacc", skeleton="skeleton.cu", flags=["-Isrc/parts"])
        self.wb("new", "./lab", "work", status=0)
        (configuration,) = self.settings("c_cpp_properties.json")["configurations"]
        self.assertIn(str(self.work.resolve() / "src/parts"), configuration["includePath"])
        self.assertEqual(configuration["defines"], ["restrict=__restrict__"])


if __name__ == "__main__":
    unittest.main()
