"""An instructor's own assignment, and what `wb verify` says of a faulty one."""

import unittest

from behaviours import PROGRAM, make_assignment
from wb_case import WbCase

ADOPTED = {"format": 1, "inputs": ["in.raw"], "expected": "out.raw", "type": "vector"}


class Authoring(WbCase):
    def generator(self, body):
        self.write("lab/assignment.json", {**ADOPTED, "generator": "generate"})
        self.write("lab/generate", f"#!/bin/sh\nread seed\nmkdir $1/0\ncd $1/0\n{body}\n").chmod(
            0o755
        )

    def test_verify_finds_each_fault(self):
        make_assignment(
            self.folder / "lab",
            ["right"],
            rules=[
                {
                    "name": "Never",
                    "checks": [{"measure": "flops", "at_least": 1, "when": "answer.count > 999"}],
                }
            ],
        )
        self.write("lab/solution.cu", PROGRAM.read_text())
        self.write(
            "lab/mistakes/caught.edit", "expect: wrong-answer\n- = 2 * in[i]; //\n+ = in[i]; //\n"
        )
        self.write(
            "lab/mistakes/missed.edit", "expect: defect\n- = 2 * in[i]; //\n+ = in[i] + in[i]; //\n"
        )
        self.write("lab/mistakes/unmarked.cu", "int main() {}")
        output = self.wb("verify", "lab", "--device", "cpu", status=1).stdout
        for line in [
            'FAILED solution: passes, but "rules[0].checks[0]" applies to no dataset',
            "absent skeleton",
            "ok     caught.edit: wrong-answer on dataset 0",
            "FAILED missed.edit: must get defect, but gets passed",
            "FAILED unmarked.cu: it has no line",
            "lab has 3 faults",
        ]:
            self.assertIn(line, output)

    def test_verify_refuses_data_that_a_lazy_program_passes(self):
        for expected, passing in [("0", "zeros"), ("$seed", "in.raw")]:
            self.generator(f'printf "1\\n$seed" > in.raw; printf "1\\n{expected}" > out.raw')
            self.assertIn(
                f"{passing} would pass on every dataset", self.wb("verify", "lab", status=1).stdout
            )

    def test_verify_refuses_a_generator_that_ignores_the_seed(self):
        self.generator('printf "1\\n$$" > in.raw; printf "1\\n-1" > out.raw')
        self.assertIn(
            "the same seed gave another dataset", self.wb("verify", "lab", status=1).stdout
        )

    def test_a_generator_gets_its_seed_on_stdin_only(self):
        self.generator('echo "$seed" > in.raw; echo "$# $2" > out.raw')
        self.wb("datasets", "lab", "out", "--seed", 2**64 - 1, "--large", status=0)
        self.assertEqual(
            [(self.folder / "out/0" / name).read_text() for name in ("in.raw", "out.raw")],
            [f"{2**64 - 1}\n", "2 large\n"],
        )

    def test_a_faulty_generator_is_named(self):
        for body, words in [
            ("echo no numpy >&2; exit 1", "failed:\nno numpy"),
            ("touch in.raw", "has no out.raw"),
        ]:
            self.generator(body)
            self.assertIn(words, self.wb("verify", "lab", status=2).stderr)

    def test_assignment_json_as_editors_save_it(self):
        text = '{\r\n"format": 1,\r\n"title": "Café"\r\n}\r\n'
        self.write("lab/assignment.json", "\ufeff" + text)
        self.wb("datasets", "lab", "out", status=0)
        for content, words in [
            (text.replace("1,", "1"), "assignment.json:3"),
            (text.encode("utf-16"), "UTF-16"),
            (text.replace("title", "titel"), '"titel"'),
        ]:
            self.write("lab/assignment.json", content)
            self.assertIn(words, self.wb("datasets", "lab", "out", status=2).stderr)

    def test_a_folder_named_like_an_installed_assignment_is_not_passed_over(self):
        self.write("scan/assignment.json", {"format": 1})
        self.assertIn("write ./scan", self.wb("new", "scan", status=2).stderr)


if __name__ == "__main__":
    unittest.main()
