"""What the datasets must hold for every seed, if they are to catch mistakes."""

import collections
import json
import os
import pathlib
import subprocess
import tempfile
import unittest

ASSIGNMENTS = pathlib.Path(os.environ["WB"]).parent / "share/wb/assignments"
SEEDS = [0, 1, 2, 3, 12345, 2**64 - 1]


def numbers(path):
    return [float(word) for word in path.read_text().split("\n", 1)[1].split()]


def values(path):
    if path.suffix in (".raw", ".dat"):
        return numbers(path)
    return path.read_bytes().split(b"\n", 4)[4]  # after the magic, comment, size and maximum


def answer(dataset):
    return values(next(dataset.glob("output.*")))


def description(dataset):
    return json.loads((dataset / "case.json").read_text())


class Generators(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        cls.runs = collections.defaultdict(list)  # name -> each seed's list of datasets
        for generator in ASSIGNMENTS.glob("*/generate"):
            for seed in SEEDS:
                folder = pathlib.Path(scratch.name, f"{generator.parent.name}-{seed}")
                folder.mkdir()
                subprocess.run([generator, folder], input=f"{seed}\n", text=True, check=True)
                datasets = sorted(folder.iterdir(), key=lambda path: int(path.name))
                cls.runs[generator.parent.name].append(datasets)

    def each_seed(self, name):
        self.assertEqual(len(self.runs[name]), len(SEEDS))
        return self.runs[name]

    def test_every_assignment_but_the_device_query_has_a_generator(self):
        names = {folder.name for folder in ASSIGNMENTS.iterdir()}
        self.assertEqual(names - set(self.runs), {"device-query"})

    def test_seeds_change_the_answers_but_not_the_sizes(self):
        for name, runs in self.runs.items():
            with self.subTest(name):
                labels = {tuple(description(d)["label"] for d in datasets) for datasets in runs}
                self.assertEqual(len(labels), 1)
                answers = {tuple(answer(datasets[-1])) for datasets in runs}
                self.assertEqual(len(answers), len(SEEDS))

    def test_no_answer_is_all_zeros(self):
        for runs in self.runs.values():
            for dataset in sum(runs, []):
                self.assertTrue(any(answer(dataset)), dataset)

    def test_running_sums_are_exact_in_float(self):
        for datasets in self.each_seed("scan") + self.each_seed("reduction"):
            for dataset in datasets:
                terms = numbers(next(dataset.glob("input*")))
                self.assertTrue(all(term != 0 and (4 * term).is_integer() for term in terms))
                self.assertLess(sum(map(abs, terms)), 2**22)
                self.assertEqual(answer(dataset)[-1], sum(terms))

    def test_the_longest_lists_are_those_that_the_handouts_promise(self):
        for name in ["scan", "reduction"]:
            length = len(numbers(next(self.each_seed(name)[0][-1].glob("input*"))))
            self.assertIn(f"from 1 to {length:,} elements", (ASSIGNMENTS / name / "README.md").read_text())

    def test_histogram_has_counts_below_the_cap_and_beyond_a_byte(self):
        for datasets in self.each_seed("histogram"):
            counts = collections.Counter(numbers(datasets[-1] / "input.raw"))
            self.assertGreater(max(counts.values()), 255)
            self.assertEqual(answer(datasets[-1]), [min(counts[v], 127) for v in range(4096)])
            self.assertLess(min(answer(datasets[-1])), 127)

    def test_thrust_histogram_is_the_same_with_or_without_a_cap(self):
        for dataset in sum(self.each_seed("thrust-histogram"), []):
            self.assertLessEqual(max(answer(dataset)), 127)

    def test_sparse_matrix_has_empty_rows(self):
        for datasets in self.each_seed("spmv-jds"):
            starts = numbers(datasets[-1] / "row.raw")
            self.assertLess(len(set(starts)), len(starts))

    def test_search_overflows_the_courses_block_queue(self):
        for datasets in self.each_seed("bfs-queue"):
            found = sum(answer(datasets[-1])) - sum(numbers(datasets[-1] / "input3.raw"))
            self.assertEqual(description(datasets[-1])["numbers"]["found"], found)
            self.assertGreater(found, 2048)

    def test_stencil_is_clamped_at_the_top_but_mostly_not(self):
        for datasets in self.each_seed("stencil"):
            levels = answer(datasets[-1])
            self.assertGreater(levels.count(255), 0)
            self.assertGreater(sum(0 < level < 255 for level in levels), len(levels) / 4)


if __name__ == "__main__":
    unittest.main()
