"""Runs programs that link libwb, as a student or a course's script would."""
import json
import os
import random
import signal
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILT = Path(os.environ["WB_TEST_PROGRAMS"])
RIGHT = ["-i", "a.raw,b.raw", "-e", "sum.raw", "-t", "vector"]
WRONG = ["-i", "a.raw,a.raw", "-e", "sum.raw", "-t", "vector"]
MISMATCH = ("The solution did not match the expected results at row 0. Expecting 4 but got 2. "
            "2 of 2 values differ.")


class ProgramTest(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.save({"a.raw": b"2\n1\n2\n", "b.raw": b"2\n3\n4\n", "sum.raw": b"2\n4\n6\n"})

    def save(self, files):
        for name, content in files.items():
            (self.folder / name).parent.mkdir(exist_ok=True)
            (self.folder / name).write_bytes(content)

    def run_program(self, *words, program="lab", status=0, **environment):
        result = subprocess.run([BUILT / program, *words], cwd=self.folder, capture_output=True,
                                env={"LAB": "add", **environment}, encoding="utf-8", timeout=60)
        self.assertEqual(result.returncode, status, result.stderr)
        return result

    def report(self, *words, **options):
        return json.loads(self.run_program(*words, **options).stdout)

    def assert_correct(self, *words, **options):
        self.assertEqual(self.report(*words, **options)["solution"],
                         {"correctq": True, "message": "Solution is correct."})

    def assert_refused(self, words, cause, **options):
        result = self.run_program(*words, status=2, **options)
        self.assertIn(cause, result.stderr)
        self.assertEqual(result.stdout, "")


class CallForms(ProgramTest):
    def test_each_language(self):
        programs = sorted(BUILT.glob("forms_*"))
        self.assertGreaterEqual(len(programs), 3)
        for program in programs:
            with self.subTest(program.name):
                report = self.report(program=program.name)
                first = report["logger"]["elements"][0]
                self.assertEqual((first["level"], first["message"]), ("Debug", "x1.5 1e-07cTrue-3456"))
                timer, = report["timer"]["elements"]
                self.assertEqual((timer["kind"], timer["stopped"]), ("GPU", True))

    def test_the_library_exports_only_its_own_names(self):
        listing = subprocess.check_output(["nm", "-D", "--defined-only", "-j", os.environ["WB_LIBRARY"]], text=True)
        others = [name for name in listing.split() if not name.startswith(("wb", "_"))]
        self.assertEqual(others, ["CSRToJDS"])


class CommandLine(ProgramTest):
    def test_styles(self):
        self.save({"my-lab/a-1.raw": b"2\n1\n2\n", "my-lab/b-2.raw": b"2\n3\n4\n"})
        for line in ["a.raw b.raw sum.raw",
                     "a.raw b.raw -e sum.raw",
                     "-t VECTOR -e sum.raw -i my-lab/a-1.raw,my-lab/b-2.raw",
                     "-expected sum.raw --input=a.raw,b.raw -s 7",
                     "-e sum.raw -i a.raw,b.raw,unused.raw 2 -t matrix"]:
            with self.subTest(line):
                self.assert_correct(*line.split())

    def test_mistakes_are_usage_errors(self):
        os.link(self.folder / "sum.raw", self.folder / "link.raw")
        for line, cause in [("", "input 0 is missing"),
                            ("-i a.raw", "input 1 is missing"),
                            ("a.raw b.raw", "its last file is the expected answer"),
                            ("-i", "-i needs a value"),
                            ("-i -e sum.raw", "-i needs a value"),
                            ("-i a.raw,,b.raw", "empty file name"),
                            ("-i a.raw,c.raw", "c.raw: cannot read it"),
                            ("-i a.raw,b.raw -t vectr", 'unknown type "vectr"'),
                            ("-i a.raw,b.raw -e none.raw", "none.raw: cannot read it"),
                            ("-i a.raw,b.raw --tolerance 1", "must look like relative="),
                            ("-i a.raw,b.raw -o ./b.raw", "would overwrite input 1"),
                            ("-i a.raw,b.raw -e sum.raw -o link.raw", "would overwrite the expected"),
                            ("-i a.raw,b.raw -o none/out.raw", "none/out.raw: cannot write it")]:
            with self.subTest(line):
                self.assert_refused(line.split(), cause)
        self.assertEqual((self.folder / "sum.raw").read_bytes(), b"2\n4\n6\n")

    def test_a_bad_file_names_its_line(self):
        self.save({"b.raw": b"2\n3\nfour\n"})
        self.assert_refused(RIGHT, 'wb: error: b.raw:3: "four" is not a number')
        self.save({"sum.txt": b"3\n4\n6\n"})
        self.assert_refused(["-i", "a.raw,a.raw", "-e", "sum.txt"], "sum.txt:3: the header promises 3")

    def test_help(self):
        self.assertRegex(self.run_program("--help").stdout, r"^Usage: lab -i [^{]*$")

    def test_another_option_is_logged(self):
        report = self.report(*RIGHT, "-tile", "16")
        self.assertEqual(report["logger"]["elements"][0]["message"], "Unexpected program option -tile")
        self.assertTrue(report["solution"]["correctq"])

    def test_tolerance(self):
        self.assert_correct(*WRONG, "--tolerance", "absolute=2")

    def test_the_exit_status_is_the_programs(self):
        self.assert_correct(*RIGHT, LAB="fail", status=3)

    def test_output(self):
        self.assert_correct(*RIGHT, "-o", "out.csv")
        self.assertEqual((self.folder / "out.csv").read_text(), "4\n6\n")
        for image in b"P5\n# wb\n2 1\n255\nab", b"S6\n# wb\n1 1 3\n1\nabc":
            self.save({"in.ppm": image})
            self.assert_correct("-i", "in.ppm", "-e", "in.ppm", "-o", "out.ppm", LAB="image")
            self.assertEqual((self.folder / "out.ppm").read_bytes(), image)
        self.assert_correct("-i", "in.ppm", "-e", "in.ppm", "-o", "out.raw", "-t", "image", LAB="image")


class Output(ProgramTest):
    def test_the_reports_shape(self):
        report = self.report(*WRONG)
        self.assertEqual(list(report), ["timer", "logger", "solution_exists", "solution"])
        self.assertEqual(report["solution"], {"correctq": False, "message": MISMATCH})
        timer, = report["timer"]["elements"]
        self.assertEqual(" ".join(timer), "id stopped kind start_time end_time elapsed_time start_line "
                         "end_line start_function end_function start_file end_file parent_id message")
        self.assertEqual(timer["end_line"] - timer["start_line"], 3)
        self.assertEqual(timer["elapsed_time"], timer["end_time"] - timer["start_time"])
        self.assertLess(timer["end_time"], report["timer"]["end_time"])
        log, = report["logger"]["elements"]
        self.assertEqual(" ".join(log), "level message file function line time")
        self.assertEqual((log["message"], log["function"]), ("The length is 2", "add"))

    def test_with_no_expected_file_there_is_no_verdict(self):
        report = self.report("-i", "a.raw,b.raw")
        self.assertTrue(report["solution_exists"])
        self.assertNotIn("solution", report)

    def test_text(self):
        self.assertRegex(self.run_program(*RIGHT, WB_FORMAT="text").stdout,
                         r"^\[TIME\]\[Generic\]\[Importing\]\[.*lab.c: \d+-\d+\] Elapsed time: [\d.]+ ms\n"
                         r"The length is 2\nSolution is correct\.\n$")
        wrong = self.run_program(*WRONG, WB_FORMAT="text").stdout
        self.assertTrue(wrong.endswith(f"\nSolution is NOT correct\n{MISMATCH}\n"), wrong)
        self.assert_refused(RIGHT, "use json, text or jsonl", WB_FORMAT="xml")

    def test_json_lines(self):
        lines = self.run_program(*RIGHT, "-s", "s1", WB_FORMAT="jsonl").stdout.splitlines()
        timer, log, verdict = events = [json.loads(line) for line in lines]
        self.assertEqual(lines, [json.dumps(event, sort_keys=True) for event in events])
        self.assertEqual((timer["type"], timer["session_id"], timer["data"]["message"]), ("timer", "s1", "Importing"))
        self.assertEqual((log["type"], log["data"]["level"]), ("logger", "Trace"))
        self.assertRegex(log["id"], r"^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$")
        self.assertEqual(verdict, {"data": {"correctq": True, "message": "The solution is correct"}, "type": "solution"})

    def test_any_bytes_give_valid_json(self):
        text = 'a"b\\c\n\t\x01\x7f é 日本 😀' * 40
        damaged = b"\xc0\x80 \xed\xa0\x80 \xf4\x90\x80\x80 \xe2\x82"
        noise = b"x" + bytes(random.Random(1).choices(range(1, 256), k=5000))
        self.save({"0.txt": text.encode(), "1.txt": damaged, "2.txt": noise})
        logs = self.report("-i", "0.txt,1.txt,2.txt", LAB="bytes")["logger"]["elements"]
        self.assertEqual(logs[0]["message"], text + "\0")
        self.assertEqual(logs[1]["message"].replace("\ufffd", "?"), "?? ??? ???? ??\0")
        self.assertEqual(logs[2]["message"].replace("\ufffd", ""), noise.decode(errors="ignore") + "\0")

    def test_a_crash_after_the_answer_keeps_the_verdict(self):
        self.assert_correct(*RIGHT, LAB="crash", status=-signal.SIGABRT)
        self.assert_correct(*RIGHT, LAB="overrun", status=-signal.SIGABRT)

    def test_the_grader_gets_the_answer_and_a_quiet_program(self):
        result = self.run_program(LAB="overrun", status=-signal.SIGABRT, WB_ANSWER="answer", WB_JOURNAL="journal")
        self.assertEqual(result.stdout, "")
        answer = (self.folder / "answer").read_bytes()
        self.assertIn(b"{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", answer)
        self.assertEqual(answer[128:], struct.pack("<2f", 4, 6))
        self.assert_refused(RIGHT, "cannot save the answer", WB_ANSWER="none/answer")

    def test_the_grader_gets_what_was_printed_before_a_crash(self):
        result = self.run_program(LAB="print", status=-signal.SIGABRT, WB_JOURNAL="journal")
        self.assertEqual(result.stdout, "got here\n")


class Timers(ProgramTest):
    def test_nesting_and_matching(self):
        timers = self.report(LAB="nest")["timer"]["elements"]
        self.assertEqual([(t["id"], t["message"], t["parent_id"], t["stopped"]) for t in timers],
                         [(0, "outer", -1, True), (1, "same", 0, False), (2, "same", 1, True),
                          (3, "any", 1, True), (4, "last", 1, False)])

    def test_threads(self):
        report = self.report(LAB="threads")
        self.assertEqual(sorted(log["message"] for log in report["logger"]["elements"]),
                         sorted(f"{name} {i}" for name in "abcd" for i in range(500)))
        timers = report["timer"]["elements"]
        self.assertTrue(all(timer["stopped"] for timer in timers))
        parents = [timers[t["parent_id"]]["message"] for t in timers if t["message"] == "step"]
        self.assertEqual(sorted(parents), sorted("abcd" * 500))

    def test_device_timers_wait_for_the_driver(self):
        timers = self.report("-i", BUILT / "libcuda.so.1", LAB="device")["timer"]["elements"]
        self.assertEqual(timers[2]["message"], "waiting")
        self.assertGreaterEqual(timers[2]["elapsed_time"], 100e6)
        self.assertGreaterEqual(timers[2]["start_time"] - timers[1]["end_time"], 100e6)


if __name__ == "__main__":
    unittest.main()
