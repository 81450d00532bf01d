"""Sources as people save them, and whose fault a failed build is."""

import json
import os
import shutil
import subprocess
import unittest

from wb_case import WB, WbCase

NVCC = os.environ["NVCC"]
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
        self.assertEqual(output.count('my.cu:2: error: identifier "absent" is undefined'), 1)
        self.assertIn("compile-error", output)
        self.assertNotIn("program.cu", output)

    def test_any_character_in_the_temporary_folders_name(self):
        odd = self.folder / 'a"b $(touch run) `touch run` \\ : \n'
        odd.mkdir()
        source = "__global__ void k() {} int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }"
        self.assertEqual(self.build(source, status=0, env={"TMPDIR": str(odd)})["status"], "passed")
        self.assertEqual(list(self.folder.rglob("run")), [])

    def test_a_typo_costs_one_more_compile_at_most(self):
        plan = subprocess.run([NVCC, "--dryrun", "-c", "a.cu"], capture_output=True, text=True).stderr
        if plan.index("#$ ptxas") < plan.index("#$ cudafe++"):
            self.skipTest("this nvcc compiles for the device first")
        log = self.folder / "log"
        self.write("nvcc", f'#!/bin/sh\necho "$*" >>{log}\nexec {NVCC} "$@"\n').chmod(0o755)
        for typo in ["int main() { int n; auto *p = wbImport(0, &n); return absent; }",
                     "int onHost(); __global__ void k(int *p) { *p = onHost(); }",
                     '#include "absent.h"']:
            log.write_text("")
            self.build(f"#include <wb.h>\n{typo}\n", status=1, env={"WB_NVCC": str(self.folder / "nvcc")})
            self.assertIn(log.read_text().count("program.cu") + log.read_text().count("control.cu"), (1, 2))

    def test_a_library_header_has_all_of_cmath_though_the_program_never_says_std(self):
        self.write("library/largest.h", """#ifdef __CUDA_ARCH__
            #define LARGEST std::numeric_limits<short>::digits
            #else
            #define LARGEST 0
            #endif""")
        self.write("a.cu", """#include <stdio.h>
            #include <largest.h>
            __global__ void k() { printf("%d", LARGEST); }
            int main() { k<<<1, 1>>>(); return cudaDeviceSynchronize(); }""")
        self.assertEqual(self.wb("run", "a.cu", "-isystem", "library", "--device=cpu", status=0).stdout, "15")

    def test_an_import_that_needs_a_plain_pointer_leaves_the_others_as_they_were(self):
        self.write("i.raw", "3\n1\n2\n3\n")
        self.write("as.h", "#define AS(T, x) reinterpret_cast<T *>(x)\n")
        self.write("a.cu", r"""#include "as.h"
            #include <wb.h>
            __global__ void k(float *p) { reinterpret_cast<float2 &>(p[0]).y = reinterpret_cast<float *>(p)[0]; }
            int main() {
                int n, *a = (int *)wbImport("i.raw", &n); float *b = reinterpret_cast<float *>(
                    wbImport("i.raw", &n));
                auto *c = wbImport("i.raw", &n), *d = wbImport("i.raw", &n);
                auto e = wbImport("i.raw", &n), f = wbImport("i.raw", &n);
                auto *g = (unsigned *)wbImport("i.raw", &n);
                if (e == NULL || !f)
                    return 1;
                printf("%d %d %g %g %g %g %d %u;", a[0], a[1], b[0], ((float *)c)[1], ((float *)d)[1],
                       AS(float, e)[2], ((int *)f)[2], g[0]);
                printf("reinterpret_cast<a>(%d%c)" R"x(" reinterpret_cast<b>(c))x", 1'0, '"');
            }""")
        run = self.wb("run", "a.cu", "--device", "cpu", status=0)
        self.assertIn('1 2 1 2 2 3 3 1;reinterpret_cast<a>(10")" reinterpret_cast<b>(c)', run.stdout)
        self.assertNotIn("warning", run.stderr)

    def test_latin1_and_gbk_compile(self):
        record = self.build(
            "#include <stdio.h>\n// café\n".encode("latin-1")
            + '__global__ void k() { printf("结果"); }\n'.encode("gbk")
            + 'int main() { char e = \'é\'; printf("résultat %d", 7 + 0 * e); }'.encode("latin-1"),
            status=0)
        self.assertRegex(record["cases"][0]["output"], "^r.sultat 7$")

    def test_utf16_and_utf32_are_for_review(self):
        for encoding in ["utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]:
            record = self.build(("\ufeff" + MAIN).encode(encoding), status=2)
            self.assertEqual((record["status"], record["score"]), ("unsupported", None))
            self.assertIn("UTF-16", record["message"])
        self.assertIn("not plain text", self.build(b"PK\3\4\0\0", status=1)["message"])

    def test_headers_in_an_include_folder_or_another_letter_case(self):
        self.write("lab/include/Kernel.cuh", "__global__ void poke(int *p) { p[1] = 1; }\n")
        self.write("lab/src/SIZE.h", "enum { SIZE = 4 };\n")
        self.write("lab/src/flat.h", "enum { THREADS = 1 };\n")
        self.write("lab/src/Math.h", "#error this is not <math.h>\n")
        self.write("lab/src/a.cu", '#include "kernel.cuh"\n#include <size.h>\n#include "parts/flat.h"\n'
                   "#include <math.h>\n"
                   "int main() { int *p; cudaMalloc(&p, SIZE); poke<<<1, THREADS>>>(p); cudaFree(p); }")
        finding = self.record("mp0", "lab/src/a.cu", status=1)["cases"][0]["findings"][0]
        self.assertEqual(finding["locations"][0]["file"], "lab/src/../include/Kernel.cuh")

    def test_a_header_that_could_be_either_of_two_is_for_review(self):
        self.write("include/old/k.h", "enum { N = 1 };\n")
        self.write("include/new/k.h", "enum { N = 2 };\n")
        record = self.build('#include "k.h"\n' + MAIN, status=2)
        self.assertIn("k.h, and several different files", record["message"])
        self.build('#include "New/k.h"\nstatic_assert(N == 2, "");\n' + MAIN, status=0)

    def test_the_students_own_faults(self):
        for source, words in [
            (
                "__global__ void k(char *p) { __shared__ char s[80000]; s[*p] = 1; *p = s[p[1]]; }"
                + MAIN,
                "too much shared data",
            ),
            (
                "void cudaHelper(int); int main() { cudaHelper(1); }",
                r"\na\.cu:1:\S* undefined reference to `cudaHelper\(int\)'",
            ),
            # Words that would name a fault of ours, if we went by them.
            ("#error fatal error: cufft.h: No such file\n", "cufft.h"),
            ('int f() asm("\\"cannot find\\""); int main() { return f(); }', "cannot find"),
        ]:
            record = self.build(source, status=1)
            self.assertEqual(record["status"], "compile-error")
            self.assertRegex(record["compiler_output"], words)

    def test_what_we_lack_is_unsupported(self):
        for source, words in [
            ('__global__ void k() { asm("wgmma.fence.sync.aligned;"); }' + MAIN, "-arch=sm_90a"),
            (
                'extern "C" int cusparseDestroy(int); int main() { return cusparseDestroy(0); }',
                "cusparseDestroy",
            ),
            ("#include <cutensor_absent.h>\n" + MAIN, "cutensor_absent.h"),
            ("#include <OpenCL/opencl.h>\n" + MAIN, "OpenCL"),
            ('extern "C" int clFinish(void *); int main() { return clFinish(0); }', "OpenCL"),
            ("#include <mpi.h>\nint main() { MPI_Init(0, 0); }", "MPI"),
            ("int main() {\n#pragma acc kernels\nfor (int i = 0; i < 9; i++) {} }", "OpenACC"),
        ]:
            record = self.build(source, status=2)
            self.assertEqual((record["status"], record["score"]), ("unsupported", None))
            self.assertIn(words, record["message"])

    def test_a_compiler_short_of_memory_is_our_failure(self):
        self.write("a.cu", "#include <iostream>\n" + MAIN)
        run = subprocess.run(["sh", "-c", 'ulimit -v 120000; exec "$0" test mp0 a.cu --json --device cpu', WB],
                             cwd=self.folder, capture_output=True, text=True)
        record = json.loads(run.stdout)
        self.assertEqual((record["status"], record["score"]), ("grader-error", None))
        self.assertIn("ulimit -v", record["message"])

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
