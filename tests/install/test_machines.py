"""wb on machines that are set up in other ways than ours, and what only `wb grade` could break."""

import csv
import os
import re
import shutil
import subprocess
import unittest
from pathlib import Path

from wb_case import ROOT, WbCase, wb

HERE = Path(__file__).parent
TOOLKIT = Path(os.environ["TOOLKIT"])
SOLUTION = (ROOT / "tests/solutions/vector-add.cu").read_text()
KERNEL = SOLUTION[SOLUTION.index("__global__"):SOLUTION.index("int main")]
USES_THE_LIBRARY = """
    std::random_device random;
    random();
    std::async(std::launch::async, [] {}).get();
    std::filesystem::create_directories("o/p");
    std::ofstream("o/p/x") << 1;
    std::filesystem::copy_file("o/p/x", "y");
    time_t now = time(0);
    puts(ctime(&now));
    std::cout << std::thread::hardware_concurrency();
    fopen("/dev/null", "w");
    tmpfile();"""


def solution_that_first(code, *headers):
    includes = "".join(f"#include <{header}>\n" for header in headers)
    return includes + SOLUTION.replace("wbArg_t args", f"{code} wbArg_t args")


class Machines(WbCase):
    def setUp(self):
        super().setUp()
        self.folder.chmod(0o755)

    def script(self, name, text):
        path = self.write(name, f"#!/bin/sh\n{text}\n")
        path.chmod(0o755)
        return path

    def doctor(self, status, env):
        output = self.wb("doctor", status=status, env=env).stdout
        if "has no Landlock" in output:
            self.skipTest("this kernel has no Landlock")
        return re.sub(r"\s+", " ", output)

    def other_toolkit(self, profile=None):
        """An nvcc in a folder of its own, whose profile leads to the real toolkit's parts."""
        (self.folder / "cuda/bin").mkdir(parents=True)
        nvcc = shutil.copy(TOOLKIT / "bin/nvcc", self.folder / "cuda/bin")
        text = (TOOLKIT / "bin/nvcc.profile").read_text().replace("$(_HERE_)", f"{TOOLKIT}/bin")
        self.write(profile or "cuda/bin/nvcc.profile", text)
        if profile:
            (self.folder / "cuda/bin/nvcc.profile").symlink_to(self.folder / profile)
        for part in ["include", "lib", "lib64", "nvvm", "targets", "bin/ptxas", "bin/cudafe++", "bin/fatbinary"]:
            if (TOOLKIT / part).exists():
                (self.folder / "cuda" / part).symlink_to(TOOLKIT / part)
        # Its tools are reached by their real paths, so the real bin/ must be one of its parts too.
        (self.folder / "cuda/real-linux-gnu").symlink_to(TOOLKIT / "bin")
        return nvcc

    def test_right_programs_get_full_marks_in_the_sandbox(self):
        main = SOLUTION.replace(KERNEL, '#include "kernel.cuh"\n')
        for name, text in {
            "ann/src/main.cu": main, "ann/include/kernel.cuh": KERNEL,
            "ann/Makefile": "main: src/main.cu\n\tnvcc -Iinclude $< -lwb -o $@\n",
            "bob/main.cu": main, "bob/Kernel.cuh": KERNEL,
            "std-things.cu": solution_that_first(
                USES_THE_LIBRARY, "filesystem", "fstream", "future", "iostream", "random", "thread"),
            "add-omp-timer.cu": solution_that_first("wbLog(TRACE, omp_get_wtime());", "omp.h"),
            "dan.cu": SOLUTION.encode("utf-16"),
            # These two fail in the sandbox alone.
            "log.cu": solution_that_first(f'fputs("a", fopen("{self.folder}/log", "w"));'),
            "link.cu": solution_that_first('if (symlink("a", "b")) abort();'),
            "abort.cu": solution_that_first('system("pause"); abort();'),
        }.items():
            self.write(f"class/{name}", text)
        run = wb("grade", "vector-add", "class", "--out", "out", "--device", "cpu", cwd=self.folder)
        if "has no Landlock" in run.stderr:
            self.skipTest("this kernel has no Landlock")
        table = (self.folder / "out/grades.csv").read_text("utf-8-sig")
        rows = {row["id"]: row for row in csv.DictReader(table.splitlines())}
        self.assertEqual(
            {name: (row["status"], row["score"]) for name, row in rows.items()},
            {**dict.fromkeys(["ann", "bob", "std-things", "add-omp-timer"], ("passed", "100")),
             **dict.fromkeys(["dan", "log", "link"], ("unsupported", "")),
             "abort": ("crashed", "0")})

    def test_a_profile_outside_the_toolkit_and_landlock_without_scopes(self):
        nvcc = self.other_toolkit(profile="etc/nvcc.profile")
        output = self.doctor(0, {"WB_NVCC": nvcc, "LD_PRELOAD": os.environ["NO_SCOPES"]})
        self.assertIn("ok sandbox the trial also works", output)

    def test_a_toolchain_from_environment_modules(self):
        """gcc runs only with one module's library, as comes from another, and libpng from a third."""
        def build(output, source, *flags):
            (self.folder / output).parent.mkdir(parents=True, exist_ok=True)
            subprocess.run(["gcc", "-x", "c", "-", "-o", output, *flags], input=source, text=True,
                           cwd=self.folder, check=True)

        build("mpfr/lib/libneeded.so", "int needed(void) { return 0; }", "-shared", "-fPIC")
        build("gcc/bin/check", "int needed(void); int main(void) { return needed(); }", "-Lmpfr/lib", "-lneeded")
        self.write("mpfr/lib/notes.txt", "secret")
        self.write("headers/include/from_module.h", "")
        self.script("binutils/bin/module-as", f'exec {shutil.which("as")} "$@"')
        self.script("binutils/bin/as", 'exec module-as "$@"')
        for tool in ["gcc", "g++"]:
            self.script(f"gcc/bin/{tool}",
                        f'{self.folder}/gcc/bin/check && command -v module-as >/dev/null &&\n'
                        f'exec {shutil.which(tool)} -include from_module.h "$@" \\\n'
                        f'$(case "$*" in *libwb.a*) echo -Wl,--no-as-needed -lneeded;; esac)')
        env = {"PATH": f"{self.folder}/gcc/bin:{self.folder}/binutils/bin:{os.environ['PATH']}",
               "LD_LIBRARY_PATH": f"{self.folder}/mpfr/lib", "LIBRARY_PATH": f"{self.folder}/mpfr/lib",
               "CPATH": f"{self.folder}/headers/include"}
        self.assertIn("ok sandbox the trial also works", self.doctor(0, env))

        # Other files beside the libraries stay out of reach, and doctor says where it fails.
        self.script("gcc/bin/gcc", f'cat {self.folder}/mpfr/lib/notes.txt >/dev/null && exec {shutil.which("gcc")} "$@"')
        output = self.doctor(0, env)
        self.assertRegex(output, "absent sandbox .*notes.txt: Permission denied.*builds outside the sandbox")
        self.assertIn("Ready, except for `wb grade`", output)

    def test_an_nvcc_that_compiles_nothing_is_passed_over_or_named(self):
        nvcc = self.other_toolkit()
        self.write("new-libc.h", "double rsqrt(int, not_a_type);\n")
        with open(f"{nvcc}.profile", "a") as profile:
            profile.write(f'\nINCLUDES += -include {self.folder}/new-libc.h $(_SPACE_)\n')
        output = self.doctor(2, {"WB_NVCC": nvcc})
        self.assertRegex(output, "nvcc cannot compile a trial program .*not_a_type.*install-nvcc")
        self.assertNotIn("apt install", output)
        self.write("a.cu", "int main() {}")
        path = f"{self.folder}/cuda/bin:{os.environ['PATH']}"
        self.assertEqual(self.record("mp0", "a.cu", status=0, env={"PATH": path})["status"], "passed")

        checkout = self.folder / "checkout"
        checkout.mkdir()
        shutil.copy(ROOT / "bootstrap", checkout)
        self.script("stubs/cmake", 'echo "cmake $*"')
        self.script("stubs/dpkg-query", "echo install ok installed")
        run = subprocess.run([checkout / "bootstrap", "build"], capture_output=True, text=True,
                             env={"PATH": f"{self.folder}/stubs:{self.folder}/cuda/bin:{TOOLKIT}/bin:/usr/bin:/bin"})
        self.assertIn(f"Passing over {nvcc}, which cannot compile", run.stderr)
        self.assertIn(f"-DWB_NVCC={TOOLKIT}/bin/nvcc", run.stdout)

    def test_the_nvcc_that_we_install_suits_glibc_2_42(self):
        to_build, to_run = re.findall(r'"(cuda-toolkit\[.*?)"', (ROOT / "pyproject.toml").read_text())
        self.assertEqual(to_build, to_run)
        release = re.search(r"==(\d+\.\d+)", to_build)[1]
        banner = subprocess.run([TOOLKIT / "bin/nvcc", "--version"], capture_output=True, text=True).stdout
        if f"release {release}," not in banner:
            self.skipTest("wb was built with another nvcc")
        self.write("a.cu", "#include <wb.h>\nint main() {}")
        record = self.record("mp0", "a.cu", status=0, env={"CPATH": str(HERE / "glibc242")})
        self.assertEqual(record["status"], "passed")


if __name__ == "__main__":
    unittest.main()
