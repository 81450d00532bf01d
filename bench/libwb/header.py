"""What wb.h adds to nvcc's CPU time for a trivial kernel. Usage: header.py NVCC INCLUDE_FOLDER"""
import os
import subprocess
import sys
import tempfile
from pathlib import Path

KERNEL = "__global__ void nothing() {}\nint main() { nothing<<<1, 1>>>(); }\n"
OPENINGS = {"no wb.h": "", "WB_LEAN": "#define WB_LEAN\n#include <wb.h>\n", "default": "#include <wb.h>\n"}


def cpu_seconds(folder: Path, opening: str) -> float:
    (folder / "trivial.cu").write_text(opening + KERNEL)
    before = sum(os.times()[2:4])
    subprocess.run([sys.argv[1], "-I", sys.argv[2], "-c", "trivial.cu"], cwd=folder, check=True)
    return sum(os.times()[2:4]) - before


with tempfile.TemporaryDirectory() as scratch:
    rounds = [[cpu_seconds(Path(scratch), opening) for opening in OPENINGS.values()] for _ in range(5)]
quickest = [min(times) for times in zip(*rounds)]
for name, seconds in zip(OPENINGS, quickest):
    print(f"{name:8} {seconds:5.2f} s  {seconds / quickest[0]:4.2f} times")
