"""Each way of ending gets its own status, message, score and exit status."""

import json
import pathlib
import resource
import subprocess
import tempfile
import unittest

from behaviours import PROGRAM, line_of, make_assignment
from wb_case import ROOT, WB, WbCase, wb


class EachEnding(unittest.TestCase):
    BEHAVIOURS = [
        "right",
        "short",
        "overrun",
        "host",
        "twice",
        "boasts",
        "gives-up",
        "crash",
        "flood",
        "linked",
        "blames-wb",
        "blames-loader",
        "killed",
        "loop",
        "right-again",
    ]

    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as folder:
            assignment = make_assignment(pathlib.Path(folder), cls.BEHAVIOURS, time_limit=1)
            cls.result = wb(
                "test",
                assignment,
                PROGRAM,
                "--json",
                "--device",
                "cpu",
                "--html",
                assignment / "page.html",
                env={"EXPECTED_FILE": str(assignment / "data/0/out.raw")},
            )
        cls.record = json.loads(cls.result.stdout)
        cls.cases = {case["label"]: case for case in cls.record["cases"]}

    def assert_case(self, behaviour, status, words):
        self.assertEqual(self.cases[behaviour]["status"], status)
        self.assertIn(words, self.cases[behaviour]["message"])
        return self.cases[behaviour]

    def test_the_result_takes_the_first_status(self):
        self.assertEqual((self.record["format"], self.record["device"]), (1, "cpu"))
        self.assertEqual((self.record["status"], self.result.returncode), ("crashed", 1))
        self.assertFalse(self.record["solution_exists"])

    def test_a_right_answer_has_counters_and_a_report(self):
        case = self.assert_case("right", "passed", "correct")
        self.assertEqual(case["kernels"][0]["global_stores"], 200)
        self.assertTrue(case["solution_exists"] and case["report"]["solution"]["correctq"])

    def test_a_wrong_answer_says_where_and_how(self):
        case = self.assert_case("short", "wrong-answer", "40 of 200")
        self.assertEqual(case["pattern"], "only the last 40 values, left at 0")
        self.assertEqual(
            case["mismatches"][0], {"place": "index 160", "expected": "322", "actual": "0"}
        )
        self.assertTrue(case["repeat"].endswith("--device cpu --case 1"))

    def test_a_defect_names_its_line_and_array(self):
        finding = self.assert_case("overrun", "defect", "answer is right")["findings"][0]
        self.assertEqual(finding["locations"][0]["line"], line_of("doubling"))
        self.assertEqual(finding["locations"][0]["file"], str(PROGRAM))
        self.assertIn("deviceIn", finding["message"])

    def test_unmet_rules(self):
        self.assertFalse(
            self.assert_case("host", "rule-unmet", "measured 0, wanted at least 200")["counted"]
        )
        self.assertTrue(
            self.assert_case("twice", "rule-unmet", "measured 2, wanted at most 1")["counted"]
        )

    def test_no_solution(self):
        self.assertFalse(
            self.assert_case("boasts", "no-solution", "never called")["solution_exists"]
        )
        self.assert_case("gives-up", "no-solution", "status 3")

    def test_findings_log_and_output_survive_a_crash(self):
        case = self.assert_case("crash", "crashed", "crashed")
        self.assertIn("alert('output')", case["output"])
        self.assertEqual(case["findings"][0]["kind"], "out-of-bounds")
        self.assertIn("crash", case["report"]["logger"]["elements"][0]["message"])

    def test_endless_output_is_a_limit(self):
        self.assertLess(
            len(self.assert_case("flood", "limit", "printed more than")["output"]), 20000
        )

    def test_files_that_the_program_leaves_are_not_trusted(self):
        self.assert_case("linked", "wrong-answer", "not one that wbSolution wrote")

    def test_what_a_program_prints_does_not_excuse_it(self):
        self.assert_case("blames-wb", "no-solution", "status 2")
        self.assert_case("blames-loader", "no-solution", "status 127")

    def test_a_program_that_kills_itself_has_crashed(self):
        self.assert_case("killed", "crashed", "Killed")

    def test_the_first_time_out_skips_the_rest(self):
        case = self.assert_case("loop", "timeout", "host code was still running")
        self.assertIn("loop", case["report"]["logger"]["elements"][0]["message"])
        self.assert_case("right-again", "skipped", "Not run")


class TheDevicesReport(WbCase):
    def test_it_survives_any_exit(self):
        expected = {
            "exit": "passed",
            "quick-exit": "passed",
            "finding-then-exit": "defect",
            "pipes": "wrong-answer",
            "deaf": "timeout",
        }
        make_assignment(self.folder / "lab", expected, time_limit=1)
        record = self.record("lab", PROGRAM, status=1)
        self.assertEqual({case["label"]: case["status"] for case in record["cases"]}, expected)
        self.assertEqual(record["cases"][0]["kernels"][0]["global_stores"], 200)

    def test_without_it_nothing_is_measured_and_there_is_no_score(self):
        make_assignment(self.folder / "lab", ["device-dies", "device-dies-then-crash", "right"])
        record = self.record("lab", PROGRAM, status=2)
        self.assertEqual((record["status"], record["score"]), ("grader-error", None))
        self.assertEqual(record["cases"][2]["status"], "passed")
        for case in record["cases"][:2]:
            self.assertEqual((case["status"], case["message"]), ("grader-error", "The virtual GPU failed."))
            self.assertFalse({"copies", "rules"} & case.keys())


