"""answers.md, from `wb new` to the overview, and the overview's columns for rules."""

import html
import json
import re
import subprocess
import unittest

from classroom import SOLUTION, WB, Classroom, unbuildable, write_files, write_zip

RULES = [{"name": name, "points": 5, "hint": "Launch more.",
          "checks": [{"what": "launches", "measure": "launches", "at_least": least}]}
         for name, least in (("One launch", "1"), ("Two launches", "2"))]
HANDOUT = """# Lab

1. A step, and no question.

## Questions

1. How many
   threads?
1. Why `a < b`?

   ```
   # Question 1
   ```

Hand them in.

## Later

1. No question either.
"""


class Answers(Classroom):
    def new(self, folder):
        subprocess.run([WB, "new", self.assignment, folder], check=True, capture_output=True)
        return folder / "answers.md"

    def sections(self):
        """For each question, and then for what is under none: {id: answer}."""
        index = (self.out / "index.html").read_text()
        return [{id: html.unescape(text) for id, text in
                 re.findall(r"(?s)<tr><td>[^<]*</td><td>([^<]*)</td><td>([^<]*)</td></tr>", part)}
                for part in re.findall(r"(?s)<details>.*?</details>", index)]

    def test_from_the_form_to_the_overview(self):
        self.use_small_assignment()
        description = json.loads((self.assignment / "assignment.json").read_text())
        write_files(self.assignment, {"skeleton.cu": "int main() {}\n",
                                      "assignment.json": json.dumps({**description, "rules": RULES})})
        self.assertFalse(self.new(self.folder / "no-questions").exists())
        write_files(self.assignment, {"README.md": HANDOUT})
        path = self.new(self.folder / "work")
        form = path.read_text()
        self.assertEqual(re.findall(r"(?m)^## .*", form), ["## Question 1", "## Question 2"])
        self.assertIn("> How many\n> threads?\n", form)
        path.write_text("mine")
        self.assertEqual(self.new(self.folder / "work").read_text(), "mine")

        def filled(first, second=""):
            return form.replace("\n## Question 2", first + "\n## Question 2") + second

        code = "```\n# 1 is a comment\n```\n<script>x</script>"
        write_files(self.submissions, {
            **{name: unbuildable() for name in (
                "bo/mp1/a.cu", "doe_7_100_a.cu", "Jo Li_8_assignsubmission_file/a.cu",
                "ed/a.cu", "flo/a.cu", "gus/a.cu", "hal/a.cu", "ida/a.cu", "jo/a.cu")},
            "ann.cu": SOLUTION,
            "ann_answers.md": "\ufeff" + filled("Größe\nzwei", code).replace("\n", "\r\n"),
            "bo/mp1/answers.md": filled("near").replace(" ", "\xa0").replace("\n", "  \n"),
            "bo/mp2/answers.md": filled("another lab's"),
            "doe_7_101_answers.md": filled("the older upload"),
            "doe_7_102_answers-1.md": filled("newer"),
            "Jo Li_8_assignsubmission_file/Answers (1).md.txt": "1. one\n2) two\n1. inner\n",
            "ed/answers.md": "No numbers here.", "flo/answers.md": filled("x").encode("utf-16"),
            "gus/answers.md": form, "hal/answers.md": "x" * 300_000,
            "ida/answers.txt": "Q1: a\nQuestion 2 was harder\n2. b\n**Question 2**\nc",
            "jo/answers.md": filled("### 2. Stores", "### 1. Loads")})
        write_zip(self.submissions / "cy.zip",
                  {"a.cu": unbuildable(), "answers.md": filled("", "> quoted")})
        self.assertEqual(len(self.grade()), 11)
        self.assertEqual(self.sections(), [
            {"ann": "Größe\nzwei", "bo": "near", "7": "newer", "8": "one",
             "ida": "a\nQuestion 2 was harder\n2. b", "jo": "### 2. Stores"},
            {"ann": code, "cy": "> quoted", "8": "two\n1. inner", "ida": "c", "jo": "### 1. Loads"},
            {"ed": "No numbers here."}])
        index = (self.out / "index.html").read_text()
        self.assertIn("flo: answers.md is not UTF-8 text", index)
        self.assertIn("hal: answers.md is past the limit", index)

        write_files(self.submissions, {"gus/answers.md": filled("at last")})
        self.grade()
        self.assertIn("grading 0 of 11", self.output)
        self.assertEqual(self.sections()[0]["gus"], "at last")
        self.check_the_column_for_each_rule()

    def check_the_column_for_each_rule(self):
        table = re.search(r'(?s)<table id="class">.*?</table>', (self.out / "index.html").read_text())
        heads, ann, bo = [[re.sub("<.*?>", "", cell) for cell in re.findall(r"<t[dh]\b.*?</t[dh]>", row)]
                          for row in re.findall(r"(?s)<tr>.*?</tr>", table[0])[:3]]
        self.assertEqual([(ann[i], bo[i]) for i in map(heads.index, ("One launch", "Two launches"))],
                         [("met", "&ndash;"), ("unmet", "&ndash;")])


if __name__ == "__main__":
    unittest.main()
