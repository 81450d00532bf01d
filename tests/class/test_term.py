"""A term's week: a roster, late work, an extension, an override, reruns and the uploads."""

import os
import re
import shutil
import unittest
import xml.etree.ElementTree as ElementTree
import zipfile

from classroom import SOLUTION, Classroom, read_csv, unbuildable, write_files, write_zip

CANVAS_ROSTER = """Student,ID,SIS User ID,SIS Login ID,Section,MP1 (55)
,,,,,Manual Posting
    Points Possible,,,,,20.00
"Lee, Ann",101.0,0071,alee,A,
"Nu\u0301n\u0303ez, Bo",102,0072,bnunez,A,
"Orr, Cy",103,0073,corr,A,
"Poe, Di",104,0074,dpoe,B,
"Student, Test",199,,9d2c1f,B,
"""
WORKSHEET = """Identifier,"Full name","Email address",Status,Grade,"Maximum Grade",\
"Last modified (submission)","Feedback comments"
"Participant 11","Ann Lee",alee@x.test,Submitted,,50.00,"Monday, 2 March 2026, 11:59 PM",
"Participant 12","Bo Núñez",bnunez@x.test,Submitted,,50.00,"Wednesday, 4 March 2026, 12:00 AM",
"Participant 13","Cy Orr",corr@x.test,"Submitted - Extension granted until: Friday, 6 March 2026, \
5:00 PM",,50.00,"Friday, March 6, 2026, 4:10 PM",Keep
"Participant 14","Di Poe",dpoe@x.test,"No submission",,50.00,-,
"""
# As a spreadsheet saves it where the decimal sign is a comma.
ADJUSTMENTS = ("\ufeffWeek 3;;;;\r\nID;Score;Add;Comment;Due\r\n"
               "alee;;-2,5;- style, mostly <b>, see me;\r\n"
               "bnunez;;;;03.03.2026 23:59\r\n;;;;\r\n"
               "corr;60;;\"Ran on paper\nin the lab\";\r\n"
               "dpoe;0;;;\r\n")

CANVAS = {"leeann_101_9001_mp.cu": unbuildable(), "leeann_101_9004_notes.pdf": "",
          "núñezbo_LATE_102_9002_mp.cu": unbuildable(), "orrcy_103_text.html": ""}
BLACKBOARD = {"MP_1_j_doe_attempt_2026-03-01-10-00-00_old.cu": unbuildable(),
              "MP_1_j_doe_attempt_2026-03-03-00-00-00_mp-1.cu": unbuildable(),
              "MP_1_j_doe_attempt_2026-03-03-00-00-00.txt": "Name: Jane Doe (j_doe)",
              "MP_1_k_doe_attempt_2026-03-02-23-59-59_mp.cu": unbuildable()}
CLASSROOM = {f"mp-1-{name}/mp.cu": unbuildable() for name in ("jo-ann", "OctoBo", "red-team")}
TWO_PROGRAMS = {f"{name}/{file}.cu": unbuildable(file) for name in ("ann", "bo") for file in "ab"}
TEAM = {"Red_11_assignsubmission_file/mp.cu": unbuildable()}
NUMBERED = {"007.cu": unbuildable()}
BO = "Nu\u0301n\u0303ez, Bo"


