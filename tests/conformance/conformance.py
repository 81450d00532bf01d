#!/usr/bin/env python3
"""Checks the virtual GPU against output recorded on a real GPU, or records that output again.

A program is AREA/NAME.cu, and its output is AREA/NAME.expected. Comments steer it:
    // arch: 80          the PTX is for compute_80, and the virtual GPU has that profile
    // flags: -rdc=true  more flags for nvcc
    // cases: a b c      it runs once for each word, which it gets as its argument
    // may find: api     the kinds of error that it provokes on purpose
    // needs CUDA: 12080 it is skipped with an older toolkit
Programs that print digests print every value instead when given --verbose.
"""

import argparse
import difflib
import lzma
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import programs

HERE = Path(__file__).resolve().parent


def name_of(source):
    return f"{source.parent.name}/{source.stem}"


def run_cases(source, program):
    cases = programs.directive(source, "cases")
    if not cases:
        return [("", programs.run(program))]
    return [(f"== {case}\n", programs.run(program, case)) for case in cases]


def transcript(runs):
    return "".join(
        heading + run.stdout + (f"exit status {run.status}\n" if run.status else "") for heading, run in runs
    )


def save_values(source, program, options):
    if options.values and "--verbose" in programs.with_headers(source):
        options.values.mkdir(parents=True, exist_ok=True)
        path = options.values / f"{source.parent.name}-{source.stem}.txt.xz"
        path.write_bytes(lzma.compress(programs.run(program, "--verbose").stdout.encode(), preset=2))


def record(source, options):
    with tempfile.TemporaryDirectory() as folder:
        program = programs.build_real(source, options, Path(folder))
        source.with_suffix(".expected").write_text(transcript(run_cases(source, program)))
        save_values(source, program, options)
    return []


def check(source, options):
    """Returns what is wrong, as lines of text."""
    program = programs.build_virtual(source, options)
    runs = run_cases(source, program)
    save_values(source, program, options)
    expected = source.with_suffix(".expected").read_text().splitlines()
    actual = transcript(runs).splitlines()
    faults = list(difflib.unified_diff(expected, actual, "recorded", "virtual GPU", n=0, lineterm=""))
    if faults:
        faults += [run.stderr for _, run in runs if run.status]
    allowed = programs.directive(source, "may find")
    errors = [finding for _, run in runs for finding in run.findings("error")]
    return faults + [f"false alarm: {f['message']} {f['locations']}" for f in errors if f["kind"] not in allowed]


def attempt(source, options):
    needed = programs.directive(source, "needs CUDA")
    if needed and programs.toolkit_version(options.nvcc) < int(needed[0]):
        print(f"skipped {name_of(source)}: the toolkit is too old")
        return True
    try:
        faults = {"check": check, "record": record}[options.action](source, options)
    except (RuntimeError, OSError, subprocess.TimeoutExpired) as error:
        faults = [str(error)]
    print("\n".join([f"{'FAILED' if faults else 'ok'} {name_of(source)}", *faults, ""]), end="", flush=True)
    return not faults


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("action", choices=["check", "record"])
    parser.add_argument("names", nargs="*", metavar="AREA[/NAME]", help="all by default")
    parser.add_argument("--values", type=Path, metavar="DIR", help="also save each --verbose output here")
    parser.add_argument("-j", dest="jobs", type=int, default=os.cpu_count(), help="programs at a time")
    programs.add_options(parser)
    options = parser.parse_intermixed_args()
    sources = sorted(HERE.glob("*/*.cu"))
    if options.names:
        sources = [s for s in sources if {s.parent.name, name_of(s)} & set(options.names)]
    if not sources:
        parser.error("no program has that name")
    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all(list(pool.map(lambda source: attempt(source, options), sources))) else 1


if __name__ == "__main__":
    sys.exit(main())
