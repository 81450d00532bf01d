"""Natural mistakes in the course's assignments, as `wb test` explains them."""

import pathlib
import re
import unittest

from wb_case import WbCase

PROGRAMS = pathlib.Path(__file__).parent / "programs"


class Mistakes(WbCase):
    def output(self, assignment, name, *options):
        source = PROGRAMS / f"{name}.cu"
        return self.wb("test", assignment, source, "--device", "cpu", *options, status=1).stdout

    def convolution(self, right, mistaken, *options):
        text = (PROGRAMS / "convolution.cu").read_text()
        self.assertIn(right, text)
        source = self.write("convolution.cu", text.replace(right, mistaken))
        return self.wb("test", "convolution", source, "--device", "cpu", *options, status=1).stdout

    def test_a_shift_is_shown_on_a_picture_that_shows_it(self):
        text = self.convolution(" - RADIUS", "", "--html", "page.html")
        self.assertIn("Pattern: the right values, shifted by 2 pixels up and 2 pixels to the", text)
        self.assertIn("input0.ppm: rows 0 to 4, columns 0 to 4, channel 0.", text)
        self.assertNotIn("tiles", text)
        (opened,) = re.findall("<details open .*", (self.folder / "page.html").read_text())
        self.assertIn("shifted by 2 pixels", opened)

    def test_a_lost_halo_is_at_the_edges_of_tiles(self):
        inside = "y >= RADIUS && y < TILE + RADIUS && x >= RADIUS && x < TILE + RADIUS"
        text = self.convolution("r >= 0", inside)
        self.assertIn("Pattern: only at the edges of 16 x 16 tiles", text)
        self.assertRegex(text, r"elements of shared `tile`, stored at line \d+ from no input")

    def test_threads_that_return_early_are_named(self):
        guard = "if (blockIdx.y * TILE + ty >= height || blockIdx.x * TILE + tx >= width)\nreturn;"
        text = self.convolution("c = blockIdx.z;", f"c = blockIdx.z;\n{guard}")
        self.assertRegex(text, "shared `tile`, which nobody wrote: .* reached the answer")
        self.assertRegex(text, r"\d+ threads of the block returned early.*\n.*\.cu:\d+ \| if \(")
        self.assertNotIn("Harmless", text)

    def test_junk_is_followed_though_the_first_wrong_value_holds_none(self):
        text = self.output("transpose", "transpose-unswapped")
        self.assertRegex(text, "shared `tile`, which nobody wrote: .* reached the answer")
        self.assertNotIn("returned early", text)
        self.assertNotIn("Harmless", text)

    def test_a_permutation_is_named(self):
        text = self.output("spmv-jds", "spmv-permuted")
        self.assertIn("Pattern: the right values, in the wrong order", text)

    def test_stripes_have_a_period_and_a_kernel_that_passed_them_over(self):
        self.wb("datasets", "scan", "data", status=0)
        for folder in (self.folder / "data").iterdir():
            if any(file.suffix == ".npy" for file in folder.iterdir()):  # millions of values
                folder.rename(self.folder / f"unused-{folder.name}")
        text = self.output("scan", "scan-half-added", "--data", "data")
        self.assertIn("Pattern: stripes: 256 values in every 512, from value 768", text)
        self.assertIn("`addEarlierSections` ran later and stored to `deviceValues`, but not", text)

    def test_a_single_case_shows_all_that_was_printed(self):
        text = self.convolution("float s = 0;", r'float s = 1; printf("row %d col %d s\n", row, col);', "--case", "1")
        printed = re.findall(r"row (\d+) col (\d+) s", text)
        self.assertEqual((len(printed), printed[0]), (768, ("0", "0")))


if __name__ == "__main__":
    unittest.main()
