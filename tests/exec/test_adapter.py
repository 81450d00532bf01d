"""What `wb exec` does to tools and libraries, what it leaves alone, and binaries that cannot work."""

import os
import re
import subprocess
import unittest

from exec_case import ExecCase

NVCC = os.environ["WB_NVCC"]
LAUNCH = """
__global__ void kernel() { %s }
int main() { kernel<<<1, 1>>>(); return cudaDeviceSynchronize(); }
"""
DEFAULT = "90"
REBUILD = "Build it afresh inside `wb exec`"


class Arguments(ExecCase):
    def plan(self, flags, setting=""):
        return self.exec(f"{setting} nvcc --dryrun -c a.cu {flags}").stderr

    def assert_for_the_virtual_gpu(self, plan, target):
        self.assertEqual(set(re.findall(r"(?:compute|sm|lto)_(\d+)", plan)), {target}, plan)
        self.assertIn("kind=ptx", plan.replace("profile=compute", "kind=ptx"))
        self.assertNotIn("warning", plan)

    def test_every_way_to_name_a_target(self):
        self.write("inner.txt", "-gencode 'arch=compute_30,code=sm_30'")
        self.write("outer.txt", '-DKEPT="a b"\r\n--options-file inner.txt\r\n')
        for flags, target in (
            ("", DEFAULT),
            ("-arch sm_20", "75"),
            ("-arch=all", DEFAULT),
            ("--gpu-architecture=compute_50 --gpu-code sm_50,sm_52", "75"),
            ("-arch=compute_80 -code=sm_80,sm_87", "86"),
            ("--generate-code=arch=compute_89,code=[sm_89] -gencode arch=compute_70,code=sm_70", "89"),
            ("-arch=sm_90a", "90"),
            ("-arch=sm_120", "90"),
            ("-dlto -rdc=true -gencode arch=compute_80,code=lto_80", "80"),
            ("-G", DEFAULT),
            ("-optf outer.txt", "75"),
        ):
            with self.subTest(flags):
                self.assert_for_the_virtual_gpu(self.plan(flags), target)
        self.assertIn("compute_90a", self.plan("-arch=sm_90a"))
        self.assertIn("KEPT=a b", self.plan("-optf outer.txt"))
        plan = self.plan("", "NVCC_APPEND_FLAGS='-arch=sm_35 -DKEPT'")
        self.assert_for_the_virtual_gpu(plan, "75")
        self.assertIn("KEPT", plan)

    def test_another_tools_option_is_kept(self):
        self.assertIn(" -code ", self.plan("-Xcompiler -code"))

    def test_the_toolkits_headers_keep_their_place_in_the_search(self):
        self.write("other/cuda_runtime_api.h", "#error another toolkit\n")
        self.write("a.c", "#include <cuda_runtime_api.h>\n")
        self.exec("gcc -c a.c && gcc -c a.c -I$WB_EXEC/include -Iother")

    def test_a_static_library_becomes_shared_however_it_is_named(self):
        self.write("a.c", "int cudaDeviceReset(void); int main(void) { return cudaDeviceReset(); }")
        self.write("words", "a.o '-lcudart_static'")
        self.exec("gcc -c a.c")
        for words in (
            "a.o -lcudart_static",
            "a.o -Wl,-Bstatic -l:libcudart_static.a -Wl,-Bdynamic",
            "a.o /elsewhere/libcudart_static.a",
            "@words",
        ):
            with self.subTest(words):
                run = self.exec(f"gcc {words} && ./a.out && readelf -d a.out")
                self.assertEqual(run.report["programs"], 1)
                self.assertNotIn("PATH", run.stdout)

    def test_libraries_that_need_libraries(self):
        """The project's own finds the runtime. One of NVIDIA's finds its sibling, not ours."""
        self.write("own.c", "int cudaDeviceReset(void); int own(void) { return cudaDeviceReset(); }")
        self.write("main.c", "int own(void); int main(void) { return own(); }")
        self.write("sibling.c", "int private_call(void) { return 0; }")
        self.write("theirs.c", "int private_call(void); int own(void) { return private_call(); }")
        run = self.exec(
            """set -e
            gcc -shared -fPIC own.c -lcudart_static -o libown.so
            gcc main.c ./libown.so && ./a.out
            gcc -shared -fPIC sibling.c -o libcublasLt.so.13
            gcc -shared -fPIC theirs.c -L. -l:libcublasLt.so.13 -Wl,-rpath,$PWD -o libtheirs.so
            gcc main.c ./libtheirs.so"""
        )
        self.assertEqual(run.report["programs"], 1)

    def test_a_math_library_works_without_the_runtime_being_named(self):
        for library, call in ("cufft", "cufftGetVersion"), ("curand", "curandGetVersion"):
            self.write("a.c", f"int {call}(int *); int main(void) {{ int version; return {call}(&version); }}")
            self.exec(f"gcc a.c -Wl,--as-needed -l{library} && ./a.out")

    def test_cmake_3_22_sees_no_other_target_than_it_asked_for(self):
        self.write("a.cu", "")
        output = self.exec("nvcc -v --ptx -gencode=arch=compute_61,code=sm_61 a.cu").stderr
        self.assertIn("-arch=compute_75", output)
        self.assertNotIn("-arch compute_", output)

    def test_other_libraries_say_what_is_unsupported(self):
        for library, call in ("cuda", "cuIpcCloseMemHandle"), ("cusparse", "cusparseCreate"):
            self.write("a.c", f"int {call}(void); int main(void) {{ return {call}(); }}")
            if self.exec(f"nm -D $WB_EXEC/lib/lib{library}.so").stdout.count(call) == 0:
                self.assertNotEqual(library, "cuda")  # a toolkit may lack the others' headers
                continue
            run = self.exec(f"gcc a.c -l{library} && ./a.out", status=2)
            self.assertIn(call, run.report["message"])
            self.assertNotIn(REBUILD, run.stderr)


