#!/usr/bin/env python3
"""Usage: record.py NAME.cu > NAME.txt

Times a set of judged kernels on the real GPU, and asks Nsight Compute how busy each keeps the card."""

import csv
import subprocess
import sys
import tempfile
from pathlib import Path

REPEATS = 7
# Each row of Nsight Compute's "Speed of Light" breakdown belongs to the first unit that fits.
UNITS = {
    "dram": ("dram__", "fbpa__", "gpu__dram"),
    "l2": ("lts__", "l1tex__m_"),
    "l1": ("l1tex__", "sm__inst_executed_pipe_lsu", "sm__mio", "sm__memory"),
    "compute": ("sm__", "idc__"),
}


def output(*command):
    return subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, text=True, check=True).stdout


def percent_busy(program):
    """For each kernel, that of each unit. Its caches and clocks are left as they are when it is timed."""
    text = output(
        *"ncu --csv --section SpeedOfLight --print-details all --print-metric-name name".split(),
        *"--replay-mode application --cache-control none --clock-control none".split(),
        program,
    )
    busy = {}
    for row in csv.DictReader(line for line in text.splitlines() if line.startswith('"')):
        metric = row["Metric Name"]
        unit = next((unit for unit, starts in UNITS.items() if metric.startswith(starts)), None)
        # This one is the greatest of rows that belong to two units.
        if unit and metric.endswith("sustained_elapsed") and not metric.startswith("sm__throughput"):
            units = busy.setdefault(row["Kernel Name"].split("(")[0], dict.fromkeys(UNITS, 0.0))
            units[unit] = max(units[unit], float(row["Metric Value"]))
    return busy


with tempfile.TemporaryDirectory() as folder:
    program = Path(folder) / "program"
    output("nvcc", "-std=c++17", "-O2", "-arch=sm_90", sys.argv[1], "-o", program)
    times, busy = output(program, REPEATS), percent_busy(program)
print("#", output("nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader", "--id=0").strip())
print("# job, kernel, microseconds, and percent busy:", ", ".join(UNITS))
for line in times.splitlines():
    job, kernel, microseconds = line.split()
    print(f"{job:18}{kernel:28}{microseconds:>8}", *(f"{percent:3.0f}" for percent in busy[kernel].values()))
