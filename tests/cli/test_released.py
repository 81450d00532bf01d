"""What users stored with wb 0.1.0 still opens, and its JSON keeps every key."""

import json
import pathlib
import unittest

from wb_case import ROOT, WbCase, wb

RELEASED = pathlib.Path(__file__).parent / "released"


def keys_and_types(value, path=""):
    if isinstance(value, dict):
        return set().union(*(keys_and_types(item, f"{path}.{key}") for key, item in value.items()))
    if isinstance(value, list):
        return {(path, "list")}.union(*(keys_and_types(item, f"{path}[]") for item in value))
    return {(path, "number" if type(value) in (int, float) else type(value).__name__)}


def verdicts(record):
    keys = ["name", "label", "status", "counted", "rules", "pattern", "mismatches", "repeat"]
    return {**record, "cases": [{key: case.get(key) for key in keys} for case in record["cases"]]}


class Released(WbCase):
    def test_a_program_gets_the_record_that_it_got(self):
        released = json.loads((RELEASED / "record.json").read_text())
        run = wb("test", "lab", "lab/late.cu", "--json", "--device", "cpu", cwd=RELEASED)
        record = json.loads(run.stdout)
        self.assertEqual(keys_and_types(released) - keys_and_types(record), set())
        wanted, got = verdicts(released), verdicts(record)
        self.assertEqual({key: got[key] for key in wanted}, wanted)

    def test_a_run_gets_the_report_that_it_got(self):
        self.write(
            "fill.cu",
            "__global__ void fill(int *cells) { cells[threadIdx.x] = 1; }\n"
            "int main() { int *cells; cudaMalloc(&cells, 128); fill<<<1, 33>>>(cells); }\n",
        )
        self.wb("run", "fill.cu", "--device", "cpu", "--report", "report.json", status=1)
        released, report = (
            json.loads((folder / "report.json").read_text()) for folder in (RELEASED, self.folder)
        )
        self.assertEqual(keys_and_types(released) - keys_and_types(report), set())

    def test_the_assignments_parts_are_found(self):
        checked = self.wb("verify", RELEASED / "lab", "--device", "cpu", status=0).stdout
        for part in "solution", "skeleton", "datasets", "minus.edit":
            self.assertRegex(checked, f"ok +{part}")
        self.wb("new", RELEASED / "lab", status=0)
        self.assertEqual(
            {path.name for path in (self.folder / "sums").iterdir()}, {"sums.cu", "task.txt", ".wb.json", ".clangd", ".vscode"}
        )

    def test_a_generator_is_run_as_it_was(self):
        self.wb("datasets", RELEASED / "generated", "data", "--seed", 7, "--large", status=0)
        self.assertEqual((self.folder / "data/0/seed.txt").read_text(), "7\n")
        self.assertEqual(json.loads((self.folder / "data/0/case.json").read_text())["label"], "large")

    def test_datasets_of_pictures_open(self):
        solution = ROOT / "tests/solutions/blur.cu"
        record = self.record("blur", solution, "--data", RELEASED / "blur", status=0)
        label = json.loads((RELEASED / "blur/1/case.json").read_text())["label"]
        self.assertEqual([(case["name"], case["label"]) for case in record["cases"]], [("1", label)])


if __name__ == "__main__":
    unittest.main()
