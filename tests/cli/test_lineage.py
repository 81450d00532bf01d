"""Which launches the rules see, and when unwritten memory is an error."""

import pathlib
import unittest

from wb_case import WbCase

PROGRAM = pathlib.Path(__file__).parent / "programs/lineage.cu"
PLAIN, REPEATED, ON_HOST, WRONG, JUNK_USED, JUNK_UNUSED, ATOMIC_UNUSED, COUNTED = range(1, 9)
SLOW_HOST, IN_GRAPH = 9, 10

STORES = [{"measure": "global_stores", "at_least": "answer.count"}]
RULES = [
    {"name": "Required", "required": True, "checks": STORES},
    {"name": "Ordinary", "points": 8, "checks": STORES},
    {"name": "Despite a slip", "points": 20, "even_if_wrong": True, "checks": STORES},
    {"name": "Every launch", "checks": [{"measure": "launches", "at_least": 1, "all_launches": True}]},
]


class Lineage(WbCase):
    def judge(self, datasets, *options, rules=RULES, status=1):
        files = {"inputs": ["in.raw"], "expected": "out.raw", "type": "vector", "datasets": "data"}
        self.write("lab/assignment.json", {"format": 1, **files, "rules": rules})
        for number, (way, length) in enumerate(datasets):
            values = [way] + [1] * (length - 1)
            for name, factor in [("in.raw", 1), ("out.raw", 2)]:
                lines = [length] + [factor * value for value in values]
                self.write(f"lab/data/{number}/{name}", "\n".join(map(str, lines)))
        return self.record("lab", PROGRAM, *options, status=status)

    def test_each_way_to_the_answer(self):
        ways = [REPEATED, WRONG, JUNK_USED, JUNK_UNUSED, ATOMIC_UNUSED, COUNTED, IN_GRAPH]
        record = self.judge([(way, 128) for way in ways])
        case = dict(zip(ways, record["cases"]))

        self.assertEqual(case[REPEATED]["kernels"][0]["launches"], 3)
        self.assertEqual(case[REPEATED]["answer_kernels"][0]["launches"], 1)
        self.assertIn("measured 3", case[REPEATED]["rules"][3]["message"])

        [in_all], [in_answer] = case[IN_GRAPH]["kernels"], case[IN_GRAPH]["answer_kernels"]
        self.assertEqual((in_all["launches"], in_all["streams"], in_all["global_stores"]), (7, 3, 7 * 128))
        self.assertEqual((case[IN_GRAPH]["status"], in_answer["launches"]), ("passed", 1))

        outcomes = [rule["status"] for rule in case[WRONG]["rules"]]
        self.assertEqual(outcomes, ["unjudged", "unjudged", "met", "unjudged"])
        points = {mark["name"]: mark["points"] for mark in record["marks"]}
        self.assertEqual((points["Ordinary"], points["Despite a slip"]), (6.86, 20))

        for way, status, severity, words in [
            (JUNK_USED, "defect", "error", "the answer changes"),
            (JUNK_UNUSED, "passed", "warning", "the answer stays the same"),
            (ATOMIC_UNUSED, "passed", "warning", "the answer stays the same"),
        ]:
            [finding] = case[way]["findings"]
            self.assertEqual((case[way]["status"], finding["severity"]), (status, severity))
            self.assertIn(words, finding["cause"])
            self.assertNotIn("harmless", finding["cause"])

        counts = {
            "library_launches": 0,
            "shared_load_bytes": 4 * 128,
            "shared_store_bytes": 4 * 128,
            "broadcast_load_bytes": 4 * 128,
            "reloads": 128,
            "collectives": 128,
            "working_threads": 128,
            "busiest_thread_load_bytes": 8,
            "longest_chain": 6,
            "block_chains": 5 + 6,
            "overlap_bytes": 0,
        }
        kernel = case[COUNTED]["answer_kernels"][1]
        self.assertEqual({key: kernel[key] for key in counts}, counts)

    def test_a_small_answer_from_the_host_is_excused_even_when_run_alone(self):
        record = self.judge([(ON_HOST, 2), (PLAIN, 128)], "--case", 0, status=0)
        self.assertEqual(record["score"], record["max_score"])

    def test_but_not_if_the_host_makes_the_largest_too(self):
        check = {"measure": "global_stores", "at_least": 1, "when": "answer.count > 100"}
        rules = [{"name": "Required", "required": True, "checks": [check]}]
        record = self.judge([(ON_HOST, 2), (SLOW_HOST, 128)], rules=rules)
        self.assertEqual(record["score"], 0)
        self.assertIn("neither this answer nor that of dataset 1", record["cases"][0]["message"])
        self.assertIn("does not depend on what any kernel wrote", record["cases"][1]["message"])

    def test_an_assignment_without_rules_asks_for_no_kernel(self):
        self.assertEqual(self.judge([(ON_HOST, 128)], rules=[], status=0)["score"], 100)


if __name__ == "__main__":
    unittest.main()
