"""wb pack, wb copy and WB_PATH. Nothing is compiled."""

import json
import os
import re
import subprocess
import unittest
import zipfile

from small_lab import SOLUTION, write_lab
from wb_case import WbCase, wb


class HandingOut(WbCase):
    def packed(self, *options, assignment="./lab"):
        self.output = self.wb("pack", assignment, "--out", "out.zip", *options, status=0).stdout
        with zipfile.ZipFile(self.folder / "out.zip") as archive:
            return {name.split("/", 1)[1]: archive.read(name) for name in archive.namelist()}

    def test_pack_holds_only_what_students_need(self):
        write_lab(self, skeleton=".", solution="private/answer.cu")
        for name in ["kernel.cu", "solution.cu~", "mistakes/a.cu", "private/answer.cu", "private/tool.py"]:
            self.write(f"lab/{name}", name)
        files = self.packed()
        self.assertEqual(set(files), {".packed-by-wb", "assignment.json", "README.md", "generate",
                                      "main.c", "include/solve.h", "skeleton/kernel.cu"})
        self.assertNotIn(b"answer", files["assignment.json"])
        self.assertEqual(set(self.packed("--include", "private")) - set(files), {"private/tool.py"})
        self.assertIn("never handed out",
                      self.wb("pack", "./lab", "--include", "private/answer.cu", status=2).stderr)

        subprocess.run(["cmake", "-E", "tar", "xf", "../out.zip"], check=True,
                       cwd=self.write("home/.keep", "").parent)
        for command in ["new ./lab work", "datasets ./lab data"]:
            self.assertEqual(wb(*command.split(), cwd=self.folder / "home").returncode, 0)
        self.assertEqual((self.folder / "home/work/kernel.cu").read_text(), "kernel.cu")

    def test_a_handouts_pictures_go_with_it_and_nothing_private_does(self):
        write_lab(self, handout="text/task.md")
        shown = ["text/a b.png", "images/b.SVG", "text/c.gif", "text/deep/d.jpg", "text/e.png"]
        private = ["text/unused.png", "text/old.png", "text/quoted.png", "solutions/plot.png", "../outside.png",
                   "text/.drafts/f.png"]
        for name in shown + private:
            self.write(f"lab/{name}", name)
        (self.folder / "lab/text/link.png").symlink_to("../solution.cu")
        (self.folder / "lab/text/far.png").symlink_to("../../outside.png")
        refused = ["../solutions/plot.png", "../../outside.png", ".drafts/f.png", "link.png", "far.png", "absent.png"]
        self.write("lab/text/task.md", "\ufeff" + "\r\n\r\n".join([
            "![a](a%20b.png) ![b](../images/b.SVG?raw=true) [c][named] ![](https://example.org/web.png)",
            "[named]: ./c.gif", "<p><!-- <img src='old.png'> --><IMG width=9\nsrc='deep/d.jpg'></p>",
            "See <img src=e.png>, `![](quoted.png)` and [the answer](../solution.cu). <!-- ![](old.png) -->",
            *(f"![]({name})" for name in refused)]))

        files = self.packed()
        self.assertEqual({name: text for name, text in files.items() if name.startswith(("text/", "images/", "sol"))},
                         {"text/task.md": files["text/task.md"], **{name: name.encode() for name in shown}})
        mine = self.write("work/text/e.png", "mine")
        errors = self.wb("new", "./lab", "work", status=0).stderr
        self.assertEqual(sorted(re.findall("picture (.*) is left out", errors)), sorted([*refused, "e.png"]))
        work = self.folder / "work"
        self.assertEqual({str(path.relative_to(work)) for path in work.glob("[ti][em]*/**/*.*")},
                         {"text/task.md", *shown})
        self.assertEqual(((work / shown[0]).read_text(), mine.read_text()), (shown[0], "mine"))

        self.write("lab/text/task.md", "![](deep/d.jpg)")
        self.assertIn("Read:  flat/task.md", self.wb("new", "./lab", "flat", status=0).stdout)
        self.assertTrue((self.folder / "flat/deep/d.jpg").exists())

    def test_ready_datasets_stay_secret(self):
        write_lab(self, generator=None, datasets="data")
        for folder, value in [("lab/data", 77), ("public", 5)]:
            self.write(f"{folder}/0/x.raw", f"1\n{value}\n")
            self.write(f"{folder}/0/y.raw", f"1\n{2 * value}\n")
        self.assertFalse([name for name in self.packed("--include", ".") if name.endswith(".raw")])
        self.assertIn("--data", self.output)
        files = self.packed("--data", "public")
        self.assertEqual({name: text for name, text in files.items() if name.endswith(".raw")},
                         {"datasets/0/x.raw": b"1\n5\n", "datasets/0/y.raw": b"1\n10\n"})

    def test_pack_refuses_a_solved_skeleton_and_another_zip(self):
        write_lab(self)
        with zipfile.ZipFile(self.folder / "backup.zip", "w") as backup:
            backup.writestr("lab/assignment.json", "{}")
        self.assertIn("never overwritten", self.wb("pack", "./lab", "--out", "backup.zip", status=2).stderr)
        self.write("lab/skeleton.cu", SOLUTION)
        self.assertIn("never handed out", self.wb("pack", "./lab", status=2).stderr)
        self.assertFalse((self.folder / "lab.zip").exists())

    def test_a_copy_is_changed_and_found_by_its_name(self):
        self.wb("copy", "mp1", "course/lab2", status=0)
        self.assertIn("not empty", self.wb("copy", "matmul", "course/lab2", status=2).stderr)
        path = self.folder / "course/lab2/assignment.json"
        path.write_text(json.dumps({**json.loads(path.read_text()), "title": "Our own"}))
        write_lab(self, "course/matmul", order=1)
        self.write("course/notes/a.txt", "")
        course = {"WB_PATH": f":{self.folder}/course"}

        lines = self.wb("list", status=0, env=course).stdout.splitlines()
        names = [line.split()[0] for line in lines]
        self.assertEqual(names[:4], ["matmul", "lab2", "device-query", "vector-add"])
        self.assertEqual((names.count("matmul"), lines[1].split()[1:]),
                         (1, ["Our", "own", "[First", "steps]"]))
        self.wb("new", "matmul", status=0, env=course)
        self.assertTrue((self.folder / "matmul/kernel.cu").exists())
        self.assertEqual(json.loads((self.folder / "matmul/.wb.json").read_text())["assignment"], "matmul")

        for name in ["lab2", "vector-add"]:
            self.wb("datasets", name, f"{name}-data", status=0, env=course)
        self.assertEqual(*((self.folder / name / "2/input0.raw").read_text()
                           for name in ["lab2-data", "vector-add-data"]))
        for assignment in ["course/lab2", "vector-add"]:
            files = self.packed(assignment=assignment)
            self.assertEqual(set(files), {".packed-by-wb", "assignment.json", "README.md", "skeleton.cu"})
            self.assertEqual(json.loads(files["assignment.json"])["generator"], "wb:vector-add")

    def test_a_copy_of_several_files_has_the_build_trees_solution_and_its_pack_does_not(self):
        self.wb("copy", "conv-layer", "lab", status=0)
        self.assertEqual(sorted(os.listdir(self.folder / "lab/solution")), ["convolve.cu", "pool.cu"])
        self.assertEqual([name for name in self.packed("--include", ".") if "solution" in name], [])

    def test_faults_on_the_path_are_named(self):
        self.write("course/broken/assignment.json", {"format": 1, "titel": "x"})
        run = self.wb("list", status=2, env={"WB_PATH": "course"})
        self.assertIn("broken/assignment.json", run.stderr)
        self.assertIn("vector-add", run.stdout)
        self.assertIn("WB_PATH: cannot read", self.wb("new", "mp1", status=2, env={"WB_PATH": "absent"}).stderr)
        self.assertEqual(os.listdir(self.folder), ["course"])


if __name__ == "__main__":
    unittest.main()
