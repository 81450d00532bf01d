"""Sources as people save them, and whose fault a failed build is."""

import os
import shutil
import unittest

from wb_case import WbCase

MAIN = "int main() { return 0; }\n"


class Sources(WbCase):
    def build(self, source, status, env=None):
        self.write("a.cu", source)
        return self.record("device-query", "a.cu", status=status, env=env)

    def test_odd_names_line_ends_and_headers(self):
        name = 'my lab/src/é $HOME,`x` "1".c'
        self.write("my lab/wb.h", "#error the vendored header\n")
        self.write("my lab/src/wb.h", "#error the vendored header\n")
        self.write(
            "my lab/src/parts/kernel.cuh",
            '#pragma once\r#include "../wb.h"\r__global__ void poke(int *p) { p[1] = 1; }\r',
        )
        self.write(
            name,
            '\ufeff#include "../wb.h"\r\n  # include "parts/kernel.cuh" // twice\r\n#include <parts/kernel.cuh>\r\n'
            "int main() {\r\n  int *cell; cudaMalloc(&cell, 4);\r\n  poke<<<1, 1>>>(cell); cudaDeviceSynchronize();\r\n"
            '  std::cout << "needs the full header";\r\n}',
        )
        (self.folder / "odd, $tmp").mkdir()
        case = self.record("mp0", name, status=1, env={"TMPDIR": str(self.folder / "odd, $tmp")})[
            "cases"
        ][0]
        self.assertEqual((case["status"], case["output"]), ("defect", "needs the full header"))
        places = [
            (place["file"], place["line"])
            for finding in case["findings"]
            for place in finding["locations"][:1]
        ]
        self.assertEqual(places, [("my lab/src/parts/kernel.cuh", 3), (name.replace('"', "_"), 5)])
        self.assertEqual(os.listdir(self.folder / "odd, $tmp"), [])

    def test_a_compile_error_is_shown_once(self):
        self.write("my.cu", "#include <wb.h>\nint main() { return absent; }\n")
        output = self.wb("test", "mp1", "my.cu", status=1).stdout
        self.assertEqual(output.count('my.cu(2): error: identifier "absent" is undefined'), 1)
        self.assertIn("compile-error", output)
        self.assertNotIn("program.cu", output)

    def test_an_import_that_needs_a_plain_pointer(self):
        self.write("v.raw", "2\n1.5\n2\n")
        self.write(
            "a.cu",
            "#include <wb.h>\nint main() { int n;\n"
            'float *v = reinterpret_cast<float *>(\n wbImport("v.raw", &n));\n'
            'printf("%g;", v[0] + v[1]); }',
        )
        self.assertIn("3.5;", self.wb("run", "a.cu", "--device", "cpu", status=0).stdout)

    def test_utf16_is_named(self):
        record = self.build(MAIN.encode("utf-16"), status=1)
        self.assertEqual((record["status"], record["score"]), ("compile-error", 0))
        self.assertIn("UTF-16", record["message"])

    def test_the_students_own_faults(self):
        for source, words in [
            (
                "__global__ void k(char *p) { __shared__ char s[80000]; s[*p] = 1; *p = s[p[1]]; }"
                + MAIN,
                "too much shared data",
            ),
            (
                "void cudaHelper(int); int main() { cudaHelper(1); }",
                "\na.cu:1: undefined reference to `cudaHelper(int)'",
            ),
        ]:
            record = self.build(source, status=1)
            self.assertEqual(record["status"], "compile-error")
            self.assertIn(words, record["compiler_output"])

    def test_what_we_lack_is_unsupported(self):
        for source, words in [
            ("__global__ void k(int *p) { *p = __reduce_add_sync(~0u, 1); }" + MAIN, "newer than"),
            (
                "__global__ void child() {} __global__ void k() { child<<<1, 1>>>(); }" + MAIN,
                "dynamic parallelism",
            ),
            (
                'extern "C" int cufftDestroy(int); int main() { return cufftDestroy(0); }',
                "cufftDestroy",
            ),
            ("#include <cutensor_absent.h>\n" + MAIN, "cutensor_absent.h"),
        ]:
            record = self.build(source, status=2)
            self.assertEqual((record["status"], record["score"]), ("unsupported", None))
            self.assertIn(words, record["message"])

    def test_a_compiler_that_fails_on_anything_or_crashes_is_our_failure(self):
        for fault in ["*.cu*) exit 1", "*program.cu*) exit 139"]:
            script = f'#!/bin/sh\ncase "$*" in {fault};; esac\nexec {shutil.which("gcc")} "$@"\n'
            self.write("bin/gcc", script).chmod(0o755)
            record = self.build(
                MAIN, status=2, env={"PATH": f"{self.folder}/bin:{os.environ['PATH']}"}
            )
            self.assertEqual((record["status"], record["score"]), ("grader-error", None))


if __name__ == "__main__":
    unittest.main()
