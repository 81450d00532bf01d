"""The first lesson, and the magics, in a real kernel."""

import html
import os
import shutil
import unittest
import unittest.mock

import nbclient
import nbformat

from wb_case import ROOT, WB, WbCase


def printed(cell):
    return "".join(output.get("text", "") for output in cell.outputs)


class Lesson(WbCase):
    def test_it_runs_and_its_cells_do_what_it_says(self):
        # The package as the wheel lays it out.
        package = shutil.copytree(ROOT / "python/wb", self.folder / "site/wb")
        (package / "tree/bin").mkdir(parents=True)
        (package / "tree/bin/wb").symlink_to(WB)
        notebook = nbformat.read(ROOT / "examples/first-lesson.ipynb", as_version=4)
        nbformat.validate(notebook)
        for source in ("%%wb test mp1 --case 0\n" + (ROOT / "tests/solutions/vector-add.cu").read_text(),
                       "%%wb vector-ad\nint x;",
                       "get_ipython().set_next_input = print\n%wb new grayscale"):
            cell = nbformat.v4.new_code_cell(source)
            cell.pop("id", None)  # which the lesson's version of the format lacks
            notebook.cells.append(cell)
        with unittest.mock.patch.dict(os.environ, PYTHONPATH=str(package.parent), CUDA_VISIBLE_DEVICES="",
                                      IPYTHONDIR=str(self.folder / "ipython")):
            nbclient.NotebookClient(notebook, timeout=300, allow_errors=True).execute(cwd=self.folder)
        load, greet, square, exercise, solved, mistyped, new = (
            cell for cell in notebook.cells if cell.cell_type == "code")

        self.assertEqual(load.outputs, [])
        self.assertIn("Thread 2 of block 1 has index 5", printed(greet))
        self.assertIn("The last square is 998001", printed(square))
        line = square.source.splitlines().index("    squares[i] = i * i;") + 1
        self.assertIn(f"\ncell.cu:{line}: error: out-of-bounds", printed(square))

        skeleton = (ROOT / "skel/vector-add/skeleton.cu").read_text()
        self.assertTrue(exercise.source.endswith(skeleton[skeleton.index("#include"):].rstrip()))
        self.assertIn("Score 0 of 100", exercise.outputs[0].data["text/plain"])
        frame = solved.outputs[0].data["text/html"]
        self.assertEqual(frame.count("<"), 4)  # the page is all within the frame's attribute
        self.assertIn(" sandbox srcdoc=", frame)
        self.assertIn('<span class="badge good">passed</span>', html.unescape(frame))

        self.assertIn("Did you mean 'vector-add'?", printed(mistyped))
        self.assertTrue(new.outputs[0].data["text/markdown"].startswith("# "))
        self.assertIn("%%wb grayscale\n" + (ROOT / "skel/grayscale/skeleton.cu").read_text(), printed(new))


if __name__ == "__main__":
    unittest.main()
