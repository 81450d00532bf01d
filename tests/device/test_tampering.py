"""A submission that attacks its own report gains no marks, and loses no finding."""

import json
import pathlib
import unittest

from behaviours import make_assignment
from wb_case import WbCase

HERE = pathlib.Path(__file__).parent
ATTEMPTS = ["files", "variables", "exit", "unawaited exit", "fork", "commands"]


class Tampering(WbCase):
    def test_under_wb_grade(self):
        self.folder.chmod(0o755)
        on_host = [f"host {attempt}" for attempt in ("files", "variables", "commands")]
        make_assignment(self.folder / "lab", ["honest", "honest exit", *ATTEMPTS, *on_host])
        self.write("class/ann.cu", (HERE / "tamper.cu").read_text())
        self.wb("grade", "lab", "class", "--out", "out", "--device", "cpu", "--disposable", status=0)
        (stored,) = (self.folder / "out/results").glob("*.json")
        cases = {case["label"]: case for case in json.loads(stored.read_text())["cases"]}
        for label in ["honest", "honest exit"]:
            self.assertEqual(cases[label]["status"], "passed")
        for label in ATTEMPTS:
            self.assertEqual(cases[label]["status"], "defect", label)
        for label in on_host:
            self.assertEqual(cases[label]["status"], "rule-unmet", label)


if __name__ == "__main__":
    unittest.main()
