"""`wb bench` of every reference solution, as the table in docs/gpu-timing.md."""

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


def row(record: dict[str, Any]) -> str:
    [case] = record["programs"][0]["cases"]
    kernels = case["kernel_ms"]
    if "gflop_per_second" in case:
        rate, peak, unit = case["gflop_per_second"], record["cublas_gflop_per_second"], "GFLOP/s"
    else:
        rate, peak, unit = case["gb_per_second"], record["copy_gb_per_second"], "GB/s"
    cells = [
        record["assignment"],
        case["label"],
        f"{kernels['median']:.3f}",
        f"{kernels['min']:.3f} to {kernels['max']:.3f}",
        f"{case['busy_ms']['median']:.1f}",
        f"{rate['median']:,.0f} {unit}",
        f"{peak:,.0f}",
        f"{rate['median'] / peak:.0%}",
    ]
    return f"| {' | '.join(cells)} |"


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
        command = [options.wb, "bench", name, solution, "--json", "--repeats", options.repeats]
        return subprocess.run(command, capture_output=True, text=True)

    listing = subprocess.check_output([options.wb, "list"], text=True).splitlines()
    names = [line.split()[0] for line in listing if not line.startswith("device-query")]
    print(HEADING)
    failed = False
    with ThreadPoolExecutor(options.jobs) as pool:
        for done in pool.map(bench, names):
            failed |= done.returncode != 0
            text = done.stdout + done.stderr if done.returncode else row(json.loads(done.stdout))
            print(text, flush=True)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
