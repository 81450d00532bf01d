"""How the time of `wb test --html` grows with the number of distinct findings.

Each program has a kernel with one stray store a line. Its twin has the same lines and no stray
store, and the twin's time, which is nearly all nvcc's, is the yardstick.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

SIZES = [500, 2000, 8000]
# Time that grows with the square of the findings soon dwarfs the compile, which is linear.
GOAL = 1.5
MAIN = """
int main() {
    int *cells;
    cudaMalloc(&cells, %d * sizeof(int));
    store<<<1, 1>>>(cells);
    cudaFree(cells);
}
"""


def program(lines: int, cells: int) -> str:
    stores = "".join(f"    cells[{line + 1}] = {line};\n" for line in range(lines))
    return f"__global__ void store(volatile int *cells) {{\n{stores}}}\n" + MAIN % cells


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(wb: str, folder: Path, source: str, findings: int) -> float:
    (folder / "store.cu").write_text(source)
    command = [wb, "test", ".", "store.cu", "--device", "cpu", "--json", "--html", "page.html"]
    start = children_cpu()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    seconds = children_cpu() - start
    [case] = json.loads(done.stdout)["cases"]
    if len(case["findings"]) != findings:
        print(f"  {len(case['findings'])} findings were kept, not {findings}: {case['message']}")
        return float("inf")
    return seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wb", type=os.path.abspath)
    parser.add_argument("sizes", type=int, nargs="*", default=SIZES)
    options = parser.parse_args()

    print(f"{'findings':>8}{'CPU seconds':>13}{'without them':>14}{'ratio':>8}  goal")
    all_met = True
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "assignment.json").write_text('{"format": 1, "time_limit": 300}')
        for size in options.sizes:
            clean = cpu_seconds(options.wb, folder, program(size, size + 1), 0)
            faulty = cpu_seconds(options.wb, folder, program(size, 1), size)
            met = faulty <= GOAL * clean < float("inf")
            all_met &= met
            verdict = f"{GOAL:g}" + ("" if met else " MISSED")
            print(f"{size:8}{faulty:13.2f}{clean:14.2f}{faulty / clean:8.2f}  {verdict}", flush=True)
    return 0 if all_met else 1


if __name__ == "__main__":
    sys.exit(main())
