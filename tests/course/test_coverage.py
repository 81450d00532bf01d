"""The programs that `wb verify` runs try every rule from both sides, and handouts state the marks."""

import json
import pathlib
import re
import unittest

TESTS = pathlib.Path(__file__).parent.parent
ASSIGNMENTS = {
    path.parent.name: json.loads(path.read_text()).get("rules", [])
    for path in TESTS.parent.glob("skel/*/assignment.json")
}


class Coverage(unittest.TestCase):
    def test_each_rule_has_two_right_solutions(self):
        for name, rules in ASSIGNMENTS.items():
            with self.subTest(name):
                self.assertTrue(list(TESTS.glob(f"solutions/{name}.*")))
                self.assertTrue(not rules or list(TESTS.glob(f"solutions/{name}/*")))

    def test_each_rule_has_a_lazy_solution_that_breaks_it(self):
        for name, rules in ASSIGNMENTS.items():
            text = "".join(path.read_text() for path in TESTS.glob(f"mistakes/{name}/*"))
            broken = set(re.findall(r"^(?:// )?unmet: (.*)$", text, re.MULTILINE))
            self.assertEqual(broken, {rule["name"] for rule in rules}, name)

    def test_each_mistake_that_must_give_a_wrong_answer_says_where_from(self):
        for path in TESTS.glob("mistakes/*/*"):
            if "toolchain" in json.loads((TESTS.parent / "skel" / path.parent.name / "assignment.json").read_text()):
                continue  # only the virtual GPU knows origins
            bare = r"expect: wrong-answer\n(?!(// )?origin: )"
            self.assertNotRegex(path.read_text(), bare, path)

    def test_a_sound_method_alone_outscores_right_answers_without_it(self):
        for name, rules in ASSIGNMENTS.items():
            method = [rule for rule in rules if not rule.get("required")]
            if method:
                self.assertTrue(all(rule["even_if_wrong"] for rule in method), name)
                self.assertGreater(sum(rule["points"] for rule in method), 50, name)


class Handouts(unittest.TestCase):
    def test_the_table_of_marks_is_that_of_the_assignment(self):
        for name, rules in ASSIGNMENTS.items():
            if not rules:
                continue
            folder = TESTS.parent / "skel" / name
            points = json.loads((folder / "assignment.json").read_text())["points"]
            marks = [("Right answers", points["answers"])]
            if "findings" in points:
                marks.append(("No errors found", points["findings"]))
            marks += [(rule["name"], rule["points"]) for rule in rules]
            section = (folder / "README.md").read_text().split("## Marks")[1]
            rows = re.findall(r"^\| (?:Method: )?(.*?)(?:, such as .*)? \| (\d+) \|$", section, re.MULTILINE)
            self.assertEqual([(what, int(number)) for what, number in rows], marks, name)

    def test_commands_still_work_in_a_copy_under_another_name(self):
        for name in ASSIGNMENTS:
            self.assertNotIn(f"wb test {name}", (TESTS.parent / "skel" / name / "README.md").read_text())


if __name__ == "__main__":
    unittest.main()
