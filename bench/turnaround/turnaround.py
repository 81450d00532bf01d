"""From an edit to the verdict: `wb test` of each reference solution, against a bare nvcc compile."""

import argparse
import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

TRIVIAL_KERNEL = """
__global__ void kernel(float *values) { values[threadIdx.x] = 1; }
int main() { kernel<<<1, 1>>>(nullptr); }
"""
# A wrong answer costs more, since a dataset runs again to explain it.
WRONG = "vector-add, wrong"
GOALS = {"vector-add": 1.3, WRONG: 1.5, "thrust-histogram": None}
USUAL_GOAL = 5.0


class Cost(NamedTuple):
    wall: float
    cpu: float


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost_of(command: list[str], folder: Path, status: int = 0) -> Cost:
    wall, cpu = time.perf_counter(), children_cpu()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode != status or (status and "came from" not in done.stdout):
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return Cost(time.perf_counter() - wall, children_cpu() - cpu)


def measure(wb: str, nvcc: str, solution: Path, folder: Path, wrong: bool) -> tuple[Cost, Cost]:
    """Times the two back to back, so that both meet the same load."""
    edit = f"\n// edited at {time.time_ns()}\n"
    (folder / "trivial.cu").write_text(TRIVIAL_KERNEL + edit)
    text = solution.read_text()
    if wrong:
        text = text.replace("] + ", "] - ")
    (folder / "solution.cu").write_text(text + edit)
    bare = cost_of([nvcc, "trivial.cu", "-o", "trivial"], folder)
    command = [wb, "test", solution.stem, "solution.cu", "--device", "cpu"]
    return bare, cost_of(command, folder, status=int(wrong))


def report(name: str, pairs: list[tuple[Cost, Cost]]) -> bool:
    seconds = statistics.median(test.wall for _, test in pairs)
    wall = statistics.median(test.wall / bare.wall for bare, test in pairs)
    cpu = statistics.median(test.cpu / bare.cpu for bare, test in pairs)
    goal = GOALS.get(name, USUAL_GOAL)
    met = goal is None or max(wall, cpu) <= goal
    verdict = "" if goal is None else f"{goal:g}" + ("" if met else " MISSED")
    print(f"{name:24}{seconds:8.2f}{wall:12.2f}{cpu:12.2f}  {verdict}", flush=True)
    return met


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wb", type=os.path.abspath)
    parser.add_argument("nvcc")
    parser.add_argument("solutions", type=Path)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--only", default="*", metavar="ASSIGNMENT")
    options = parser.parse_args()
    os.environ["WB_NVCC"] = options.nvcc

    print(f"{'wb test':24}{'seconds':>8}{'wall / nvcc':>12}{'CPU / nvcc':>12}  goal")
    all_met = True
    with tempfile.TemporaryDirectory() as folder:
        for solution in sorted(options.solutions.glob(options.only + ".cu")):
            for wrong in [False, True] if solution.stem == "vector-add" else [False]:
                pairs = [
                    measure(options.wb, options.nvcc, solution, Path(folder), wrong)
                    for _ in range(options.repeats)
                ]
                all_met &= report(WRONG if wrong else solution.stem, pairs)
    print("Every goal is met." if all_met else "A goal was missed.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
