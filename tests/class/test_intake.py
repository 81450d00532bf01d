"""From what students handed in to who they are and which file is graded."""

import io
import os
import tarfile
import unittest
import zipfile

from classroom import SKELETON, SOLUTION, Classroom, unbuildable, write_files, write_zip
from submissions import edit

A, B = unbuildable("a"), unbuildable("b")


def zipped(files):
    return write_zip(io.BytesIO(), files).getvalue()


def tarred(name, text):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        entry = tarfile.TarInfo(name)
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text.encode()))
    return buffer.getvalue()


class Intake(Classroom):
    def test_folder(self):
        write_files(self.submissions, {
            "ann.cu": edit("#define BLOCK_SIZE 256", '#include "common.h"\n#include "ann_more.h"'),
            "ann_more.h": "#define BLOCK_SIZE (2 * HALF)", "common.h": "#define HALF 64",
            "README.md": "", "bo b é.CU": A, "cy.pdf": "", "di.cu.txt": A, "ed.cuh": A,
            "flo/.git/x.cu": B, "flo/MP1/template.cu": A, "flo/MP11/template.cu": B,
            "gus/mp1.cu": A, "gus/two.cu": B,
            "hal/skeleton.cu": SKELETON, "hal/mine.cu": A, "hal/kernels.cu": "", "hal/tool.cpp": B,
            "ida/main.cu": A, "ida/old/main.cu": A, "ida/build/CMakeFiles/id.cu": B,
            "jo/big.cu": " " * (5 << 20), "kim/.gitignore": "",
            "lee/wb.h": "#error not ours", "lee/src/a.cu": edit("<wb.h>", '"../wb.h"'),
            "mo/main.cu": "void f(); int main() { f(); }",
            "mo/f.cpp": "void f() {}", "mo/f_old.cpp": "void f() { return; }",
        })
        (self.submissions / "ned").mkdir()
        (self.submissions / "ned/mp1.cu").symlink_to("../lee/src/a.cu")
        (self.submissions / "oz.cu").symlink_to("ann.cu")
        os.mkfifo(self.submissions / "pat.cu")
        self.out = self.submissions / "graded"
        self.grade()
        self.assertEqual(self.column("file"), {
            "ann": "ann.cu", "bo b é": "bo b é.CU", "cy": "", "di": "di.cu.txt", "ed": "ed.cuh",
            "flo": "MP1/template.cu", "gus": "", "hal": "mine.cu", "ida": "main.cu", "jo": "",
            "kim": "", "lee": "src/a.cu", "mo": "main.cu", "ned": "", "oz": "", "pat": ""})
        self.assertEqual([id for id, s in self.column("score").items() if s], ["ann", "lee"])
        self.assert_review("gus", "unclear which file to grade: mp1.cu, two.cu")
        self.assert_review("jo", "big.cu is past the limit of 4 MB")
        self.assert_review("kim", "no CUDA source")
        self.assert_review("mo", "define the same thing")
        self.assert_review("ned", "mp1.cu is a link")
        self.assert_review("pat", "not a plain file")

        self.assertEqual(self.grade("--file", "two.cu")["gus"]["file"], "two.cu")
        self.assertIn("grading 1 of 16", self.output)

    def test_canvas(self):
        self.submissions = write_zip(self.folder / "submissions.zip", {
            "doejane_LATE_1_90_mp1-2.cu": edit("#define BLOCK_SIZE 256", '#include "size.h"'),
            "doejane_1_80_mp1.cu": A, "doejane_LATE_1_91_size-1.h": "#define BLOCK_SIZE 64",
            "müller_van_o_2_70_my lab_1_2_.cu": A, "roe_late_3_text.html": "",
            "LATE_anon_x9Yz1_60_a.cu": A, "kim_4_50_work-1.zip": zipped({"w/a.cu": A, "w/wb.h": ""}),
            "lee_5_40_work.tar-1.gz": tarred("./a.cu", A), "__MACOSX/._lee_5_41_a.cu": B,
            "mo_6_30_a.zip": zipped({"../../../../escaped.cu": A}), "ned_7_20_a.zip": "not a zip",
            "oz_8_10_a.zip": zipped({"zeros.cu": bytes(40 << 20)}),
        })
        found = {id: (s["name"], s["late"], s["file"]) for id, s in self.grade().items()}
        self.assertEqual(found, {
            "1": ("doejane", True, "mp1.cu"), "2": ("müller_van_o", False, "my lab_1_2_.cu"),
            "3": ("roe", True, ""), "x9Yz1": ("anon", True, "a.cu"),
            "4": ("kim", False, "work.zip/w/a.cu"), "5": ("lee", False, "work.tar.gz/a.cu"),
            "6": ("mo", False, ""), "7": ("ned", False, ""), "8": ("oz", False, "")})
        self.assertEqual(self.grades()["1"]["status"], "passed")
        self.assert_review("6", "points outside its archive")
        self.assert_review("7", "not a whole zip")
        self.assert_review("8", "past the limit")
        self.assertEqual(list(self.folder.rglob("escaped.cu")), [])

    def test_moodle_inside_a_wrapping_folder(self):
        link = zipfile.ZipInfo("class/Lin K_15_assignsubmission_file/a.cu")
        link.create_system, link.external_attr = 3, 0o120777 << 16
        (self.folder / "solution.cu").write_text(SOLUTION)
        self.submissions = write_zip(self.folder / "moodle.zip", {
            "class/": "", "class/José Núñez_11_assignsubmission_file/lab 1/a.cu": A,
            "class/José Núñez_11_assignsubmission_onlinetext/onlinetext.html": "",
            "class/李 雷_12_assignsubmission_file_/a.cu": A,
            "class/u7_Flat Name_13_assignsubmission_file_b_1_2_c.cu": A,
            "class/Empty_14_assignsubmission_file/": "", link: str(self.folder / "solution.cu"),
        })
        self.assertEqual({id: (s["name"], s["file"]) for id, s in self.grade().items()}, {
            "11": ("José Núñez", "lab 1/a.cu"), "12": ("李 雷", "a.cu"),
            "13": ("u7_Flat Name", "b_1_2_c.cu"), "14": ("Empty", ""), "15": ("Lin K", "")})

    def test_names_that_only_look_like_canvas(self):
        write_files(self.submissions, {"ece_408_1_ann.cu": A, "ece_408_1_bob.cu": B})
        self.assertEqual(list(self.grade()), ["ece_408_1_ann", "ece_408_1_bob"])

    def test_refusals_leave_no_folder(self):
        self.run_grade(status=2)
        self.assertIn("No such file", self.output)
        self.submissions.mkdir()
        self.run_grade(status=2)
        self.assertIn("no submissions", self.output)
        self.submissions = self.folder / "cut.zip"
        self.submissions.write_bytes(zipped({"a.cu": SOLUTION, "b.cu": SOLUTION})[:900])
        self.run_grade(status=2)
        self.assertIn("not a whole zip", self.output)
        self.assertFalse(self.out.exists())


if __name__ == "__main__":
    unittest.main()
