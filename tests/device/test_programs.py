"""Queues, waits and the life of the device process, on a device that is built with sanitizers."""

import argparse
import functools
import os
import pty
import re
import select
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "conformance"))
import programs  # noqa: E402

WAITS = HERE / "waits.cu"
API_ERRORS = {"elapsed", "wait_in_host_function"}


@functools.cache
def waits():
    return programs.build_virtual(WAITS, options, ("--default-stream", "per-thread"))


def marks(source, word):
    lines = enumerate(source.read_text().splitlines(), 1)
    return {name: n for n, text in lines for names in re.findall(rf"// {word}: (.*)", text) for name in names.split()}


def lines_of(finding):
    return [place["line"] for place in finding["locations"]]


def devices_of(marker):
    """The live device processes that were started with this variable."""
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if b"wb/device" in (process / "cmdline").read_bytes() and marker in (process / "environ").read_bytes():
                found.append(int(process.name))
        except OSError:
            continue
    return found


def eventually(condition):
    for _ in range(3000):
        if condition():
            return True
        time.sleep(0.02)
    return False


class MissingWaits(unittest.TestCase):
    def test_each_is_an_error_at_both_lines_and_its_twin_is_silent(self):
        first, second = marks(WAITS, "at"), marks(WAITS, "and")
        self.assertGreater(len(second), 15)
        for case in second.keys() | API_ERRORS:
            with self.subTest(case):
                run = programs.run(waits(), case)
                (finding,) = run.findings()
                kind = "api" if case in API_ERRORS else "race"
                self.assertEqual((run.status, finding["kind"], finding["severity"]), (0, kind, "error"))
                self.assertEqual(lines_of(finding), [marks[case] for marks in (first, second) if case in marks])
                twin = programs.run(waits(), case, "fixed")
                self.assertEqual((twin.status, twin.findings("error")), (0, []))
                self.assertRegex(twin.stderr, r"^(wb: The events. times are estimates.*\n)?$")

    def test_the_host_sees_only_what_it_waited_for(self):
        self.assertEqual(programs.run(waits(), "other_streams_piece").stdout, "128\n")
        self.assertEqual(programs.run(waits(), "other_streams_piece", "fixed").stdout, "256\n")
        self.assertEqual(programs.run(waits(), "elapsed").stdout, "cudaErrorNotReady unset\n")
        self.assertEqual(programs.run(waits(), "elapsed", "fixed").stdout, "cudaSuccess set\n")

    def test_a_query_is_not_ready_once(self):
        self.assertEqual(programs.run(waits(), "queries").stdout, "1 0 0\n")

    def test_runs_repeat(self):
        for case in [["host_function"], ["polled_copy"], ["deadlock", "fixed"]]:
            first, *others = [programs.run(waits(), *case) for _ in range(4)]
            self.assertEqual(others, [first] * 3)


class LongRuns(unittest.TestCase):
    def start_slow_kernel(self, **streams):
        self.marker = f"RUN={os.getpid()}-{self.id()}"
        environment = dict([*os.environ.items(), self.marker.split("=")])
        program = subprocess.Popen([waits(), "slow"], env=environment, stdout=subprocess.PIPE, **streams)
        self.addCleanup(program.communicate)
        self.addCleanup(program.kill)
        self.assertEqual(program.stdout.readline(), b"launched\n")
        return program

    def test_never_ends_is_said_of_a_deadlock_alone(self):
        run = programs.run(waits(), "deadlock")
        self.assertEqual((run.status, run.report["endless"]["deadlock"]), (1, True))
        self.assertEqual(run.report["endless"]["line"], marks(WAITS, "at")["deadlock"])
        self.assertEqual(programs.run(waits(), "deadlock", "fixed").status, 0)
        self.assertEqual(programs.run(waits(), "released_by_a_signal").stdout, "released\n")

    def test_a_terminal_shows_progress_until_the_user_stops_it(self):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        program = self.start_slow_kernel(stderr=theirs)
        os.close(theirs)
        shown = ""
        while "blocks done" not in shown and select.select([ours], [], [], 120)[0]:
            shown += os.read(ours, 4096).decode()
        self.assertRegex(shown, r"`count_for_ever` has run for \d+ s: 0 of 1 blocks done")
        program.send_signal(signal.SIGINT)
        self.assertEqual(program.wait(), -signal.SIGINT)
        shown = os.read(ours, 4096).decode()
        self.assertIn("`count_for_ever` was still running here", shown)
        self.assertNotIn("never", shown)

    def test_the_device_ends_with_a_program_that_is_killed(self):
        program = self.start_slow_kernel()
        self.assertEqual(len(devices_of(self.marker.encode())), 1)
        program.kill()
        self.assertTrue(eventually(lambda: not devices_of(self.marker.encode())))

    def test_a_program_ends_with_a_device_that_is_killed(self):
        program = self.start_slow_kernel(stderr=subprocess.PIPE)
        os.kill(*devices_of(self.marker.encode()), signal.SIGKILL)
        self.assertEqual(program.wait(), 2)
        self.assertIn(b"The virtual GPU failed", program.stderr.read())


class Processes(unittest.TestCase):
    def test_a_child_has_a_device_only_if_it_was_forked_first(self):
        self.assertEqual(programs.run(waits(), "forks_first").stdout, "0\n0\n")
        run = programs.run(waits(), "forks_later")
        self.assertEqual(run.stdout, "cudaErrorInitializationError\ncudaSuccess\n")
        self.assertIn("Fork before the first CUDA call", run.stderr)

    def test_a_compressed_kernel_in_a_shared_library(self):
        source = HERE / "library.cu"
        # Before CUDA 12.8 there is only LZ4.
        has_modes = "--compress-mode" in programs.call(options.nvcc, "--help")
        for mode in ["speed", "size"] if has_modes else [None]:
            with self.subTest(mode), tempfile.TemporaryDirectory() as folder:
                compiled, library = Path(folder) / "library.o", Path(folder) / "library.so"
                flags = ["-Xfatbin=-compress-all", "-Xcompiler=-fPIC", *([f"--compress-mode={mode}"] if mode else [])]
                programs.call(*programs.compiler(source, options), *flags, "-c", source, "-o", compiled)
                programs.call("c++", "-shared", compiled, "-o", library, *programs.client_libraries(options))
                run = programs.run(sys.executable, "-c", f"import ctypes; ctypes.CDLL('{library}').run()")
                (finding,) = run.findings()
                self.assertEqual(lines_of(finding), [marks(source, "at")["library"]])
                self.assertIn("`values` (124 bytes, allocated at line 15)", finding["message"])
                self.assertEqual(run.stdout, "cudaErrorCudartUnloading\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    programs.add_options(parser)
    options, rest = parser.parse_known_args()
    unittest.main(argv=[sys.argv[0], *rest])
