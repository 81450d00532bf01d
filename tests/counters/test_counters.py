#!/usr/bin/env python3
"""Compares the counters of kernels.cu with values worked out from the kernels' source."""

import argparse
import sys
import unittest
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "conformance"))
import programs

SOURCE = Path(__file__).resolve().with_name("kernels.cu")
N, TILE = 64, 16
SIDE, WIDTH = 128, 32
LENGTH, THREADS = 4096, 256


def global_accesses(kind, count, sectors_each, ideal_each):
    """Full warps that load or store `count` floats, with so many sectors for each request."""
    requests = count // 32
    return {
        f"global_{kind}s": count,
        f"global_{kind}_bytes": 4 * count,
        f"global_{kind}_requests": requests,
        f"global_{kind}_sectors": requests * sectors_each,
        f"global_{kind}_sectors_ideal": requests * ideal_each,
    }


class Counters(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        run = programs.run(programs.build_virtual(SOURCE, options))
        assert (run.status, run.findings()) == (0, []), run.stderr
        cls.report = run.report
        cls.kernels = {kernel["name"]: kernel for kernel in run.report["kernels"]}

    def expect(self, name, **counts):
        self.assertEqual({key: self.kernels[name][key] for key in counts}, counts)

    def test_naive_matmul(self):
        # A warp is two rows of 16: it reads 2 floats in 2 sectors of a, and 16 floats in 2 of b.
        loads = global_accesses("load", 2 * N**3, sectors_each=2, ideal_each=(1 + 2) / 2)
        stores = global_accesses("store", N**2, 4, 4)
        self.expect("naive_matmul", **loads, **stores, threads=N**2, flops=2 * N**3)
        self.expect("naive_matmul", shared_requests=0, barriers=0, divergent_branches=0)

    def test_tensor_products(self):
        work = {"flops": 2 * 16**3, "tensor_operations": 2 * 16**3 + 2 * 8 * 8 * 16}
        sums = {"global_load_bytes": 1024, "global_load_sectors": 32, "global_store_sectors": 32}
        # Each fragment is four squares of 8 rows. Rows 128 bytes apart are all in the same banks.
        self.expect("tensor_products<64>", **work, **sums, bank_conflicts=2 * 4 * 7)
        self.expect("tensor_products<72>", **work, **sums, bank_conflicts=0)
        self.expect("naive_matmul", tensor_operations=0)

    def test_texture_fetches_are_never_uncoalesced(self):
        self.expect("fetch_column", texture_fetches=20, global_loads=20, global_load_bytes=80)
        self.expect("fetch_column", global_load_sectors=3, global_load_sectors_ideal=3)
        self.expect("naive_matmul", texture_fetches=0)

    def test_tiled_matmul(self):
        loaded = 2 * N**3 // TILE
        self.expect("tiled_matmul", **global_accesses("load", loaded, 4, 4), **global_accesses("store", N**2, 4, 4))
        self.expect("tiled_matmul", shared_stores=loaded, shared_loads=2 * N**3, bank_conflicts=0)
        self.expect("tiled_matmul", shared_requests=(loaded + 2 * N**3) // 32, flops=2 * N**3)
        self.expect("tiled_matmul", barriers=2 * (N // TILE) ** 3, divergent_branches=0)

    def expect_transpose(self, name, sectors_per_store, **counts):
        loads = global_accesses("load", SIDE**2, 4, 4)
        stores = global_accesses("store", SIDE**2, sectors_per_store, 4)
        self.expect(name, **loads, **stores, flops=0, **counts)

    def expect_transpose_by_tile(self, name, conflicts_per_column):
        self.expect_transpose(name, 4, shared_loads=SIDE**2, shared_stores=SIDE**2, barriers=(SIDE // WIDTH) ** 2)
        self.expect(name, shared_requests=2 * SIDE**2 // 32, bank_conflicts=conflicts_per_column * SIDE**2 // 32)

    def test_naive_transpose_stores_a_sector_for_each_thread(self):
        self.expect_transpose("naive_transpose", 32, shared_requests=0, barriers=0)

    def test_tiled_transpose_reads_columns_from_one_bank(self):
        self.expect_transpose_by_tile("tiled_transpose", 31)

    def test_padded_transpose_has_no_conflicts(self):
        self.expect_transpose_by_tile("padded_transpose", 0)

    def expect_reduction(self, name, conflicts_per_block):
        blocks, additions = LENGTH // THREADS, THREADS - 1
        # The steps keep 128, 64, ... 1 threads. The last five split a warp, as does the final store.
        warp_steps = 4 + 2 + 6 * 1
        self.expect(name, **global_accesses("load", LENGTH, 4, 4), global_stores=blocks, global_store_sectors=blocks)
        self.expect(name, shared_loads=blocks * (2 * additions + 1), shared_stores=blocks * (THREADS + additions))
        self.expect(name, shared_requests=blocks * (THREADS // 32 + 3 * warp_steps + 1))
        self.expect(name, bank_conflicts=blocks * conflicts_per_block, flops=blocks * additions)
        self.expect(name, barriers=blocks * (1 + 8), divergent_branches=blocks * (5 + 1))

    def test_strided_reduction(self):
        # In each step: the warps at work, and the words that one of them finds in one bank.
        steps = [(4, 2), (2, 4), (1, 8), (1, 8), (1, 8), (1, 4), (1, 2), (1, 1)]
        self.expect_reduction("strided_reduction", sum(3 * warps * (words - 1) for warps, words in steps))

    def test_sequential_reduction(self):
        self.expect_reduction("sequential_reduction", 0)

    def test_element_sizes_and_strides(self):
        # Sectors loaded, the fewest possible, and the conflicts of one shared store and one load.
        for name, sectors, ideal, conflicts in [
            ("adjacent_bytes", 1, 1, 0),
            ("one_float", 1, 1, 0),
            ("shifted_floats", 5, 4, 0),
            ("every_third_float", 12, 4, 0),
            ("adjacent_doubles", 8, 8, 0),
            ("every_other_double", 16, 8, 2 * 2),
            ("adjacent_float4s", 16, 16, 0),
            ("every_other_float4", 32, 16, 2 * 4),
        ]:
            with self.subTest(name):
                self.expect(name, global_loads=32, global_load_sectors=sectors, global_load_sectors_ideal=ideal)
                self.expect(name, bank_conflicts=conflicts)

    def test_atomics_constants_and_launches(self):
        threads = 3 * 64 + 32
        self.expect("weighted_histogram", shared_atomics=threads, global_atomics=4 * 4, constant_reads=threads)
        self.expect("weighted_histogram", launches=2, threads=threads, streams=2)
        shapes = [(shape["grid"], shape["block"]) for shape in self.kernels["weighted_histogram"]["shapes"]]
        self.assertEqual(shapes, [([3, 1, 1], [64, 1, 1]), ([1, 1, 1], [32, 1, 1])])

    def test_copies(self):
        copied = {"host_to_device_bytes": 4 * SIDE**2, "device_to_host_bytes": 16, "device_to_device_bytes": 100}
        self.assertEqual(self.report["copies"], copied)

    def test_lines_add_up_to_their_kernel(self):
        for kernel in self.kernels.values():
            for key in ("global_loads", "global_store_sectors", "shared_requests", "bank_conflicts", "flops"):
                self.assertEqual(sum(line.get(key, 0) for line in kernel["lines"]), kernel[key], key)

    def test_conflicts_are_charged_to_the_line_that_has_them(self):
        text = SOURCE.read_text().splitlines()
        lines = [line for line in self.kernels["tiled_transpose"]["lines"] if line.get("bank_conflicts")]
        self.assertEqual([text[line["line"] - 1].endswith("// reads a column") for line in lines], [True])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    programs.add_options(parser)
    options, rest = parser.parse_known_args()
    unittest.main(argv=[sys.argv[0], *rest])
