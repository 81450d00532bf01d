"""Runs programs on the virtual GPU, and reads what they report and print."""

import argparse
import functools
import json
import os
import pty
import re
import signal
import struct
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path
from unittest import mock

HERE = Path(__file__).resolve().parent
sys.path.append(str(HERE.parent / "conformance"))
import programs  # noqa: E402

# Name: the kind, the severity, and words that the message must hold.
MISTAKES = {
    "large_block": ("api", "error", "`fill` did not run, because its block is 32 x 1 x 64"),
    "empty_grid": ("api", "error", "its grid is 0 x 1 x 1"),
    "shared_memory": ("api", "error", "49152 bytes of dynamic shared memory, not 1048576"),
    "failed_assert": ("api", "error", "device-side assert triggered"),
    "long_copy": ("api", "error", "ends 96 bytes past `deviceInput` (32 bytes"),
    "whole_segments": ("out-of-bounds", "warning", "writes 3072 bytes past the end of a host array of 1024"),
    "small_host_array": ("out-of-bounds", "error", "reads 300000 bytes past the end"),
    "overrun_after_many_arrays": ("out-of-bounds", "warning", "reads 400 bytes past the end of a host array of 400"),
    "rows_of_pointers": ("out-of-bounds", "error", "copies pointers, not rows"),
    "memset_of_a_float": ("api", "warning", "-500, which does not fit a byte"),
    "swapped_copy": ("api", "error", "the destination should be device memory"),
    "copy_after_free": ("api", "error", "freed at line"),
    "plain_copy_to_constant": ("api", "error", "cudaMemcpyToSymbol"),
    "long_symbol_copy": ("api", "error", "ends 4 bytes past __constant__ `mask`"),
    "negative_size": ("api", "error", "asks for -4 bytes"),
    "double_free": ("api", "error", "`first`"),
    "free_of_host_memory": ("api", "warning", "ordinary host memory"),
    "free_after_reset": ("api", "warning", "memory that is gone"),
    "lost_output": ("api", "warning", "printf is lost"),
    "second_device": ("api", "warning", "no device 1"),
    "destroyed_stream": ("api", "error", "the stream has been destroyed"),
    "leaked_memory": ("leak", "warning", "`deviceOutput` (400 bytes"),
    "leaked_stream": ("leak", "warning", "stream"),
    "leaked_handle": ("leak", "warning", "cuBLAS handle"),
    "missing_wait": ("race", "error", "without having waited"),
    "reused_buffer": ("race", "error", "The host changed pinned `staging`"),
    "file_read_into_a_busy_buffer": ("race", "error", "The host changed pinned `staging`"),
    "missing_wait_for_kernel": ("race", "error", "byte 12 of managed `values`"),
    "host_reads_device_memory": ("out-of-bounds", "error", "device memory: `device`"),
    "plain_free_of_device_memory": ("out-of-bounds", "error", "device memory: `device`"),
    "host_reads_freed_memory": ("out-of-bounds", "error", "had been freed: managed `values`"),
    "leading_dimension": ("api", "error", "`lda >= 8`, not `lda = 4`"),
    "small_matrix": ("out-of-bounds", "error", "In cublasSger, A needs 256 bytes"),
    "host_vector": ("out-of-bounds", "error", "x points to ordinary host memory"),
}

# Cases that are right either way, and share the file only to spare a compile.
RIGHT = {"general_products"}

# The C library's functions that libcudart stands in front of.
REPLACED = {"malloc", "calloc", "realloc", "free"}
REPLACED |= {"read", "write", "pread", "pwrite", "pread64", "pwrite64", "fread", "fwrite", "writev"}

# A tail call leaves no frame, and so no line.
OPTIMISED = ("-O2", "-Xcompiler", "-fno-optimize-sibling-calls")

# Calls the library by its symbols, as a binding for another language does. The _v2 is CUDA 12's.
COMPARE_PROPERTIES = """
import ctypes, sys
runtime = ctypes.CDLL(sys.argv[1])
plain, second = ctypes.create_string_buffer(2048), ctypes.create_string_buffer(2048)
print(runtime.cudaGetDeviceProperties(plain, 0), runtime.cudaGetDeviceProperties_v2(second, 0), plain.raw == second.raw)
"""