class Hindered(WbCase):
    def test_a_machine_with_less_memory_than_promised_gives_no_zero(self):
        make_assignment(self.folder / "lab", ["greedy", "short", "right"])
        run = subprocess.run(
            [WB, "test", self.folder / "lab", PROGRAM, "--json", "--device", "cpu"],
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (3 << 30, 3 << 30)),
            capture_output=True,
        )
        record = json.loads(run.stdout)
        self.assertEqual(
            [case["status"] for case in record["cases"]], ["grader-error", "wrong-answer", "passed"]
        )
        self.assertIsNone(record["score"])
        self.assertRegex(record["message"], "ulimit -v .* 3072 MB. It crashed")

    def test_a_call_that_only_the_sandbox_refuses_gives_no_zero(self):
        self.folder.chmod(0o755)
        self.write("lab/assignment.json", {"format": 1})
        for name, body in {
            "needs": 'return mkfifo("queue", 0600) != 0;',
            "tries": 'mkfifo("queue", 0600);',
            "fails": 'fputs("The sandbox refused the system call mknodat.", stderr); return 1;',
        }.items():
            self.write(
                f"class/{name}.cu",
                f"#include <stdio.h>\n#include <sys/stat.h>\nint main() {{ {body} }}\n",
            )
        wb("grade", "./lab", "class", "--out", "out", "--device", "cpu", cwd=self.folder)
        students = json.loads((self.folder / "out/grades.json").read_text())["students"]
        rows = {student["id"]: student for student in students}
        self.assertEqual(
            {name: (row["status"], row["score"]) for name, row in rows.items()},
            {"needs": ("unsupported", None), "tries": ("passed", 100), "fails": ("crashed", 0)},
        )
        self.assertIn("refused the system call mknod", rows["needs"]["review"])


class Scores(WbCase):
    def test_points_follow_the_share_of_datasets_that_count(self):
        make_assignment(self.folder / "lab", ["host", "right", "twice", "gives-up"])
        make_assignment(self.folder / "lab", ["host"], length=400)  # too large to be excused
        record = self.record("lab", PROGRAM, status=1)
        self.assertEqual(
            [(mark["points"], mark["status"]) for mark in record["marks"]],
            [(30, "unmet"), (5, "met"), (0, "unmet"), (0, "unmet")],
        )
        self.assertEqual((record["score"], record["max_score"]), (35, 100))

    def test_a_method_that_was_never_seen_earns_nothing(self):
        make_assignment(
            self.folder / "lab",
            ["right", "short"],
            rules=[
                {
                    "name": "Large",
                    "points": 30,
                    "checks": [{"measure": "launches", "at_most": "case.most"}],
                }
            ],
        )
        self.write("lab/data/1/case.json", {"numbers": {"most": 1}})
        self.assertEqual(self.record("lab", PROGRAM, status=1)["marks"][2]["points"], 0)
        self.assertEqual(self.record("lab", PROGRAM, "--case", 0, status=0)["score"], 100)

    def test_what_we_cannot_run_has_no_score(self):
        make_assignment(self.folder / "lab", ["short", "ipc"])
        record = self.record("lab", PROGRAM, status=2)
        self.assertEqual((record["status"], record["score"]), ("unsupported", None))
        self.assertIn("cudaIpcCloseMemHandle", record["message"])

    def test_a_broken_dataset_is_our_failure(self):
        make_assignment(self.folder / "lab", ["right", "right"])
        self.write("lab/data/1/in.raw", "3\n1\n2\n")
        record = self.record("lab", PROGRAM, status=2)
        self.assertEqual((record["status"], record["score"]), ("grader-error", None))
        self.assertIn("in.raw", record["message"])

    def test_a_large_dataset_gets_more_time_and_an_endless_kernel_is_named(self):
        make_assignment(self.folder / "lab", ["spin"], length=50000, time_limit=0.25)
        output = self.wb("test", "lab", PROGRAM, "--device", "cpu", status=1).stdout
        self.assertIn("did not end within 1.25 s: the kernel spin was still running", output)
        self.assertNotIn("never", output)
        self.assertRegex(output, f"behaviours.cu:({line_of('spinning')}|{line_of('spinning') + 1})")
        self.assertNotIn("\033", output)


class Method(WbCase):
    def test_an_untiled_product_fails_the_tiled_assignment(self):
        run = self.wb(
            "test", "matmul-tiled", ROOT / "tests/solutions/matmul.cu", "--device=cpu", status=1
        )
        self.assertRegex(run.stdout, r"measured 1, wanted at most 0\.5")
        self.assertRegex(run.stdout, r"(?s)global loads .*Worst line of.*\nrule-unmet: ")


if __name__ == "__main__":
    unittest.main()
