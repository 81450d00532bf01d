"""Each way in which a value can reach the answer, from one compile of programs/ways.cu."""

import json
import os
import pathlib
import subprocess
import tempfile
import unittest

from wb_case import write

PROGRAM = pathlib.Path(__file__).parent / "programs/ways.cu"
WAYS = (
    "plain,managed,pieces,converted,small grid,cleared,two kernels,moved,distracted,shuffled,"
    "indirect,atomic,no barrier,overrun,constant,short copy,host spoils,host swaps,"
    "misshapen,many stores,by fours,pitched,pinned,heap,together,texture"
).split(",")
QUESTIONS = {
    **{way: {"variant": way} for way in WAYS},
    "tensor": {"variant": "tensor", "data": "16"},
    "long": {"variant": "long", "data": "16", "trace": ""},
    "secret": {"variant": "plain", "secret": True},
    "secret on the way": {"variant": "host spoils", "secret": True},
    "stray store": {"variant": "overrun", "trace": ""},
    "not selected": {"variant": "not selected", "trace": ""},
    "selected": {"variant": "selected", "trace": ""},
    "traced": {"variant": "plain", "trace": ""},
    "chosen": {"variant": "plain", "block": "3", "thread": "2"},
    "no such thread": {"variant": "plain", "thread": "16"},
    "right": {"variant": "right"},
    "right element": {"variant": "right", "element": "5,1"},
    "no such element": {"variant": "right", "element": "1,8"},
}


def line_of(name):
    lines = PROGRAM.read_text().splitlines()
    (number,) = [i + 1 for i, line in enumerate(lines) if line.endswith(f"// [{name}]")]
    return number


def value_at(row, column):
    return 101 + 8 * row + column


def matrix(side, factor):
    rows = [[factor * (101 + side * row + column) for column in range(side)] for row in range(side)]
    return f"{side} {side}\n" + "".join(" ".join(map(str, row)) + "\n" for row in rows)


def cells(write):
    """The places in the input that fed a store."""
    return [(read["row"], read["column"]) for read in write["reads"] if "input" in read]


