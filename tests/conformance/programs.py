"""Builds and runs CUDA test programs, on the virtual GPU or on a real one."""

import argparse
import functools
import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT_SECONDS = 300
# Two savings that wb also makes (grader/compile/tools.c). Neither changes the code that nvcc makes.
LEAN_MATH = "-D_GLIBCXX_BITS_SPECFUN_H"
LARGE_HEAP = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216"}


@dataclass
class Run:
    status: int
    stdout: str
    stderr: str
    report: dict

    def findings(self, severity=None):
        return [f for f in self.report.get("findings", []) if severity in (None, f["severity"])]


def add_options(parser: argparse.ArgumentParser):
    parser.add_argument("--build", type=Path, default=Path("build"), help="wb's build folder")
    parser.add_argument("--nvcc", default="nvcc", help="the compiler to use")
    parser.add_argument("--arch", default="75", help="the architecture of a program that names none")
    parser.add_argument("-G", dest="debug", action="store_true", help="compile device code for debugging")
    parser.add_argument("--cache", type=Path, help="where compiled programs are kept (in the build folder)")


def call(*command):
    done = subprocess.run([str(word) for word in command], env=os.environ | LARGE_HEAP, capture_output=True, text=True)
    if done.returncode != 0:
        raise RuntimeError(f"{' '.join(done.args)}\n{done.stdout}{done.stderr}")
    return done.stdout


def with_headers(source: Path):
    """The text of a source file and of every header of ours that it includes."""
    text = source.read_text()
    headers = re.findall(r'^#include "(.+)"', text, re.MULTILINE)
    return text + "".join(with_headers(source.parent / name) for name in headers)


def real_libraries(source: Path):
    """The linker's options for those of NVIDIA's libraries whose headers it includes."""
    headers = {"cublas": "<cublas", "cufft": "<cufft", "curand": "<curand.h>", "cuda": "<cuda.h>", "nvrtc": "<nvrtc.h>"}
    return [f"-l{name}" for name, header in headers.items() if f"#include {header}" in with_headers(source)]


def directive(source: Path, key):
    """The words of the comments `// KEY: ...`."""
    return " ".join(re.findall(rf"^// {key}: (.*)", source.read_text(), re.MULTILINE)).split()


def architecture(source: Path, options):
    return "compute_" + (directive(source, "arch") or [options.arch])[0]


def compiler(source: Path, options):
    # Every device gets the same PTX, so that a difference is the device's own.
    detail = "-G" if options.debug else "-lineinfo"
    flags = ["-std=c++17", f"-arch={architecture(source, options)}", "-g", detail, LEAN_MATH]
    return [options.nvcc, *flags, *directive(source, "flags")]


@functools.cache
def toolkit_version(nvcc):
    """As CUDART_VERSION gives it, such as 12080."""
    major, minor = re.search(r"release (\d+)\.(\d+)", call(nvcc, "--version")).groups()
    return 1000 * int(major) + 10 * int(minor)


def toolkit_major(nvcc):
    return str(toolkit_version(nvcc) // 1000)


def client_libraries(options):
    """The linker's arguments for the virtual GPU, as docs/virtual-gpu.md gives them."""
    folder, major = options.build.resolve() / "lib" / "wb", toolkit_major(options.nvcc)
    versions = {"cublas": major, "cufft": int(major) - 1, "curand": 10, "nvrtc": major, "cudart": major}
    libraries = [folder / f"lib{name}.so.{version}" for name, version in versions.items()]
    toolkit = Path(shutil.which(options.nvcc)).resolve().parents[1]
    return ["-Wl,--as-needed", *libraries, f"-Wl,--disable-new-dtags,-rpath,{folder}:{toolkit}/lib64:{toolkit}/lib"]


def build_virtual(source: Path, options, flags=()):
    """Compiles the source unless that was done before, and links it with the virtual GPU."""
    # A device link needs machine code, though the virtual GPU reads only the PTX.
    is_relocatable = "-rdc=true" in directive(source, "flags")
    machine = architecture(source, options).replace("compute", "sm")
    code = f"-code={architecture(source, options)},{machine}" if is_relocatable else f"-code={architecture(source, options)}"
    command = [*compiler(source, options), code, *flags]
    recipe = call(options.nvcc, "--version") + " ".join(command[1:]) + with_headers(source)
    name = f"{source.stem}-{hashlib.sha256(recipe.encode()).hexdigest()[:12]}"
    folder = options.build.resolve() / "tests" / "programs"
    compiled = (options.cache or folder) / f"{name}.o"
    for path in (folder, compiled.parent):
        path.mkdir(parents=True, exist_ok=True)
    if not compiled.exists():
        unfinished = compiled.with_suffix(f".{os.getpid()}.o")
        call(*command, "-c", source, "-o", unfinished)
        unfinished.rename(compiled)
    if is_relocatable:
        to_linker = [f"-Xlinker={word}".replace("-Wl,", "") for word in map(str, client_libraries(options))]
        call(options.nvcc, f"-arch={machine}", "-rdc=true", "-cudart=shared", compiled, "-o", folder / name, *to_linker)
    else:
        call("c++", compiled, "-o", folder / name, *client_libraries(options))
    return folder / name


def build_real(source: Path, options, folder: Path):
    capability = call("nvidia-smi", "--id=0", "--query-gpu=compute_cap", "--format=csv,noheader")
    program = folder / f"{source.parent.name}-{source.stem}"
    code = f"-code=sm_{capability.strip().replace('.', '')},{architecture(source, options)}"
    call(*compiler(source, options), code, source, "-o", program, *real_libraries(source))
    return program


def run(program: Path, *arguments):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "report.json"
        done = subprocess.run(
            [program, *arguments],
            env={**os.environ, "WB_VGPU_REPORT": str(report)},
            capture_output=True,
            text=True,
            timeout=TIME_LIMIT_SECONDS,
        )
        document = json.loads(report.read_text()) if report.exists() else {}
    return Run(done.returncode, done.stdout, done.stderr, document)