class Binaries(ExecCase):
    def test_code_for_a_newer_card_builds_and_is_unsupported(self):
        self.write("a.cu", LAUNCH % 'asm("cp.async.wait_all;");')
        on_an_older = ("exec", "--device=cpu", "-arch=sm_75", "--")
        self.assertIn("compiles for sm_80", self.wb(*on_an_older, "nvcc", "-arch=sm_80", "a.cu", status=0).stderr)
        self.assertIn("newer than compute", self.wb(*on_an_older, "./a.out", status=2).stderr)

    def test_an_error_is_shown_once(self):
        self.write("a.cu", "#error mistaken\n")
        run = self.exec("WB_VGPU_ARCH=sm_75 nvcc -arch=sm_80 -c a.cu", status=1)
        self.assertEqual(run.stderr.count("error: #error mistaken"), 1)

    def test_built_outside(self):
        self.write("a.cu", LAUNCH % "")
        compile_outside = [NVCC, "-gencode=arch=compute_75,code=sm_75", "-c", "a.cu"]
        subprocess.run(compile_outside, cwd=self.folder, check=True)
        run = self.exec("g++ a.o -lcudart && ./a.out", status=2)
        self.assertIn(f"without PTX. {REBUILD}", run.report["message"])
        self.assertNotIn("limit of wb", run.stderr)

        subprocess.run([NVCC, "a.o", "-Xlinker=-s", "-o", "whole"], cwd=self.folder, check=True)
        run = self.exec("./whole", status=2)
        self.assertIn(f"linked statically into ./whole. {REBUILD}", run.report["message"])


class Command(ExecCase):
    def test_usage(self):
        self.assertIn("a command must follow", self.wb("exec", status=2).stderr)
        self.assertIn("a command must follow", self.wb("exec", "--", status=2).stderr)
        self.assertIn("cannot run ./none", self.wb("exec", "--", "./none", status=2).stderr)
        self.assertEqual(self.wb("exec", "echo", "--report", status=0).stdout, "--report\n")

    def test_a_failed_command(self):
        report = self.exec("exit 7", status=1).report
        self.assertEqual((report["status"], report["exit_code"]), ("crashed", 7))

    def test_a_report_replaces_no_other_file(self):
        self.write("notes", "mine")
        self.wb("exec", "--report", "notes", "--", "touch", "ran", status=2)
        self.assertEqual([path.read_text() for path in self.folder.iterdir()], ["mine"])

    def test_the_commands_temporary_files_stay_and_ours_go(self):
        (self.folder / "tmp").mkdir()
        self.exec("touch $TMPDIR/kept", env={"TMPDIR": str(self.folder / "tmp")})
        self.assertEqual(os.listdir(self.folder / "tmp"), ["kept"])

    def test_wb_within_it_is_not_adapted(self):
        script = f"'{self.command}' exec --device gpu -- nvcc --dryrun -arch=sm_90 -c a.cu"
        self.assertIn("compute_90", self.exec(script, env={"LD_LIBRARY_PATH": os.environ["DRIVER"]}).stderr)

    def test_a_real_gpu_gets_the_command_as_it_is(self):
        card = {"LD_LIBRARY_PATH": os.environ["DRIVER"]}
        outside = subprocess.check_output(["env"], env={**os.environ, **card}, text=True)
        for device in "gpu", "auto":
            run = self.wb("exec", "--device", device, "--", "env", env=card, status=0)
            self.assertEqual(run.stdout, outside)
            self.assertIn("nothing is checked", run.stderr)


if __name__ == "__main__":
    unittest.main()
