"""`%%wb` and `%wb`, for Jupyter and Colab (docs/notebooks.md)."""

from __future__ import annotations

import html
import shlex
import subprocess
import tempfile
from pathlib import Path

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class, no_var_expand
from IPython.display import Markdown, display

from wb import COMMAND

FRAME = (
    '<div style="height:560px;resize:vertical;overflow:hidden">'
    '<iframe title="wb" sandbox srcdoc="{}" style="width:100%;height:100%;border:0"></iframe></div>'
)


def run_wb(words: list[str], folder: Path, *, echo: bool) -> tuple[int, str]:
    """Gives the exit status and all that was printed, without the temporary folder's name."""
    printed = []
    with subprocess.Popen([COMMAND, *words], stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                          stderr=subprocess.STDOUT, encoding="utf-8", errors="replace") as process:
        try:
            for line in process.stdout:
                printed.append(line.replace(f"{folder}/", ""))
                if echo:
                    print(printed[-1], end="", flush=True)
        except KeyboardInterrupt:
            process.kill()
            raise
    return process.returncode, "".join(printed)


def test_cell(source: Path, assignment: str, options: list[str]) -> None:
    folder = source.parent
    page = folder / "page.html"
    _, text = run_wb(["test", assignment, str(source), "--html", str(page), *options], folder, echo=False)
    if not page.exists():
        raise UsageError(text.strip())
    markup = page.read_text(encoding="utf-8").replace(f"{folder}/", "")
    # Without a <base>, the page's links to its own lines would load the notebook into the frame.
    markup = markup.replace("<head>", '<head><base href="about:srcdoc">', 1)
    display({"text/html": FRAME.format(html.escape(markup)), "text/plain": text}, raw=True)


@magics_class
class WbMagics(Magics):
    @no_var_expand
    @line_cell_magic
    def wb(self, line: str, cell: str | None = None) -> None:
        """Tests or runs a cell of CUDA.

        %%wb ASSIGNMENT [OPTIONS]    tests the cell, as `wb test` does, and shows the result
        %%wb run [FLAGS] [-- ARGS]   runs it, as `wb run` does
        %wb new ASSIGNMENT           shows the handout, and adds a cell with the skeleton
        %wb COMMAND ...              any other command, such as `list` or `doctor`
        """
        try:
            words = shlex.split(line)
        except ValueError as error:  # such as a quote that is not closed
            raise UsageError(str(error)) from None
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if cell is not None:
                self.use_cell(words, cell, folder)
            elif len(words) == 2 and words[0] == "new":
                self.start_assignment(words[1], folder)
            else:
                run_wb(words, folder, echo=True)

    def use_cell(self, words: list[str], cell: str, folder: Path) -> None:
        source = folder / "cell.cu"
        source.write_text("\n" + cell, encoding="utf-8")  # the cell's first line is the magic
        if not words or words[0] == "run":
            run_wb(["run", str(source), *words[1:]], folder, echo=True)
            return
        if words[0] == "test":
            words = words[1:]
        if not words or words[0].startswith("-"):
            raise UsageError("Name the assignment first, as in: %%wb vector-add")
        test_cell(source, words[0], words[1:])

    def start_assignment(self, assignment: str, folder: Path) -> None:
        status, text = run_wb(["new", assignment, str(folder)], folder, echo=False)
        if status != 0:
            raise UsageError(text.strip())

        def named(label: str) -> list[Path]:
            """The files that `wb new` listed on lines such as "Edit:  scan.cu"."""
            return [folder / row[len(label):].strip() for row in text.splitlines() if row.startswith(label)]

        sources = [path for path in named("Edit:") if path.suffix != ".md"]
        if len(sources) != 1:
            raise UsageError(f"{assignment} has several files to write, so it does not fit in a cell.")
        for handout in named("Read:"):
            display(Markdown(handout.read_text(encoding="utf-8-sig", errors="replace")))
        skeleton = sources[0].read_text(encoding="utf-8-sig", errors="replace")
        self.shell.set_next_input(f"%%wb {shlex.quote(assignment)}\n{skeleton}")
