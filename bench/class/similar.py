"""Usage: similar.py WB NVCC

What looking for similar work costs in a class of 1,000, against compiling 50 of its programs.
"""

import json
import random
import re
import shutil
import sys
import tempfile
from pathlib import Path

from grading import cpu_seconds, write_class

SOLUTIONS = Path(__file__).parents[2] / "tests/solutions"
STUDENTS, COMPILES, TIMED_COMPILES, COPIES, EDITS = 1000, 50, 5, 20, 40


def variation(solution: str, chance: random.Random) -> str:
    """The same program with idle statements all through it, so that only short passages agree."""
    lines = solution.split("\n")
    ends = [i for i, line in enumerate(lines[:-1])
            if re.match(r"    .*;$", line) and "else" not in lines[i + 1]]
    for _ in range(EDITS):
        terms = "".join(chance.choice("+-*|&^") + chance.choice(["1", "(1)", "~1"]) for _ in range(6))
        lines[chance.choice(ends)] += f" (void)(1{terms});"
    return "\n".join(lines)


def measure(wb: Path, nvcc: str, folder: Path) -> None:
    chance = random.Random(1)
    solution = (SOLUTIONS / "matmul-tiled.cu").read_text()
    sources = [variation(solution, chance) for _ in range(STUDENTS - COPIES)]
    sources += [re.sub(r"\brow\b", "y", source) for source in sources[:COPIES]]

    compiling = 0.0
    for source in sources[:TIMED_COMPILES]:
        (folder / "one.cu").write_text(source)
        compiling += cpu_seconds(nvcc, "-DWB_LEAN", folder / "one.cu", "-o", folder / "one",
                                 f"-I{wb.parent}/include", wb.parent / "lib/libwb.a", "-lpng")
    compiling *= COMPILES / TIMED_COMPILES

    # With a NUL, they are refused before nvcc. The timed run has only the comparison left to do.
    submissions = write_class(folder / "class", [source + "\0" for source in sources])
    command = [wb, "grade", "matmul-tiled", submissions, "--out", folder / "out", "--device=cpu"]
    cpu_seconds(*command)
    shutil.rmtree(folder / "out/similar")
    comparing = cpu_seconds(*command)
    unchanged = cpu_seconds(*command)

    students = json.loads((folder / "out/grades.json").read_text())["students"]
    pairs = {(int(student["id"]), int(other.get("id", 0)))
             for student in students for other in student["similar"]}
    found = sum((i + 1, STUDENTS - COPIES + i + 1) in pairs for i in range(COPIES))
    assert found == COPIES, found
    print(f"Comparing {STUDENTS} programs takes {comparing:.1f} s of CPU, and finds all {COPIES} "
          f"copies; {sum(bool(student['similar']) for student in students)} students are listed")
    print(f"  {comparing / compiling:.2f} times the {compiling:.1f} s of building {COMPILES} with "
          f"nvcc -DWB_LEAN (scaled from {TIMED_COMPILES})")
    print(f"  an unchanged rerun takes {unchanged:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(sys.argv[1]), sys.argv[2], Path(scratch))
