"""Learn, teach and grade CUDA, with or without a GPU. In a notebook: `%load_ext wb`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from IPython.core.interactiveshell import InteractiveShell

COMMAND: Path = Path(__file__).parent / "tree" / "bin" / "wb"


def load_ipython_extension(shell: InteractiveShell) -> None:
    from wb.magics import WbMagics  # only a notebook has IPython

    shell.register_magics(WbMagics)
