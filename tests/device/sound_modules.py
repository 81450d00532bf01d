#!/usr/bin/env python3
"""sound_modules.py NVCC OUTPUT SOURCE...: a PTX module for each kernel, each ending with a form feed."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

LONGEST = 20000
FUNCTION = re.compile(r"^(?:\.\w+ )*\.(entry|func)[^;{]*?(\w+)\s*\([^;{()]*\)[^;{()]*\{.*?^\}", re.MULTILINE | re.DOTALL)


def modules_of(ptx):
    ptx = re.sub(r"//.*|\.section[^}]*\}", "", ptx)
    ptx = re.sub(r"\s*\n\s*?(\t?\S)", r"\n\1", ptx)
    for kernel in (match for match in FUNCTION.finditer(ptx) if match[1] == "entry"):
        yield FUNCTION.sub(lambda other: other[0] if other[1] == "func" or other[2] == kernel[2] else "", ptx)


def main(nvcc, output, *sources):
    modules = []
    with tempfile.TemporaryDirectory() as folder:
        for source in sources:
            ptx = Path(folder) / "all.ptx"
            subprocess.run([nvcc, "-std=c++17", "-arch=compute_75", "-lineinfo", "-ptx", source, "-o", ptx], check=True)
            modules += [module for module in modules_of(ptx.read_text()) if len(module) < LONGEST]
    Path(output).write_text("".join(module + "\f" for module in modules))


if __name__ == "__main__":
    main(*sys.argv[1:])