# Loads each of the files as a library of kernels, and prints the driver's codes.
LOAD_IMAGES = """
import ctypes, sys
driver, library = ctypes.CDLL(sys.argv[1]), ctypes.c_void_p()
driver.cuInit(0)
print(*(driver.cuLibraryLoadFromFile(ctypes.byref(library), path.encode(), None, None, 0) for path in sys.argv[2:]))
"""


@functools.cache
def built(name, flags=()):
    return programs.build_virtual(HERE / f"{name}.cu", options, flags)


def marked(name, case):
    source = HERE / f"{name}.cu"
    (line,) = [n for n, text in enumerate(source.read_text().splitlines(), 1) if text.endswith(f"// at: {case}")]
    return {"file": str(source), "line": line}


def mistake(case, *words):
    return programs.run(built("mistakes"), case, *words)


def ending(case, **environment):
    with mock.patch.dict(os.environ, environment):
        return programs.run(built("endings"), case)


class Findings(unittest.TestCase):
    def check_every_mistake(self, program):
        for case, (kind, severity, words) in MISTAKES.items():
            with self.subTest(case):
                (finding,) = programs.run(program, case).findings()
                self.assertEqual((finding["kind"], finding["severity"]), (kind, severity))
                self.assertEqual(finding["locations"][0], marked("mistakes", case))
                self.assertIn(words, finding["message"])
                self.assertNotRegex(finding["message"], r"0x|_Z")
                twin = programs.run(program, case, "fixed")
                self.assertEqual((twin.status, twin.findings(), twin.stderr), (0, [], ""))

    def test_each_mistake_is_found_at_its_line_and_its_twin_is_silent(self):
        cases = re.findall(r"CASE\((\w+)\)", (HERE / "mistakes.cu").read_text())
        self.assertEqual(set(MISTAKES) | RIGHT, set(cases))
        self.check_every_mistake(built("mistakes"))

    def test_lines_survive_inlining(self):
        self.check_every_mistake(built("mistakes", OPTIMISED))

    def test_lines_lead_out_of_thrust(self):
        (finding,) = programs.run(built("thrust"), "leak").findings()
        self.assertEqual(finding["locations"], [marked("thrust", "leak")])
        self.assertEqual(programs.run(built("thrust"), "leak", "fixed").findings(), [])

    def test_a_copy_past_a_host_array_is_survived(self):
        self.assertEqual(mistake("whole_segments").status, 0)
        self.assertEqual(mistake("small_host_array").status, 0)

    def test_repeats_fold(self):
        self.assertEqual(mistake("empty_grid").findings()[0]["count"], 3)
        self.assertEqual(mistake("leaked_memory").findings()[0]["count"], 2)

    def test_a_copy_to_pinned_memory_arrives_only_with_the_wait(self):
        self.assertEqual(mistake("missing_wait").stdout, "0\n")
        self.assertEqual(mistake("missing_wait", "fixed").stdout, "1\n")


class Printing(unittest.TestCase):
    def on_a_terminal(self, **environment):
        ours, theirs = pty.openpty()
        subprocess.run([built("mistakes"), "second_device"], stderr=theirs, env=environment, check=True)
        text = os.read(ours, 4096).decode()
        os.close(ours)
        os.close(theirs)
        return text

    def test_a_finding_has_its_place_source_cause_and_count(self):
        run = mistake("empty_grid")
        (finding,) = run.findings()
        line = finding["locations"][0]["line"]
        self.assertIn(f"mistakes.cu:{line}: error: {finding['message']} [api]\n", run.stderr)
        self.assertIn(f"{line} | fill<<<", run.stderr)
        self.assertEqual(run.stderr.count(finding["cause"]), 1)
        self.assertIn("1 error and 0 warnings", run.stderr)
        self.assertIn("3 times", run.stderr)
        self.assertEqual(run.stdout, "")

    def test_colour_needs_a_terminal(self):
        self.assertNotIn("\033", mistake("second_device").stderr)
        self.assertIn("\033[", self.on_a_terminal())
        self.assertNotIn("\033", self.on_a_terminal(NO_COLOR="1"))

    def test_quiet_still_reports(self):
        run = ending("null_pointer", WB_VGPU_QUIET="1")
        self.assertEqual((run.stderr, len(run.findings())), ("", 1))


