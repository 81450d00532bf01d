"""Every score goes to its own student's row, or is listed. No program is compiled here."""

import json
import os
import random
import shutil
import subprocess
import unittest

from classroom import FULL_SIZE, Classroom, read_csv, write_files, write_zip
from random_classes import canvas_class, moodle_class

CLASSES = 3000 if FULL_SIZE else 200
HEADER = 'Identifier,"Full name","Email address",Status,{}Grade,"Maximum Grade","Grade can be changed"\n'


def folder(name, number):
    return f"{name}_{number}_assignsubmission_file/a.cu"


class Matching(Classroom):
    def place(self, files, worksheet=None, zipped=True):
        """`files` gives each file's score as its text."""
        for path in (self.out, self.submissions):
            shutil.rmtree(path, ignore_errors=True)
        if isinstance(files, bytes):
            submissions = write_files(self.folder, {"class.zip": files}) / "class.zip"
        elif zipped:
            submissions = write_zip(self.folder / "class.zip", files)
        else:
            submissions = write_files(self.submissions, files)
        write_files(self.folder, {"ws.csv": worksheet or ""})
        run = subprocess.run([os.environ["PLACE_SCORES"], submissions, self.out,
                              *([self.folder / "ws.csv"] if worksheet else [])],
                             capture_output=True, text=True)
        self.assertEqual(run.returncode, 0, run.stderr)
        self.output = run.stdout

    def moodle(self, column=-3):
        return [row[column] for row in read_csv(self.out / "moodle.csv")[1:]]

    def canvas(self):
        """(ID, login, score) for each row."""
        return [(row[1], row[3], row[5]) for row in read_csv(self.out / "canvas.csv")[2:]]

    def check_written(self, made, written):
        """Returns how many scores were written. Each one that was not must be listed."""
        students = json.loads((self.out / "grades.json").read_text())["students"]
        for id, score in made.own.items():
            if written.get(id) is None and score is not None:
                self.assertIn(id, made.excused)
                student = next(s for s in students if s["score"] == score)
                self.assertTrue(f"  {student['name']}" in self.output or "Everyone" in self.output)
            else:
                self.assertEqual(written.get(id), score)
        self.assertLessEqual(set(written), set(made.own))
        return sum(score is not None for score in written.values())

    def test_random_moodle_classes(self):
        written = 0
        for seed in range(CLASSES):
            made = moodle_class(random.Random(seed))
            with self.subTest(seed=seed):
                self.place(made.files, made.worksheet, zipped=seed % 2)
                cells = zip(made.own, self.moodle(made.grade_column))
                written += self.check_written(made, {id: float(cell) for id, cell in cells if cell})
        self.assertGreater(written, 3 * CLASSES)

    def test_random_canvas_classes(self):
        written = 0
        for seed in range(CLASSES):
            made = canvas_class(random.Random(seed))
            with self.subTest(seed=seed):
                self.place(made.files, zipped=seed % 2)
                rows = [(int(id), float(score)) for id, _, score in self.canvas() if id]
                self.assertEqual(len(dict(rows)), len(rows))
                written += self.check_written(made, dict(rows))
        self.assertGreater(written, 3 * CLASSES)

    def test_a_marker_who_is_a_student(self):
        worksheet = HEADER.format("Marker,") + (
            "Participant 101,Ann Lee,al@example.org,Submitted,Zoe Tutor,,20.00,Yes\n"
            "Participant 102,Bo Chan,bc@example.org,Submitted,Zoe Tutor,,20.00,Yes\n"
            "Participant 103,Zoe Tutor,zt@example.org,Submitted,,,20.00,Yes\n")
        self.place({folder("Ann Lee", 101): "100", folder("Bo Chan", 102): "100",
                    folder("Zoe Tutor", 103): "0"}, worksheet)
        self.assertEqual(self.moodle(), ["20.00", "20.00", "0.00"])
        self.place({"Zoe Tutor.cu": "50", "al.cu": "100"}, worksheet)
        self.assertEqual(self.moodle(), ["20.00", "", "10.00"])

    def test_markers_who_have_no_rows_in_a_translated_worksheet(self):
        rows = [(10, "Wei Wang", "Mia Li"), (11, "Bo Lee", "Mia Chan"), (1, "Zoe Berg", "Bo Lee")]
        self.place({folder("Mia Li", 8): "29", folder("Mia Chan", 7): "53", folder("Bo Lee", 11): "40"},
                   "ID,Name,Status,Bewerter/in,Bewertung,Bestwertung,Workflow,Änderbar\n" + "".join(
                       f"Teilnehmer/in{id},{name},Abgegeben,{marker},,100,Offen,Ja\n"
                       for id, name, marker in rows))
        self.assertEqual(self.moodle(4), ["", "40.00", ""])

    def test_rows_with_two_submissions_or_none(self):
        worksheet = HEADER.format("") + (
            "Participant 1,Ann Lee,al@example.org,Submitted,7.00,100.00,Yes\n"
            "Participant 2,Bo Chan,b1@example.org,Submitted,,100.00,Yes\n"
            "Participant 3,Bo Chan,b2@example.org,Submitted,,100.00,Yes\n"
            "Participant 4,Cy New,cy@example.org,Submitted,40.00,100.00,Yes\n"
            "Participant 5,Di Locked,di@example.org,Submitted,9.00,100.00,No\n")
        self.place({folder("Ann Lee", 1): "10", "al.cu": "20", "Bo Chan.cu": "30",
                    folder("Renamed Since", 4): "40", folder("Di Locked", 5): "50",
                    folder("Ann Lee", 6): "60"}, worksheet)
        self.assertEqual(self.moodle(), ["7.00", "", "", "40.00", "9.00"])
        for text in ("al belongs to Ann Lee (Participant 1), and so does Ann Lee_1",
                     "Bo Chan matches no single row", "Ann Lee_6 matches no single row",
                     "Di Locked_5 has 50, but Moodle has locked"):
            self.assertIn(text, self.output)
        self.assertNotIn("changes", self.output)

    def test_a_teams_number_is_never_a_participants(self):
        row = "Participant 12,Di Dee,d@example.org,Submitted,{},100.00,Yes\n"
        for worksheet in (HEADER.format("Group,") + row.format("Renamed,"),
                          HEADER.format("Group,") + row.format(","), HEADER.format("") + row.format("")):
            self.place({folder("Team 1", 12): "10"}, worksheet)
            self.assertEqual(self.moodle(), [""])
            self.assertIn("Team 1_12 matches no single row", self.output)
        self.place({"Default group_assignsubmission_file/a.cu": "10"},
                   HEADER.format("Group,") + row.format("Default group,"))
        self.assertEqual(self.moodle(), ["10.00"])

    def test_lateness(self):
        statuses = {
            "Submitted for grading - 2 days 1 hour late - Graded": True,
            "Zur Bewertung abgegeben - 5 Minuten später": True, "已提交 - 3天之后": True,
            "Submitted for grading - Graded": False,
            "Submitted for grading - Extension granted until: Monday, 2 March 2026, 11:59 PM": False,
            "No submission - Assignment is overdue by: 2 days": False}
        for header in (HEADER.format(""), "ID,Name,E-Mail,Status,Bewertung,Bestwertung,Änderbar\n"):
            self.place({folder("A Lee", id): "1" for id in range(len(statuses))}, header + "".join(
                f'P {id},A Lee,,"{status}",,100,Ja\n' for id, status in enumerate(statuses)))
            self.assertEqual(list(self.column("late").values()), list(statuses.values()))

    def test_commas_outnumber_a_worksheets_semicolons(self):
        row = "Participant 1;Ann Lee;{};20;Well, yes, no, and, or, but, so, then, if, as, too\n"
        for header in ("Identifier;Full name;Grade;maximum_grade;Online text\n",
                       "ID;Name;Bewertung;Bestwertung;Texteingabe online\n"):
            self.place({folder("Ann Lee", 1): "50"}, header + row.format(""))
            self.assertEqual((self.out / "moodle.csv").read_text(), header + row.format("10.00"))

    def test_numbers_that_are_no_canvas_ids(self):
        for names in (["ann_2026_12_01", "bob_2026_11_30"], ["ann_2026_12_01"],
                      ["ann_2026_09_15_23_59"], ["ann_1_12_2026"], ["ann_20261201_2359_mp1"],
                      ["ann_408_1_mp", "bob_408_2_mp"], ["ann_6512345_1_mp", "bob_6554321_1_mp"],
                      ["Ann Lee_408_1_mp"], ["team_1_77_5001_mp", "team_2_78_5002_mp"]):
            self.place({f"{name}.cu": "1" for name in names})
            self.assertEqual(self.canvas(), [("", name, "1") for name in names])
            self.assertIn("without an id", self.output)
        self.place({"ann_2026_51201_01.cu": "1", "bob_12_51130_20261234_mp.cu": "2"})
        self.assertEqual(self.canvas(), [("2026", "", "1"), ("12", "", "2")])

    def test_whom_canvas_cannot_match(self):
        self.place({"doe_1_501_a.cu": "1", "roe_2_502_a.cu": "2", "roejane_2_503_a.cu": "3",
                    "poe_3_504_a.pdf": "", "anon_x9Yz1_505_a.cu": "4", "kim.cu": "5",
                    folder("Mo Odle", 1): "6", "Lu.cu": "7", "lu.cu": "8"})
        self.assertEqual(self.canvas(), [("1", "", "1"), ("", "kim", "5")])
        for text in ("roe_2 is the same student as roejane_2", "anon_x9Yz1 has no Canvas id",
                     "Mo Odle_1 has no Canvas id", "kim matches only if", "lu is the same student",
                     "poe_3: "):
            self.assertIn(text, self.output)

    def test_names_in_a_code_page_stay_distinct(self):
        for encoding, names in (("cp437", ["José", "Josè", "Müller"]), ("gbk", ["张三", "李四", "王五"])):
            stand_ins = {str(i) * len(name.encode(encoding)): name for i, name in enumerate(names)}
            archive = write_zip(self.folder / "ascii.zip", {
                f"{stand_in}.cu": stand_in[0] for stand_in in stand_ins}).read_bytes()
            for stand_in, name in stand_ins.items():
                archive = archive.replace(f"{stand_in}.cu".encode(), f"{name}.cu".encode(encoding))
            self.place(archive)
            self.assertEqual(sorted(self.column("score").values()), [0, 1, 2])
            self.assertEqual(len({login for _, login, _ in self.canvas()}), 3)

    def test_a_zip_has_the_same_students_as_its_folder(self):
        for zipped in (True, False):
            self.place({"ann.cu": "1", "bo.pdf": "", "README.md": "", "common.h": "",
                        "roster.csv": ""}, zipped=zipped)
            self.assertEqual(self.column("score"), {"ann": 1, "bo": None})
            self.place({"unzipped/doe_1_501_a.cu": "1", "unzipped/roe_2_502_a.cu": "2"}, zipped=zipped)
            self.assertEqual(self.column("score"), {"1": 1, "2": 2})


if __name__ == "__main__":
    unittest.main()
