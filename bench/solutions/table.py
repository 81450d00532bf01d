"""`wb bench` of the reference solutions, as the table in docs/gpu-timing.md."""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

HEADING = """\
| Assignment | Dataset | Kernels (ms) | Range | With copies (ms) | Rate | Card's rate | Share |
|---|---|--:|--:|--:|--:|--:|--:|"""


def rate_cells(record: dict[str, Any], case: dict[str, Any]) -> list[str]:
    """Empty where the assignment does not state its work."""
    if "gflop_per_second" in case:
        rate, peak, unit = case["gflop_per_second"], record["cublas_gflop_per_second"], "GFLOP/s"
    elif "gb_per_second" in case:
        rate, peak, unit = case["gb_per_second"], record["copy_gb_per_second"], "GB/s"
    else:
        return ["", "", ""]
    return [f"{rate['median']:,.0f} {unit}", f"{peak:,.0f}", f"{rate['median'] / peak:.0%}"]


def row(record: dict[str, Any], case: dict[str, Any]) -> str:
    kernels = case["kernel_ms"]
    cells = [
        record["assignment"],
        case["label"],
        f"{kernels['median']:.3f}",
        f"{kernels['min']:.3f} to {kernels['max']:.3f}",
        f"{case['busy_ms']['median']:.1f}",
        *rate_cells(record, case),
    ]
    return f"| {' | '.join(cells)} |"


def can_be_timed(wb: Path, name: str) -> bool:
    """It has an answer, and runs on one real GPU."""
    keys = json.loads((wb.parent / "share/wb/assignments" / name / "assignment.json").read_text())
    return "expected" in keys and keys.get("toolchain", "cuda") == "cuda" and keys.get("gpus", 1) == 1


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wb", type=Path)
    parser.add_argument("solutions", type=Path)
    parser.add_argument("--repeats", default="5")
    parser.add_argument("--jobs", type=int, default=1, help="wb gives them the GPU in turn")
    options = parser.parse_args()
    if subprocess.run([options.wb.parent / "libexec/wb/gpu-probe"], capture_output=True).returncode:
        print("Skipped: there is no GPU.")
        return 0

    def bench(name: str) -> subprocess.CompletedProcess[str]:
        solution = options.solutions / f"{name}.cu"
        if not solution.exists():  # a project of several files
            solution = solution.with_suffix(".solution")
        command = [options.wb, "bench", name, solution, "--json", "--repeats", options.repeats]
        return subprocess.run(command, capture_output=True, text=True)

    listing = subprocess.check_output([options.wb, "list"], text=True).splitlines()
    names = [line.split()[0] for line in listing if can_be_timed(options.wb, line.split()[0])]
    print(HEADING)
    failed = False
    with ThreadPoolExecutor(options.jobs) as pool:
        for done in pool.map(bench, names):
            if done.returncode:
                failed = True
                print(done.stdout + done.stderr, flush=True)
                continue
            record = json.loads(done.stdout)
            for case in record["programs"][0]["cases"]:
                print(row(record, case), flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
