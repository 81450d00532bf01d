#!/usr/bin/env python3
"""Checks that each planted mistake is reported as its comments say, and that right code is not."""

import argparse
import functools
import re
import sys
import unittest
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "conformance"))
import programs

HERE = Path(__file__).resolve().parent
MARK = re.compile(r'// (error|warning): ([a-z-]+)((?: "[^"]+")*)$')


@dataclass
class Case:
    source: Path
    name: str
    marks: dict  # line number: (severity, kind, quoted words)

    def run(self, prefix=""):
        return programs.run(build(self.source), prefix + self.name)


@functools.cache
def build(source):
    return programs.build_virtual(source, options)


def cases_in(source):
    name, marks = None, {}
    for number, line in enumerate(source.read_text().splitlines(), 1):
        # Cases that need a newer toolkit come last in their file.
        least = re.match(r"#if CUDART_VERSION >= (\d+)", line)
        if least and programs.toolkit_version(options.nvcc) < int(least[1]):
            return
        if mark := MARK.search(line):
            marks[number] = mark.groups()
        else:  # clang-format may have wrapped it, and the line would then go unchecked
            assert not re.search(r'// (error|warning):|^\s*// "', line), f"{source}:{number}: a broken mark"
        if heading := re.match(r"CASE\((\w+)\)", line):
            name = heading[1]
        if name and line == "}":
            yield Case(source, name, marks)
            name, marks = None, {}


def lines_of(finding, source):
    """A race or a barrier has two lines at fault; in other findings, only the first is."""
    places = finding["locations"] if finding["kind"] in ("race", "barrier") else finding["locations"][:1]
    return {place["line"] for place in places if Path(place["file"]).name == source.name}


class Findings(unittest.TestCase):
    def check_silent(self, case, prefix=""):
        run = case.run(prefix)
        self.assertEqual((run.status, run.findings()), (0, []), run.stderr)

    def check_found(self, case):
        run = case.run()
        severity, kind, _ = next(iter(case.marks.values()))
        found = [f for f in run.findings(severity) if f["kind"] == kind and lines_of(f, case.source) >= set(case.marks)]
        self.assertTrue(found, f"no {kind} {severity} at lines {list(case.marks)}:\n{run.stderr}")
        for _, _, quoted in case.marks.values():
            for words in re.findall(r'"([^"]+)"', quoted):
                self.assertIn(words, found[0]["message"] + found[0]["cause"])
        self.assertEqual({f["kind"] for f in run.findings("error")} - {kind}, set(), run.stderr)
        if severity == "warning":
            self.assertEqual(run.findings("error"), [], run.stderr)
            others = [f for f in run.findings() if not lines_of(f, case.source) <= set(case.marks)]
            self.assertEqual(others, [], run.stderr)
        for finding in run.findings():
            self.assertNotRegex(finding["message"], r"0x[0-9a-f]{9}|_Z\w", "an address or a mangled name")
            self.assertTrue(finding["cause"])

    def test_two_arrays_on_one_line_are_two_findings_however_often_they_are_allocated(self):
        found = Case(HERE / "causes.cu", "two_arrays_overrun_on_one_line", {}).run().findings()
        sizes = sorted((re.search(r"\((\d+) bytes", f["message"])[1], f["count"]) for f in found)
        self.assertEqual(sizes, [("120", 6), ("124", 3)])

    def test_a_misaligned_matrix_faults_where_it_does_on_a_card(self):
        run = Case(HERE / "causes.cu", "errors_that_the_host_sees", {}).run()
        self.assertEqual(run.stdout.split(), ["cudaSuccess", "cudaSuccess", "cudaErrorMisalignedAddress"])
        self.assertEqual([f["kind"] for f in run.findings("error")], ["misaligned", "misaligned"])

    def test_errors_come_first_and_the_likeliest_root_cause_leads(self):
        found = Case(HERE / "causes.cu", "root_cause_first", {}).run().findings()
        order = [(f["severity"], f["kind"]) for f in found]
        self.assertEqual(order, [("error", "out-of-bounds"), ("error", "race"), ("warning", "race")])


def add_tests(case):
    def add(suffix, test):
        setattr(Findings, f"test_{case.source.stem}_{case.name}{suffix}", test)

    if case.marks:
        add("", lambda self: self.check_found(case))
        add("_corrected", lambda self: self.check_silent(case, "corrected_"))
    else:
        add("", lambda self: self.check_silent(case))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    programs.add_options(parser)
    parser.set_defaults(arch="90")  # what wb compiles for unless it is told otherwise
    options, rest = parser.parse_known_args()
    for source in HERE.glob("*.cu"):
        for case in cases_in(source):
            add_tests(case)
    unittest.main(argv=[sys.argv[0], *rest])