class Term(Classroom):
    @classmethod
    def setUpClass(cls):
        """Grades the small classes together, since a run that grades anyone costs a compile."""
        cls.graded = Classroom()
        cls.graded.setUp()
        cls.addClassCleanup(cls.graded.doCleanups)
        cls.graded.use_small_assignment()
        write_files(cls.graded.submissions,
                    {**CANVAS, **BLACKBOARD, **CLASSROOM, **TWO_PROGRAMS, **TEAM, **NUMBERED})
        cls.graded.grade()
        (cls.graded.out / "grades.json").unlink()

    def setUp(self):
        super().setUp()
        self.assignment = self.graded.assignment

    def use_class(self, name, files):
        self.out = shutil.copytree(self.graded.out, self.folder / f"{name}-graded")
        self.submissions = write_files(self.folder / name, files)

    def adjust(self, text):
        write_files(self.out, {"adjustments.csv": text})

    def roster(self, text):
        return write_files(self.folder, {"roster.csv": text}) / "roster.csv"

    def feedback(self):
        with zipfile.ZipFile(self.out / "feedback.zip") as archive:
            return {name: archive.read(name).decode() for name in archive.namelist()}

    def listed_under(self, heading):
        found = re.search(rf"^{heading}.*:\n((?:  .*\n)*)", self.output, re.MULTILINE)
        return [line.strip() for line in found[1].splitlines()] if found else []

    def test_a_week(self):
        self.submissions = write_zip(self.folder / "download.zip", {
            "Ann Lee_11_assignsubmission_file/mp.cu": SOLUTION,
            "Bo Núñez_12_assignsubmission_file/mp.cu": SOLUTION,
            "Cy Orr_13_assignsubmission_file/mp.cu": unbuildable()})
        write_files(self.folder, {"worksheet.csv": WORKSHEET})
        self.grade("--roster", self.roster(CANVAS_ROSTER), "--worksheet",
                   self.folder / "worksheet.csv", "--column", "MP1 (55)", "--points", "20",
                   "--due", "2026-03-02 23:59", "--penalty", "10%")
        self.assertEqual(self.column("score"), {"11": 100, "12": 80, "13": 0, "104": None})
        self.assertEqual(self.column("days_late"), {"11": 0, "12": 2, "13": 0, "104": None})
        self.assertEqual(self.listed_under("On the roster, but"), ["Poe, Di (104)"])
        self.assertEqual(self.grades()["104"]["status"], "missing")

        self.adjust(ADJUSTMENTS)
        self.grade()
        self.assertIn("grading 0 of 3", self.output)
        self.assertIn(f"{BO} (12) went from 80 to 90", self.output)
        self.assertEqual(self.column("score"), {"11": 97.5, "12": 90, "13": 60, "104": 0})
        self.assertEqual(self.column("machine_score"), {"11": 100, "12": 100, "13": 0, "104": None})
        table = read_csv(self.out / "grades.csv")
        self.assertEqual([table[2][table[0].index(key)] for key in
                          ("score", "machine_score", "days_late", "penalty", "roster_id")],
                         ["90", "100", "1", "10", "0072"])
        self.assertEqual([(row[1], row[5]) for row in read_csv(self.out / "canvas.csv")[2:]],
                         [("101", "19.5"), ("102", "18"), ("103", "12"), ("104", "0")])
        self.assertEqual([(row[4], row[7]) for row in read_csv(self.out / "moodle.csv")[1:4]],
                         [("48.75", "&#45; style, mostly &#60;b&#62;, see me"), ("45.00", ""),
                          ("30.00", "Ran on paper<br>in the lab")])
        self.assertIn("replaces the comment of Cy Orr (Participant 13): Keep", self.output)
        suite = ElementTree.parse(self.out / "junit.xml").getroot()[1]
        self.assertEqual([item.get("value") for item in suite.iter("property")], ["90", "100"])
        index = (self.out / "index.html").read_text()
        self.assertIn('>97.5</td><td data-score="100">', index)
        self.assertIn(">- style, mostly &lt;b&gt;, see me</td>", index)

        pages = self.feedback()
        self.assertEqual(list(pages), [f"{name}_assignsubmission_file_feedback.html"
                                       for name in ("Ann Lee_11", "Bo Núñez_12", "Cy Orr_13")])
        ann, bo, _ = pages.values()
        self.assertEqual(ann, (self.out / self.grades()["11"]["feedback"]).read_text())
        self.assertIn("mostly &lt;b&gt;", ann)
        self.assertEqual(re.findall(r"For <b>(.*?)</b>|Your score is (\d+)", bo),
                         [(BO, ""), ("", "90")])
        self.assertIn("100 from the autograder, 10 off for 1 day late", bo)

        outputs = {path: path.read_bytes() for path in self.out.iterdir() if path.is_file()}
        self.grade()
        self.assertNotIn("went from", self.output)
        for name in ("feedback.zip", "grades.json", "canvas.csv", "moodle.csv"):
            self.assertEqual((self.out / name).read_bytes(), outputs[self.out / name])
        self.assertEqual((self.out / "adjustments.csv").read_bytes(), ADJUSTMENTS.encode())

        # The other section hands in through Canvas, whose download has no times.
        self.use_class("canvas", CANVAS)
        self.adjust("id,add\n101,50\n102,50\n")
        self.grade("--roster", self.folder / "roster.csv", "--due", "2026-03-02", "--penalty", "10")
        self.assertEqual(self.column("score"), {"101": 50, "102": 50, "103": None, "104": None})
        self.assertIn(f"{BO} (102) is late: Canvas's download says who was late, but not by "
                      "how much", self.listed_under("No trustworthy time"))
        self.assertEqual(list(self.feedback()),
                         ["leeann_101_9004_feedback.html", "núñezbo_102_9002_feedback.html"])
        self.assertIn("Orr, Cy (103)", self.listed_under("Not in feedback.zip")[0])

        # 04:59 UTC is 23:59 in Chicago once its clocks have gone forward, on 8 March.
        self.adjust("id,add,submitted\n101,50,2026-03-10T04:59:59Z\n72,50,2026-03-10T05:00:00Z\n")
        self.run_grade(status=2)
        self.assertIn("--timezone", self.output)
        self.grade("--timezone", "America/Chicago", "--due", "2026-03-07")
        self.assertEqual([self.column("score")[id] for id in ("101", "102")], [30, 20])

    def test_a_choice_of_file_regrades_one_student(self):
        self.use_class("two", TWO_PROGRAMS)
        self.adjust("id,file,add\nann,b.cu,\nbo,c.cu,5\n")
        self.grade()
        self.assertIn("grading 1 of 2", self.output)
        self.assertEqual(self.column("score"), {"ann": 0, "bo": None})
        self.assertEqual(self.grades()["ann"]["file"], "b.cu")
        self.assertEqual(self.listed_under("In adjustments.csv, but"),
                         ["bo has no score to add 5 to", "bo has no source named c.cu"])
        self.assertEqual(list(self.feedback()), ["ann.html", "bo.html"])

    def test_adjustments_as_they_are_saved(self):
        self.use_class("numbered", NUMBERED)
        for text, score in (("id,score\n7,85%\n", 85), ("score\tId \n 1,5\t7.0\n", 1.5),
                            ("id,add\n'007,'+3\n007,4\n007,\u22121\n", 6),
                            ("id,score,add\n007,99,3\n", 102), ("id,add\n007,-3\n", 0), ("", 0)):
            self.adjust(text)
            self.assertEqual(self.grade()["007"]["score"], score, text)
        self.assertNotIn("Your score", (self.out / "feedback/007.html").read_text())

        before = (self.out / "grades.json").read_text()
        for text, cause in (("id,score\n007,1\n70,2\n", "csv:3: nobody has the id '70'"),
                            ("id,score\n,2\n", "has no id"), ("007,2\n", "needs a header"),
                            ("id,score\n007,87,5\n", "'5' is under no header"),
                            ('id;comment\n007;"open\n', "csv:2: a quote is never closed"),
                            ("id,score\n007,A-\n", "plain number"),
                            ('id,score\n007,"1,000"\n', "plain number"),
                            ("id,score\n007,-1\n", "under add"),
                            ("id,score\n007,1\n007,2\n", "another score"),
                            ("id,due\n007,3/4/2026\n", "day or the month"),
                            ("id,due\n007,2026-02-30\n", "not a time"),
                            ("id,due\n007,2026-03-02 23:59 CST\n", "not a time"),
                            ("id,comment\n007,très bien\n".encode("cp1252"), "CSV UTF-8")):
            self.adjust(text)
            self.run_grade(status=2)
            self.assertIn(cause, self.output)
        self.assertEqual((self.out / "grades.json").read_text(), before)

    def test_adjustments_under_another_name(self):
        self.use_class("numbered", NUMBERED)
        write_files(self.out, {"Adjustments - Sheet1.csv": "id,score\n007,9\n"})
        self.run_grade(status=2)
        self.assertIn("Adjustments - Sheet1.csv: save it", self.output)

        self.adjust("id,score\n007,1\n")
        self.assertEqual(self.grade()["007"]["score"], 1)
        self.assertEqual(self.listed_under("In adjustments.csv, but"), [])
        os.utime(self.out / "adjustments.csv", (0, 0))
        self.grade()
        self.assertIn("Sheet1.csv is newer", self.listed_under("In adjustments.csv, but")[0])

    def test_a_roster_among_the_files_whose_numbers_lost_their_zeros(self):
        self.use_class("numbered", {**NUMBERED, "list.csv": "Name,ID number\nAnn Lee,7\nBo Orr,70\n"})
        for options in (["--roster", self.submissions / "list.csv"], []):
            self.grade(*options)
            self.assertEqual(self.column("name"), {"007": "Ann Lee", "70": "Bo Orr"})

    def test_members_who_are_in_several_groups(self):
        self.use_class("team", TEAM)
        self.grade("--roster", self.roster('First name,Last name,Email address,Groups\n'
                                           'Ann,Lee,a@x.test,"Lab A, Red"\nBo,Orr,b@x.test,"Lab A, Redder"\n'))
        self.assertEqual(self.listed_under("On the roster, but"), ["Bo Orr (b@x.test)"])

    def test_blackboard(self):
        self.use_class("blackboard", BLACKBOARD)
        for option, cause in (("--penalty=5", "needs --due"), ("--timezone=CST6", "tzdata")):
            self.run_grade(option, status=2)
            self.assertIn(cause, self.output)
        self.grade("--due", "2 Mar 2026 11:59 PM", "--roster",
                   self.roster("Last Name,First Name,Username,Student ID\nDoe,Jane,j_doe,51\n"))
        self.assertEqual(self.column("days_late"), {"j_doe": 1, "k_doe": 0})
        self.assertEqual(self.column("file"), {"j_doe": "mp-1.cu", "k_doe": "mp.cu"})
        self.assertEqual(self.column("name"), {"j_doe": "Jane Doe", "k_doe": "k_doe"})
        self.assertEqual(self.listed_under("Handed in work, but"), ["k_doe"])

    def test_github_classroom(self):
        self.use_class("classroom", CLASSROOM)
        self.adjust("id,add\noctobo,7\n")
        self.grade("--due", "2001-01-01", "--penalty", "50", "--roster", self.roster(
            '"identifier","github_username","github_id","name","group_name"\n'
            '"jann","jo-ann","1","Jo Ann",""\n"alee","ann","2","Ann Lee",""\n'
            '"bo","octobo","3","",""\n"corr","cy","4","Cy Orr","Red Team"\n"dpoe","","","",""\n'))
        self.assertEqual(self.column("roster_id"), {
            "mp-1-jo-ann": "jann", "mp-1-OctoBo": "bo", "mp-1-red-team": None, "alee": "alee",
            "dpoe": "dpoe"})
        self.assertEqual(self.listed_under("On the roster, but"), ["Ann Lee (alee)", "dpoe"])
        self.assertEqual(self.grades()["mp-1-OctoBo"]["score"], 7)
        self.assertIn("a student can set the time", self.listed_under("No trustworthy time")[0])

    def test_a_teams_page_is_not_sent_to_a_student_with_its_number(self):
        self.use_class("team", TEAM)
        self.grade()
        self.assertIn("If these are teams", self.output)
        sheet = self.roster('Identifier,"Full name",Group,Grade\n"Participant 11","Ann Lee",Blue,\n'
                            '"Participant 12","Cy Orr",Red,\n')
        self.grade("--worksheet", sheet, "--roster", sheet)
        self.assertEqual(self.feedback(), {})
        self.assertIn("a team's number", self.listed_under("Not in feedback.zip")[0])
        self.assertEqual(self.column("status"), {"11": "compile-error", "annlee_11": "missing"})


if __name__ == "__main__":
    unittest.main()