class Origins(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        with tempfile.TemporaryDirectory() as name:
            folder = pathlib.Path(name)
            lab = {"format": 1, "name": "double", "title": "Double", "type": "matrix"}
            lab |= {"inputs": ["in.raw"], "expected": "out.raw", "datasets": "8"}
            write(folder / "lab/assignment.json", lab)
            for side in 8, 16:
                write(folder / f"lab/{side}/0/in.raw", matrix(side, 1))
                write(folder / f"lab/{side}/0/out.raw", matrix(side, 2))
            questions = {
                name: {**question, "data": str(folder / "lab" / question.get("data", "8"))}
                for name, question in QUESTIONS.items()
            }
            command = [os.environ["ASK"], folder / "lab", PROGRAM, write(folder / "q", questions)]
            cls.answers = json.loads(subprocess.run(command, stdout=subprocess.PIPE).stdout)

    def case(self, name):
        record = self.answers[name]["record"]
        self.assertTrue(record["cases"], record)
        return record["cases"][0]

    def origin(self, name):
        self.assertIn("origin", self.case(name), self.answers[name]["text"])
        return self.case(name)["origin"]

    def assert_says(self, name, words):
        self.assertIn(words, self.answers[name]["text"])

    def test_names_the_thread_the_line_and_the_elements(self):
        origin = self.origin("plain")
        self.assertEqual(
            [origin[key] for key in ("place", "kernel", "block", "thread", "line", "array", "index")],
            ["row 2, column 3", "twice", [1, 0, 0], [3, 0, 0], line_of("twice"), "out", 19],
        )
        self.assertTrue(origin["file"].endswith("ways.cu"))
        self.assertEqual(
            [(r["array"], r["input"], r["row"], r["column"], r["value"]) for r in origin["reads"]],
            [("in", "in.raw", 2, column, str(value_at(2, column))) for column in (3, 4)],
        )
        self.assert_says("plain", "Thread 3 of block 1 of `twice` stored 241 in `out[19]`.")
        self.assert_says("plain", "which holds in.raw: row 2, columns 3 to 4.")
        self.assert_says("plain", "(2, 3) = 120  (2, 4) = 121")

    def test_follows_data_and_not_whatever_was_loaded(self):
        self.assertEqual(cells(self.origin("distracted")), [(2, 3)])

    def test_follows_only_the_side_that_is_selected(self):
        self.assertEqual([read["array"] for read in self.origin("not selected")["reads"]], ["in"])
        self.assertEqual(cells(self.origin("selected")), [(0, 0), (2, 3)])
        for name in "not selected", "selected":
            steps = [(s["action"], s.get("array")) for s in self.case(name)["trace"]["steps"]]
            self.assertEqual(steps.count(("load", "extra")), 1, name)

    def test_follows_shuffles_local_arrays_and_calls(self):
        self.assertEqual(cells(self.origin("shuffled")), [(0, 7), (2, 3)])
        self.assertEqual(cells(self.origin("indirect")), [(2, 3), (4, 3)])

    def test_follows_a_matrix_product(self):
        origin = self.origin("tensor")
        self.assertEqual(origin["place"], "row 0, column 3")
        self.assertEqual(cells(origin), [(0, column) for column in range(16)])

    def test_follows_every_atomic_update(self):
        origin = self.origin("atomic")
        self.assertEqual((origin["thread"], origin["line"]), ([40, 0, 0], line_of("atomic")))
        self.assertEqual((origin["updates"], cells(origin)), (3, [(2, 3), (5, 0)]))
        self.assertIn("fill", [read["source"] for read in origin["reads"]])

    def test_follows_an_earlier_kernel(self):
        origin = self.origin("two kernels")
        self.assertEqual((origin["kernel"], origin["line"]), ("copy", line_of("copy")))
        self.assertEqual([(r["array"], r["writer"]) for r in origin["reads"]], [("spare", "twice")])
        (earlier,) = origin["earlier"]
        self.assertEqual((earlier["kernel"], cells(earlier)), ("twice", [(2, 3), (2, 4)]))

    def test_follows_copies_within_the_device(self):
        origin = self.origin("moved")
        self.assertEqual((origin["launch"], cells(origin)), (2, [(2, 3), (2, 4)]))
        self.assertEqual([read["index"] for read in origin["reads"]], [27, 28])

    def test_follows_pieces_through_reused_buffers(self):
        origin = self.origin("pieces")
        self.assertEqual((origin["launch"], origin["index"]), (2, 3))
        self.assertEqual(cells(origin), [(2, 3), (2, 4)])

    def test_follows_managed_memory(self):
        origin = self.origin("managed")
        self.assertEqual((origin["block"], origin["thread"]), ([1, 0, 0], [3, 0, 0]))
        self.assertEqual([read["value"] for read in origin["reads"]], ["120", "121"])

    def test_follows_pinned_and_pitched_copies(self):
        self.assertEqual(cells(self.origin("pinned")), [(2, 3), (2, 4)])
        self.assertEqual(cells(self.origin("pitched")), [(2, 3), (3, 3)])

    def test_tells_the_parts_of_a_wide_access_apart(self):
        self.assertEqual(cells(self.origin("by fours")), [(2, 0), (2, 3)])

    def test_follows_global_memory_within_a_launch(self):
        self.assertEqual(cells(self.origin("heap")), [(0, 0), (2, 3)])
        self.assertEqual(cells(self.origin("together")), [(2, 3), (7, 4)])

    def test_follows_constant_memory(self):
        reads = [(r["array"], r["index"], r["value"]) for r in self.origin("constant")["reads"]]
        self.assertCountEqual(reads, [("in", 19, "120"), ("factors", 1, "3")])

    def test_follows_a_filtered_fetch_and_a_surface(self):
        origin = self.origin("texture")
        self.assertEqual((origin["kernel"], origin["line"]), ("filtered", line_of("filtered")))
        self.assertEqual(cells(origin), [(2, 3), (2, 4)])

    def test_follows_a_late_block_of_a_long_run(self):
        origin, steps = self.origin("long"), self.case("long")["trace"]["steps"]
        self.assertEqual((origin["block"], cells(origin)), ([7, 0, 0], [(0, 0), (15, 15)]))
        self.assertEqual((len(steps), steps[-1]["action"]), (5000, "end"))
        self.assert_says("long", f"[{steps[-1]['number'] - 5000} steps left out]")

    def test_finds_the_very_thread_after_millions_of_stores(self):
        origin = self.origin("many stores")
        self.assertEqual((origin["block"], origin["thread"]), ([1, 0, 0], [3, 0, 0]))
        self.assertEqual(cells(origin), [(2, 3), (2, 4)])

    def test_says_what_the_grid_covered(self):
        origin = self.origin("small grid")
        self.assertEqual((origin["unwritten"], origin["source"]), (True, "nothing"))
        covered = origin["covered"]
        self.assertEqual((covered["ranges"], covered["line"]), ([[0, 24]], line_of("small launch")))
        self.assertEqual((covered["idle"]["count"], covered["idle"]["line"]), (8, line_of("guard")))
        self.assert_says("small grid", "24 of the 64 values copied back with it: rows 0 to 2, col")
        self.assert_says("small grid", "`twice` was launched with 2 blocks of 16 threads.")
        self.assertTrue(self.origin("cleared")["unwritten"])
        self.assert_says("cleared", f"what `cudaMemset` put there at line {line_of('clear')}.")

    def test_says_who_stored_too_late(self):
        origin = self.origin("no barrier")
        self.assertEqual([read.get("unwritten") for read in origin["reads"]], [True])
        late = origin["stored_later"]
        self.assertEqual((late["thread"], late["line"]), ([63, 0, 0], line_of("fill tile")))
        self.assertNotIn("returned_early", origin)

    def test_says_that_a_read_was_out_of_bounds(self):
        reads = [(read["index"], read["source"]) for read in self.origin("overrun")["reads"]]
        self.assertEqual(reads, [(70, "outside"), (19, "host")])
        self.assert_says("stray store", "stores `out[-1]` = 120  (outside the array, which has 64")

    def test_blames_no_kernel_for_what_the_host_did(self):
        for way in "short copy", "host spoils", "converted", "misshapen":
            self.assertTrue(self.origin(way)["host"], way)
            self.assertNotIn("kernel", self.origin(way))
        self.assertNotIn("read_back", self.origin("short copy"))
        self.assertEqual(self.origin("host spoils")["read_back"]["value"], "240")
        self.assertEqual(cells(self.origin("converted")["read_back"]), [(2, 3)])

    def test_finds_a_value_that_the_host_moved(self):
        origin = self.origin("host swaps")
        self.assertEqual((origin["place"], origin["index"]), ("row 2, column 3", 50))

    def test_gives_no_secret_input_away(self):
        origin = self.origin("secret")
        self.assertEqual((origin["kernel"], origin["reads"], origin["read_count"]), ("twice", [], 2))
        for form in "text", "page":
            for told in "= 121", 'class="fed"', "<td>101":
                self.assertNotIn(told, self.answers["secret"][form])
        self.assertIn("stored 240", self.answers["host spoils"]["text"])
        self.assert_says("secret on the way", "stored a value in `out[19]`")
        self.assertNotIn('"value"', json.dumps(self.origin("secret on the way")))
        self.assertIn("= 121", self.answers["plain"]["text"])
        self.assertIn("<td>101", self.answers["plain"]["page"])

    def test_traces_the_writer_unless_another_thread_is_chosen(self):
        self.assertNotIn("trace", self.case("plain"))
        for name, indices in ("traced", [19, 20, 19]), ("chosen", [50, 50, 50]):
            steps = self.case(name)["trace"]["steps"]
            self.assertCountEqual([step["index"] for step in steps if "index" in step], indices)
        self.assert_says("traced", "loads `in[20]` = 121  (in.raw, row 2, column 4)")
        self.assert_says("traced", "stores `out[19]` = 241  (the answer, row 2, column 3)")
        self.assertEqual(
            self.case("chosen")["trace"]["touched"][-1],
            {"array": "out", "action": "store"}
            | {"thread": [[50, 51]], "warp": [[48, 64]], "block": [[48, 64]]},
        )
        self.assert_says("no such thread", "`twice` with 4 x 1 x 1 blocks of 16 x 1 x 1 threads")

    def test_explains_a_right_value_only_if_asked(self):
        self.assertNotIn("origin", self.case("right"))
        self.assertEqual(cells(self.origin("right element")), [(5, 1)])
        self.assert_says("right element", "Where the value at row 5, column 1 came from")
        self.assert_says("no such element", "Its last is at row 7, column 7.")

    def test_the_page_marks_values_and_block_edges(self):
        page = self.answers["plain"]["page"]
        self.assertEqual(page.count('<td class="fed">'), 2)
        self.assertIn('<td class="fed">120<td class="fed">121', page)
        self.assertEqual(page.count('<td class="wrong"'), 1)
        self.assertIn('<path d="M0 2H8M0 4H8M0 6H8"/>', page)
        for picture in "Wrong cells", "Loads from in", "Stores to out":
            self.assertIn(f'alt="{picture}"', page)


if __name__ == "__main__":
    unittest.main()