class Endings(unittest.TestCase):
    def test_a_crash_is_placed_and_keeps_its_signal(self):
        for case, number, words in [
            ("null_pointer", signal.SIGSEGV, "null"),
            ("bad_host_buffer", signal.SIGSEGV, "not its own"),
            ("stack_overflow", signal.SIGSEGV, "stack"),
            ("aborted", signal.SIGABRT, "aborted"),
        ]:
            with self.subTest(case):
                run = ending(case)
                message = run.report["crash"].pop("message")
                self.assertEqual((run.status, run.report["crash"]), (-number, marked("endings", case)))
                self.assertIn(words, message)
                self.assertIn(message, run.stderr)

    def test_findings_survive_any_end(self):
        for case in ["null_pointer", "killed", "terminated_in_a_kernel"]:
            with self.subTest(case):
                self.assertEqual([finding["kind"] for finding in ending(case).findings()], ["api"])

    def test_a_kernel_that_nothing_can_release_is_stopped_and_placed(self):
        run = ending("endless_kernel")
        self.assertEqual((run.status, run.stdout), (1, ""))
        self.assertEqual(run.report["endless"], {"kernel": "spin", "deadlock": True, **marked("endings", "endless_kernel")})
        self.assertIn("`spin` never ends", run.stderr)

    def test_a_signal_names_the_kernel_only_if_one_is_running(self):
        in_kernel, on_host = ending("terminated_in_a_kernel"), ending("terminated_on_the_host")
        self.assertEqual((in_kernel.status, on_host.status), (-signal.SIGTERM, -signal.SIGTERM))
        self.assertEqual(in_kernel.report["endless"]["kernel"], "count_for_ever")
        self.assertNotIn("deadlock", in_kernel.report["endless"])
        self.assertNotIn("endless", on_host.report)
        self.assertEqual(on_host.report["interrupted"]["line"], marked("endings", "terminated_on_the_host")["line"])
        self.assertEqual([kernel["name"] for kernel in on_host.report["kernels"]], ["increment"])

    def test_what_is_missing_is_named(self):
        for case, name in [("sharing", "cudaIpcCloseMemHandle"), ("driver", "cuIpcCloseMemHandle")]:
            run = ending(case, WB_VGPU_QUIET="1")
            self.assertEqual((run.status, run.report["unsupported"]), (2, name))
            self.assertIn(name, run.stderr)
        run = ending("sharing")
        self.assertEqual(run.stdout, "before\n")
        self.assertIn(f"endings.cu:{marked('endings', 'sharing')['line']}: unsupported", run.stderr)

    def test_a_host_without_the_memory_is_not_the_programs_fault(self):
        run = programs.run("sh", "-c", 'ulimit -d 200000; exec "$0" large_allocation', built("endings"))
        self.assertEqual((run.status, run.findings()), (2, []))
        self.assertIn("memory", run.report["unsupported"])

    def test_a_report_does_not_replace_a_pipe(self):
        with tempfile.TemporaryDirectory() as folder:
            pipe = Path(folder) / "report"
            os.mkfifo(pipe)
            with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)) as reader:
                subprocess.run([built("endings"), "traffic"], env={"WB_VGPU_REPORT": pipe}, check=True)
                self.assertEqual(json.load(reader)["format"], 1)
            self.assertTrue(pipe.is_fifo())

    def test_giving_up_is_no_leak(self):
        run = ending("gives_up")
        self.assertEqual((run.status, run.report["findings"]), (3, []))

    def test_a_forked_child_reports_nothing(self):
        self.assertEqual(ending("forks").stderr, "")


