"""The files that an instructor takes away."""

import csv
import re
import unittest
import urllib.parse
import xml.etree.ElementTree as ElementTree

from classroom import SOLUTION, Classroom, read_csv, unbuildable, write_files

WORKSHEET = (
    '\ufeffIdentifier,"Full name","Email address",Group,Grade,"Maximum Grade","Feedback comments"\r\n'
    '"Participant 11","Ann ""A"" Lee",ann@x.test,,{0},20.00,"one,\r\ntwo"\r\n'
    '"Participant 111","Not Her",n@x.test,,,20.00,\r\n'
    '"Participant 12","No File",f@x.test,,7.00,20.00,\r\n'
    '"Participant 13","In No Team",t@x.test,,,20.00,\r\n'
    '"Participant 14","Member One",m@x.test,"Red Team",{1},20.00,\r\n'
    '"Participant 15","Member Two",o@x.test,"Red Team",{1},20.00,\r\n'
    '"Participant 16","By Login",bo@x.test,,{1},20.00,\r\n')
TEAMS = """Identifier,"Full name","Email address",Status,Group,Grade,"Maximum grade"
"Participant 11","Cy C",c@example.org,"Submitted - Graded",Team_2,70.00,100.00
"Participant 12","Di D",d@example.org,Submitted,Team_2,,100.00
"Participant 13","Al A",a@example.org,"Submitted - 2 hours late",Team_1,,100.00
"Participant 14","Bo B",b@example.org,"Submitted - 2 hours late",Team_1,,100.00
"""
TRANSLATED = ("ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert\n"
              "Teilnehmer/in11;Ann Lee;Abgegeben;{0};50,00;-\n")


class Gradebook(Classroom):
    def rows(self, name, **dialect):
        return read_csv(self.out / name, **dialect)

    def test_tables_and_pages(self):
        markup, formula = '<script>&"#?%41', "=1+1;@SUM(1),\"x\""
        write_files(self.submissions, {
            "doejane_LATE_123_9_mp1.cu": SOLUTION, f"{markup}.cu": unbuildable(),
            f"{formula}/-a.cu": unbuildable(), "roe_124_8_notes.pdf": ""})
        self.grade("--column", "MP1 (55)", "--points", "12.5")

        self.assertEqual(self.rows("grades.csv")[3][:6],
                         ["123", "doejane", "true", "passed", "100", "100"])
        self.assertEqual(self.rows("grades.csv")[4][3:5], ["grader-error", ""])
        canvas = self.rows("canvas.csv")
        self.assertEqual(canvas[:2] + canvas[4:], [
            ["Student", "ID", "SIS User ID", "SIS Login ID", "Section", "MP1 (55)"],
            ["Points Possible", "", "", "", "", "12.5"],
            ["doejane", "123", "", "", "", "12.5"]])
        for name in ("grades.csv", "canvas.csv"):
            for row in self.rows(name) + self.rows(name, delimiter=";", quoting=csv.QUOTE_NONE):
                self.assertEqual([cell for cell in row if re.match(r"\s*[-=+@]", cell)], [])

        suites = ElementTree.parse(self.out / "junit.xml").getroot()
        self.assertEqual([(s.get("failures"), s.get("errors")) for s in suites],
                         [("1", "0"), ("1", "0"), ("0", "0"), ("0", "1")])
        self.assertEqual(int(suites[2].get("tests")), len(suites[2].findall("testcase")))

        index = (self.out / "index.html").read_text()
        self.assertEqual(index.count("<script>"), 1)
        links = {urllib.parse.unquote(link) for link in re.findall(r'href="(feedback/.*?)"', index)}
        self.assertEqual(links, set(self.column("feedback").values()))
        self.assertEqual({self.out / link for link in links}, set((self.out / "feedback").iterdir()))

    def test_moodle_worksheet(self):
        write_files(self.submissions, {
            "Ann Lee_11_assignsubmission_file/a.cu": SOLUTION,
            "No File_12_assignsubmission_file/a.pdf": "",
            "Red Team_13_assignsubmission_file/a.cu": unbuildable(), "bo.cu": unbuildable(),
            "Left_99_assignsubmission_file/a.cu": unbuildable()})
        sheet, filled = self.submissions / "worksheet.csv", self.out / "moodle.csv"
        sheet.write_bytes(WORKSHEET.format("", "").encode())
        self.assertEqual(len(self.grade("--worksheet", sheet)), 5)
        self.assertEqual(filled.read_bytes().decode(), WORKSHEET.format("20.00", "0.00"))
        self.assertIn("Left_99 matches no single row", self.output)

        sheet.write_text(TRANSLATED.format("3,00"))
        self.grade("--worksheet", sheet)
        self.assertEqual(filled.read_text(), TRANSLATED.format('"50,00"'))

        for text, cause in (("a,b\n1,2\n".encode(), "not a Moodle grading worksheet"),
                            (WORKSHEET.encode("utf-16"), "UTF-16"),
                            (b'Identifier,Grade\n"Participant 1,\n', ":2: a quote")):
            sheet.write_bytes(text)
            self.run_grade("--worksheet", sheet, status=2)
            self.assertIn(cause, self.output)

        sheet.unlink()
        filled.unlink()
        self.grade()
        self.assertEqual(filled.read_text(), TRANSLATED.format('"50,00"'))

    def test_column_needs_points(self):
        write_files(self.submissions, {"ann.cu": SOLUTION})
        self.run_grade("--column", "MP1 (55)", status=2)
        self.assertIn("--column needs --points", self.output)
        self.assertFalse(self.out.exists())

    def test_teams_whose_ids_are_other_students(self):
        self.use_small_assignment()
        write_files(self.submissions, {"Team 1_12_assignsubmission_file/mp.cu": SOLUTION,
                                       "Team 2_13_assignsubmission_file/mp.cu": unbuildable()})
        write_files(self.folder, {"ws.csv": TEAMS})
        self.grade("--worksheet", self.folder / "ws.csv")
        self.assertEqual([row[4:6] for row in self.rows("moodle.csv")[1:]],
                         [["Team_2", "0.00"]] * 2 + [["Team_1", "100.00"]] * 2)
        self.assertEqual(self.column("late"), {"12": True, "13": False})
        for text in (self.output, (self.out / "index.html").read_text()):
            self.assertIn("changes Cy C (Participant 11) from 70.00 to 0.00", text)


if __name__ == "__main__":
    unittest.main()
