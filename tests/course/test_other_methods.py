"""The rules accept sound solutions that are not the reference: the extremes of tile size."""

import json
import os
import pathlib
import re
import subprocess
import tempfile
import unittest

SOLUTIONS = pathlib.Path(__file__).parent.parent / "solutions"


class OtherMethods(unittest.TestCase):
    def assert_full_marks(self, name, **macros):
        source = (SOLUTIONS / f"{name}.cu").read_text()
        for macro, value in macros.items():
            source, found = re.subn(rf"#define {macro} \d+", f"#define {macro} {value}", source)
            self.assertEqual(found, 1, macro)
        with tempfile.NamedTemporaryFile("w", suffix=".cu") as file:
            file.write(source)
            file.flush()
            command = [os.environ["WB"], "test", name, file.name, "--device", "cpu", "--json"]
            output = subprocess.run(command, stdout=subprocess.PIPE, text=True).stdout
        result = json.loads(output)
        self.assertEqual((result["status"], result["score"]), ("passed", 100), result.get("rules"))

    def test_product_with_the_smallest_tile(self):
        self.assert_full_marks("matmul-tiled", TILE=2)

    def test_transpose_with_two_tile_rows_in_a_warp(self):
        self.assert_full_marks("transpose", TILE=16, BLOCK_ROWS=16)

    def test_transpose_with_tiles_that_straddle_sectors(self):
        self.assert_full_marks("transpose", TILE=20, BLOCK_ROWS=20)

    def test_volume_with_the_smallest_tile(self):
        self.assert_full_marks("convolution-3d", TILE=2)

    def test_text_with_as_many_bins_as_characters_in_a_block(self):
        self.assert_full_marks("text-histogram", BLOCK_SIZE=128, CHARACTERS_PER_THREAD=1)

    def test_scan_with_three_levels_of_sections(self):
        self.assert_full_marks("scan", BLOCK_SIZE=32)


if __name__ == "__main__":
    unittest.main()
