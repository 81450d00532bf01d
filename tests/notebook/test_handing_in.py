"""`wb grade` and `wb test` take a notebook's %%wb cell."""

import json
import unittest
import zipfile

from small_lab import SKELETON, SOLUTION, write_lab
from wb_case import WbCase


def notebook(*sources, cell_type="code"):
    return json.dumps({"nbformat": 4, "cells": [{"cell_type": cell_type, "source": each} for each in sources]})


WORK = "%%wb lab\n" + SOLUTION


class HandingIn(WbCase):
    def test_the_assignment_s_cell_is_graded_or_the_cause_is_named(self):
        write_lab(self)
        self.write("class/ann.ipynb", "\ufeff" + notebook(
            "%load_ext wb", "%%wb run\nint main() {}", "%%wb lab2\nother", "%%wb lab\n" + SKELETON,
            ("\n%%wb test '../course/lab/' --counters\r\n" + SOLUTION).splitlines(keepends=True)))
        with zipfile.ZipFile(self.folder / "class/bo.zip", "w") as archive:
            archive.writestr("work/bo.ipynb", notebook(WORK))
            archive.writestr("work/.ipynb_checkpoints/bo-checkpoint.ipynb", notebook(WORK + "int old;"))
        self.write("class/cy.ipynb", notebook(WORK, WORK + "int other;"))
        self.write("class/di.ipynb", notebook(WORK, cell_type="markdown"))
        self.write("class/ed.ipynb", notebook(WORK)[:-9])
        self.write("class/flo.ipynb", notebook(WORK).encode("utf-16"))
        self.wb("grade", "./lab", "class", "--out", "graded", "--device", "cpu", status=0)
        students = {each["id"]: each for each in
                    json.loads((self.folder / "graded/grades.json").read_text())["students"]}
        self.assertEqual({name: each["score"] for name, each in students.items()},
                         {"ann": 100, "bo": 100, "cy": None, "di": None, "ed": None, "flo": None})
        for name, cause in (("cy", "cy.ipynb/cell-1.cu, cy.ipynb/cell-2.cu"),
                            ("di", "di.ipynb has no cell that starts with %%wb lab"),
                            ("ed", "ed.ipynb is not a whole Jupyter notebook"),
                            ("flo", "in UTF-8")):
            self.assertIn(cause, students[name]["review"])

    def test_a_student_can_try_the_notebook_and_lines_are_the_cell_s(self):
        write_lab(self)
        self.write("mine.ipynb", notebook("", WORK.replace("FACTOR", "absent")))
        record = self.record("./lab", "mine.ipynb", status=1)
        self.assertIn('mine.ipynb/cell-2.cu:3: error: identifier "absent"', record["compiler_output"])


if __name__ == "__main__":
    unittest.main()