class Counts(unittest.TestCase):
    def test_copies_and_streams(self):
        report = ending("traffic").report
        expected = {"host_to_device_bytes": 100, "device_to_host_bytes": 24, "device_to_device_bytes": 40}
        self.assertEqual((report["format"], report["copies"], report["streams"]), (1, expected, 2))

    def test_many_launches(self):
        run = ending("many_launches")
        self.assertEqual((run.stdout, run.report["kernels"][0]["launches"]), ("100000\n", 100000))

    def test_a_library_call_counts_as_a_kernel(self):
        (call,) = mistake("small_matrix", "fixed").report["kernels"]
        counts = [call[key] for key in ("name", "library", "flops", "global_load_bytes", "global_store_bytes")]
        self.assertEqual(counts, ["cublasSger", True, 2 * 32, 4 * (8 + 4 + 32), 4 * 32])


class Libraries(unittest.TestCase):
    def test_per_thread_names_resolve(self):
        program = built("endings", ("--default-stream", "per-thread"))
        # The estimate's timeline names the stream, which differs.
        own, legacy = programs.run(program, "traffic").report, ending("traffic").report
        self.assertEqual(own | {"estimate": None}, legacy | {"estimate": None})
        self.assertEqual(programs.run(program, "many_launches").stdout, "100000\n")
        self.assertEqual(programs.run(program, "semaphores").report["unsupported"], "cudaSignalExternalSemaphoresAsync")

    def test_thrust_runs_on_a_newer_card_than_it_was_compiled_for(self):
        for architecture in "sm_75", "sm_90":
            with self.subTest(architecture), mock.patch.dict(os.environ, WB_VGPU_ARCH=architecture):
                run = programs.run(built("thrust"), "sum")
                self.assertEqual((run.status, run.stdout, run.findings()), (0, "28\n", []), run.stderr)

    def test_each_runtime_lays_out_properties_as_its_toolkit_does(self):
        for major, printed in (12, "0 0 True\n"), (13, "0 0 False\n"):
            library = options.build.resolve() / "lib" / "wb" / f"libcudart.so.{major}"
            self.assertEqual(programs.call(sys.executable, "-c", COMPARE_PROPERTIES, library), printed)

    def test_a_damaged_fat_binary_is_an_invalid_image(self):
        ptx = b".version 7.0\n.target sm_75\n.address_size 64\n".ljust(64, b"\0")

        def image(header_size, payload_size):
            entry = struct.pack("<HHIQ12xI32x", 1, 0, header_size, payload_size, 75) + ptx
            return struct.pack("<IHHQ", 0xBA55ED50, 1, 16, len(entry)) + entry

        images = [image(64, 64), image(64, 64)[:-1], image(0, 0), image(64, 1 << 40), image(64, 60)]
        with tempfile.TemporaryDirectory() as folder:
            paths = [Path(folder, str(number)) for number in range(len(images))]
            for path, contents in zip(paths, images):
                path.write_bytes(contents)
            run = programs.run(sys.executable, "-c", LOAD_IMAGES, options.build.resolve() / "lib/wb/libcuda.so.1", *paths)
        self.assertEqual(run.stdout, "0 200 200 200 200\n", run.stderr)

    def test_gemm_ex_runs_in_full_and_in_reduced_precision(self):
        self.assertEqual(mistake("general_products", "fixed").stdout, "111\n111\n")
        self.assertEqual(mistake("general_products").stdout, "111\n111\n")

    def test_no_name_can_clash_with_a_programs_own(self):
        folder = options.build / "lib" / "wb"
        libraries = [*folder.glob("libcudart.so.*"), *folder.glob("libcublas.so.*")]
        self.assertEqual(len(libraries), 4)
        for library in libraries:
            with self.subTest(library.name):
                names = re.findall(r"^\w+ [B-Z] (\S+)$", programs.call("nm", "-D", "--defined-only", library), re.M)
                versioned = [name for name in names if name.endswith(f"@@{library.name}")]
                self.assertRegex(" ".join(versioned), r"\b(cudaMalloc|cublasSgemm_v2)@")
                others = {name for name in names if not re.match("vgpu_|VGPU_|wb_", name)} - set(versioned)
                self.assertLessEqual(others, REPLACED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    programs.add_options(parser)
    options, rest = parser.parse_known_args()
    unittest.main(argv=[sys.argv[0], *rest])
