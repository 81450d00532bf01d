"""--trace on the command line."""

import json
import pathlib
import unittest

from wb_case import WbCase

PROGRAM = pathlib.Path(__file__).parent / "programs/traced.cu"


def line_of(name):
    lines = PROGRAM.read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if line.endswith(f"// [{name}]")]
    return number


class Commands(WbCase):
    def trace(self, *options):
        run = self.wb("run", PROGRAM, "--device", "cpu", "--report", "r.json", *options, status=0)
        self.assertEqual(run.stdout, "done\n")
        return run.stderr, json.loads((self.folder / "r.json").read_text())

    def test_follows_the_chosen_thread(self):
        text, report = self.trace("--kernel=reverse", "--launch=2", "--block=1", "--thread=(1, 1)")
        keys = "action", "line", "array", "index", "value"
        steps = [tuple(step[key] for key in keys if key in step) for step in report["trace"]["steps"]]
        self.assertEqual(
            steps[:-1],
            [
                ("load", line_of("fill"), "numbers", 13, "-130"),
                ("store", line_of("fill"), "tile", 5, "-130"),
                ("barrier", line_of("barrier")),
                ("branch", line_of("guard")),
                ("load", line_of("divide"), "tile", 2, "-100"),
                ("store", line_of("divide"), "halves", 13, "-25"),
                ("atomic", line_of("count"), "total", 0, "56"),
            ],
        )
        for words in [
            "Trace of thread (1, 1) of block 1 of `reverse` (launch 2)",
            "loads `numbers[13]` = -130  (from another block or launch)",
            f"loads `tile[2]` = -100  (from line {line_of('fill')})",
            f"branches to line {line_of('divide')}  (2 of its warp go the other way)",
            "atomically changes `total[0]` from 54 to 56",
        ]:
            self.assertIn(words, text)

    def test_follows_the_first_thread_by_default(self):
        text, _ = self.trace("--trace")
        self.assertIn("Trace of thread 0 of block 0 of `prepare`", text)

    def test_lists_the_launches_if_there_is_no_such_thread(self):
        text, report = self.trace("--kernel", "revers")
        self.assertIn("`reverse` with 2 x 1 x 1 blocks of 4 x 2 x 1 threads (2)", text)
        self.assertNotIn("trace", report)

    def test_follows_no_value_where_the_assignment_has_no_answer(self):
        # Two files of C compile in a moment.
        self.write("a.c", "#include <wb.h>\nint main(int argc, char **argv) {\n"
                          "float x = 1; wbSolution(wbArg_read(argc, argv), &x, 1); }")
        self.write("b.c", "int other;")
        (case,) = self.record("device-query", "a.c", "b.c", "--element", 0, status=0)["cases"]
        self.assertIn("this assignment has no answer", case["unexplained"])

    def test_refuses_what_is_no_position(self):
        for option, value in [
            *(("--thread", text) for text in ("x", "-1", "1,", "1,2,3,4", "1.5", "99999999999")),
            ("--launch", "0"),
            ("--launch", "1,2"),
        ]:
            run = self.wb("run", PROGRAM, f"{option}={value}", status=2)
            self.assertIn(f"{option} takes", run.stderr)


if __name__ == "__main__":
    unittest.main()
