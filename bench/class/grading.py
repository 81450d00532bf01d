"""Usage: grading.py WB NVCC

What grading a class costs: against compiling it with bare nvcc, and at 3,000 students.
"""

import json
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOLUTION = (Path(__file__).parents[2] / "tests/solutions/vector-add.cu").read_text()
STUDENTS, LARGE_CLASS = 24, 3000


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(*command: object) -> float:
    before = children_cpu()
    subprocess.run([str(word) for word in command], check=True, capture_output=True)
    return children_cpu() - before


def write_class(folder: Path, sources: list[str]) -> Path:
    folder.mkdir()
    for number, source in enumerate(sources):
        (folder / f"student{number}_{number + 1}_{number + 9000}_mp1.cu").write_text(source)
    return folder


def distinct_solution(number: int) -> str:
    return SOLUTION.replace("addVectors", f"add{number}").replace("256", str(32 * (1 + number % 16)))


def grade_command(wb: Path, submissions: Path) -> list[object]:
    return [wb, "grade", "vector-add", submissions, "--out", f"{submissions}-out", "--device=cpu"]


def statuses(submissions: Path) -> list[str]:
    grades = json.loads(Path(f"{submissions}-out/grades.json").read_text())
    return [student["status"] for student in grades["students"]]


def against_nvcc(wb: Path, nvcc: str, folder: Path) -> None:
    submissions = write_class(folder / "small", [distinct_solution(i) for i in range(STUDENTS)])
    grading = cpu_seconds(*grade_command(wb, submissions))
    assert statuses(submissions) == ["passed"] * STUDENTS
    print(f"{STUDENTS} distinct students: wb grade takes {grading:.1f} s of CPU")
    for name, flags in (("nvcc", []), ("nvcc -DWB_LEAN", ["-DWB_LEAN"])):
        bare = sum(cpu_seconds(nvcc, *flags, source, f"-I{wb.parent}/include", "-lpng",
                               wb.parent / "lib/libwb.a", "-o", folder / "program")
                   for source in submissions.iterdir())
        print(f"  {grading / bare:.2f} times the {bare:.1f} s of building them with {name}")


def peak_megabytes(process: subprocess.Popen) -> float:
    """Of the grader itself, as the kernel tracks it, read until it ends."""
    peak = 0
    while process.poll() is None:
        for line in Path(f"/proc/{process.pid}/status").read_text().splitlines():
            if line.startswith("VmHWM:"):
                peak = int(line.split()[1])
        time.sleep(0.005)
    return peak / 1024


def measure_large(name: str, command: list[object]) -> None:
    started, before = time.monotonic(), children_cpu()
    with tempfile.TemporaryFile("w+") as output:  # a pipe would fill with the changed scores
        process = subprocess.Popen([str(word) for word in command], stdout=output,
                                   stderr=subprocess.DEVNULL)
        peak = peak_megabytes(process)
        output.seek(0)
        heading = output.readline().strip()
    assert process.returncode == 0
    print(f"  {name}: {time.monotonic() - started:.1f} s, {children_cpu() - before:.1f} s of CPU, "
          f"{peak:.0f} MB ({heading})")


def give_everyone_a_full_result(out: Path, real: Path) -> None:
    """A refusal's result is small, and a rerun must read results of the real size."""
    model = json.loads(next(real.glob("results/*.json")).read_text())
    for path in out.glob("results/*.json"):
        fingerprint = json.loads(path.read_text())["fingerprint"]
        path.write_text(json.dumps({**model, "fingerprint": fingerprint}, indent=1))


def at_scale(wb: Path, folder: Path) -> None:
    print(f"{LARGE_CLASS} students, whose sources hold a NUL and so are refused before nvcc:")
    sources = [distinct_solution(i) + "\0" for i in range(LARGE_CLASS)]
    submissions = write_class(folder / "large", sources)
    measure_large("first run", grade_command(wb, submissions))
    give_everyone_a_full_result(folder / "large-out", folder / "small-out")
    measure_large("unchanged, with a passing student's result each", grade_command(wb, submissions))
    assert statuses(submissions) == ["passed"] * LARGE_CLASS


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        against_nvcc(Path(sys.argv[1]), sys.argv[2], Path(scratch))
        at_scale(Path(sys.argv[1]), Path(scratch))
