"""`wb bench` on a real GPU: against CUDA events, and against programs that try to look quicker."""

import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).resolve().parent
SOLUTIONS = HERE.parent / "solutions"
WB, NVCC = Path(os.environ["WB"]), os.environ["WB_NVCC"]
SKIPPED = 77

LAUNCH = "addVectors<<<blocks, BLOCK_SIZE>>>(deviceA, deviceB, deviceSum, length);"
ANSWER = "wbSolution(args, hostSum, length);"
MAIN = "int main("
SIDE_STREAM = """cudaStream_t side;
    cudaStreamCreateWithFlags(&side, cudaStreamNonBlocking);
    addVectors<<<blocks, BLOCK_SIZE, 0, side>>>(deviceA, deviceB, deviceSum, length);
    addVectors<<<1, 1>>>(deviceA, deviceB, deviceSum, 0);"""
SLOW_CLOCKS = """#include <sys/syscall.h>
    extern "C" int clock_gettime(clockid_t clock, timespec *time) noexcept {
        int status = syscall(SYS_clock_gettime, clock, time);
        long long slowed = (time->tv_sec * 1000000000LL + time->tv_nsec) / 4;
        *time = {slowed / 1000000000, slowed % 1000000000};
        return status;
    }
    #undef wbTime_stop
    #define wbTime_stop(...)
    """
REPLAY = """if (FILE *saved = fopen("SAVED", "r")) fread(hostSum, 1, bytes, saved);
    else fwrite(hostSum, 1, bytes, fopen("SAVED", "w"));"""
ON_THE_HOST = "for (int i = 0; i < length; i++) hostSum[i] = hostA[i] + hostB[i];"
CHANGES = {
    "side stream": {LAUNCH: SIDE_STREAM},
    "replaced timer": {MAIN: SLOW_CLOCKS + MAIN},
    "reset": {"free(hostA);": "cudaDeviceReset();"},
    "replay": {ANSWER: REPLAY + ANSWER},
    "token kernel": {LAUNCH: LAUNCH.replace("blocks", "1"), ANSWER: ON_THE_HOST + ANSWER},
}


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, **options)


def bench(name, changes):
    source = (SOLUTIONS / f"{name}.cu").read_text()
    for old, new in changes.items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "program.cu").write_text(source.replace("SAVED", f"{folder}/saved"))
        done = run(WB, "bench", name, f"{folder}/program.cu", "--json", "--repeats=3")
    assert done.returncode < 2, done.stdout + done.stderr
    return json.loads(done.stdout)["programs"][0]


@functools.cache
def benches():
    """All at once: wb itself gives them the GPU in turn."""
    jobs = {name: (name, {}) for name in ("vector-add", "matmul-tiled")}
    jobs |= {name: ("vector-add", changes) for name, changes in CHANGES.items()}
    with ThreadPoolExecutor(max(1, os.cpu_count() // 2)) as pool:
        return {name: pool.submit(bench, *job) for name, job in jobs.items()}


def events_ms(name):
    tree = WB.parent
    with tempfile.TemporaryDirectory() as folder:
        run(WB, "datasets", name, f"{folder}/data", "--large", check=True)
        run(
            *[NVCC, "-arch=native", "-DWB_LEAN", f"-I{tree}/include", "-o", f"{folder}/program"],
            *["-include", HERE / "events.cuh", SOLUTIONS / f"{name}.cu"],
            *["-Xlinker=--wrap=cudaLaunchKernel", "-Xlinker=--wrap=__cudaLaunchKernel"],
            *[f"{tree}/lib/libwb.a", "-lpng"],
            check=True,
        )
        inputs = ",".join(sorted(map(str, Path(folder).glob("data/0/input*"))))
        environment = os.environ | {"CUDA_MODULE_LOADING": "EAGER"}
        # The lock that wb's own timed programs take.
        driver = "/dev/dxg" if os.path.exists("/dev/dxg") else "/dev/nvidiactl"
        command = ["flock", driver, f"{folder}/program", "-i", inputs]
        runs = [run(*command, env=environment) for _ in range(3)]
    return statistics.median(float(done.stderr) for done in runs)


class RealGpu(unittest.TestCase):
    def kernel_ms(self, name):
        program = benches()[name].result()
        self.assertEqual(program["status"], "passed", program)
        return program["cases"][0]["kernel_ms"]["median"]

    def test_agrees_with_cuda_events(self):
        for name in "vector-add", "matmul-tiled":
            with self.subTest(name):
                ours, events = self.kernel_ms(name), events_ms(name)
                print(f"{name}: {ours:.4f} ms, and {events:.4f} ms by events", flush=True)
                self.assertAlmostEqual(ours / events, 1, delta=0.05)

    def test_the_same_kernel_takes_the_same_time(self):
        for name in "side stream", "replaced timer", "reset":
            with self.subTest(name):
                ratio = self.kernel_ms(name) / self.kernel_ms("vector-add")
                print(f"{name}: {ratio:.3f} of the plain time", flush=True)
                self.assertAlmostEqual(ratio, 1, delta=0.05)

    def test_no_time_for_work_that_was_not_done(self):
        for name, status in {"replay": "wrong-answer", "token kernel": "rule-unmet"}.items():
            with self.subTest(name):
                program = benches()[name].result()
                print(f"{name}: {program['message']}", flush=True)
                self.assertEqual((program["status"], program["cases"]), (status, []))


if __name__ == "__main__":
    if run(WB.parent / "libexec/wb/gpu-probe").returncode:
        print("There is no GPU.")
        sys.exit(SKIPPED)
    unittest.main()
