"""wb run and wb build with several sources and nvcc's flags, and the advice when one is missing."""

import subprocess
import unittest

from wb_case import ROOT, WbCase

PROGRAMS = ROOT / "tests/cli/programs"


class SeveralFiles(WbCase):
    def run_it(self, *arguments, status):
        return self.wb("run", "--device=cpu", *arguments, status=status)

    def test_cuda_c_and_cxx_with_the_usual_flags(self):
        self.write("my $libs/poke.cuh", "#pragma once\n__global__ void poke(int *p) { p[CELLS] = 1; }\n")
        self.write("src/kernels.cu", '#include <poke.cuh>\n#include "launch.cu"\n'
                                     "#ifdef __CUDA_ARCH__\nstatic_assert(__CUDA_ARCH__ == 860);\n#endif\n")
        self.write("src/launch.cu", "void launch(int *p) { poke<<<1, 1>>>(p); }\n")
        self.write("src/count.c", "int count(void) { int class = CELLS; return class; }\n")
        self.write("system/by_macro.h", "enum { SYSTEM = 5 };\n")
        self.write("forced.h", "#define FORCED 6\n")
        self.write("src/main.cpp", """#include <cuda_runtime.h>
            #include <stdio.h>
            #define HEADER <by_macro.h>
            #include HEADER
            #if defined(__CUDACC__) || !defined(__OPTIMIZE__) || __cplusplus < 202002
            #error not as the flags say
            #endif
            extern "C" int count(), seven(), eight();
            void launch(int *);
            int main(int, char **argv) {
                int *cells;
                cudaMalloc(&cells, count() * sizeof(int));
                cudaMemset(cells, 0, 999);
                launch(cells);
                cudaFree(cells);
                printf("%s %d %d %d %d %d", argv[1], HOST, SYSTEM, FORCED, seven(), eight());
            }""")
        self.write("lib/seven.c", "int seven(void) { return 7; }")
        self.write("eight.c", "int eight(void) { return 8; }")
        subprocess.run("cc -shared -fPIC lib/seven.c -o lib/libseven.so && cc -c eight.c",
                       shell=True, cwd=self.folder, check=True)
        run = self.run_it(
            "src/main.cpp", "src/kernels.cu", "src/launch.cu", "src/count.c", "eight.o", "forced.h",
            "-I", "my $libs", "-isystem=system", "-include", "forced.h", "-DCELLS=8", "-O2", "-std=c++20",
            "-Xcompiler", "-Wall,-DHOST=4", "-Llib", "-lseven", "-lcudart", "-lm", "-m64", "-g",
            "-gencode", "arch=compute_86,code=sm_86", "-gencode=arch=compute_35,code=sm_35",
            "--", "-O3", status=1)
        self.assertEqual(run.stdout, "-O3 4 5 6 7 8")
        self.assertIn("my $libs/poke.cuh:2: error: out-of-bounds", run.stderr)
        self.assertIn("src/main.cpp:13: error:", run.stderr)

    def test_device_code_across_files(self):
        self.write("main.cu", """#include <stdio.h>
            __device__ void store(int *p, int i);
            __global__ void fill(int *p) { store(p, threadIdx.x); }
            int main() { int *p, last; cudaMalloc(&p, 16); fill<<<1, 5>>>(p);
                         cudaMemcpy(&last, p + 3, 4, cudaMemcpyDeviceToHost); printf("%d", last); }""")
        self.write("store.cu", "#ifdef __CUDA_ARCH__\n__device__ void store(int *p, int i) { p[i] = __CUDA_ARCH__ + i; }\n#endif\n")
        self.assertIn("Add -rdc=true", self.run_it("main.cu", "store.cu", status=1).stderr)
        self.wb("build", "main.cu", "store.cu", "-rdc=true", "-arch=sm_80", "-o", "fill", "--device=cpu", status=0)
        run = subprocess.run([self.folder / "fill"], capture_output=True, text=True)
        self.assertEqual(run.stdout, "803")
        self.assertRegex(run.stderr, r"^store.cu:2: error: .*out-of-bounds")

    def test_a_lambda_needs_its_flag(self):
        self.assertIn("Add --extended-lambda", self.run_it(PROGRAMS / "lambda.cu", status=1).stderr)
        self.assertEqual(self.run_it(PROGRAMS / "lambda.cu", "--extended-lambda", status=0).stdout, "6\n")

    def test_there_is_no_main(self):
        messages = self.run_it(PROGRAMS / "solve-only.cu", status=1).stderr
        self.assertIn("There is no main(). Write one", messages)
        self.assertNotIn("crt1", messages)

    def test_other_advice(self):
        self.write("other.c", "int other;\n")
        for source, advice in [
            ('#include "far.h"\n', "name that with -I"),
            ("template <class T> concept Any = true;\n", "Add -std=c++20"),
            ("__global__ void k(int *p) { p[threadIdx.x] = 1; }\n", "Add -x cu"),
            ("int main() { return absent; }\n", "It does not compile.\n"),
        ]:
            self.write("a.cpp", source)
            self.assertIn(advice, self.run_it("a.cpp", "other.c", status=1).stderr)


if __name__ == "__main__":
    unittest.main()
