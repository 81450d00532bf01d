"""The installed tree, after it has been moved, in the hands of an ordinary user."""

import json
import os
import shutil
import stat
import subprocess
import tempfile
import unittest
from pathlib import Path

from consumer import SOURCE, ConsumerTest

BUILD = Path(os.environ["WB_BUILD"])
NVCC = Path(os.environ["WB_NVCC"])
NOBODY = 65534


def open_to_all(path):
    return all(folder.stat().st_mode & stat.S_IXOTH for folder in path.resolve().parents)


class MovedTree(ConsumerTest):
    @classmethod
    def setUpClass(cls):
        scratch = tempfile.TemporaryDirectory()
        cls.addClassCleanup(scratch.cleanup)
        root = Path(scratch.name)
        root.chmod(0o755)
        install = ["cmake", "--install", BUILD, "--prefix", root / "first"]
        subprocess.run(install, check=True, stdout=subprocess.DEVNULL, umask=0o022)
        cls.prefix = (root / "first").rename(root / "moved")
        path = f"{cls.prefix}/bin:{NVCC.parent}:{os.environ['PATH']}"
        cls.process_options = {"env": {"PATH": path, "WB": str(cls.prefix)}}
        # A toolkit in root's own home is out of anyone else's reach.
        if os.geteuid() == 0 and open_to_all(NVCC):
            cls.process_options |= {"user": NOBODY, "group": NOBODY, "extra_groups": []}

    def copy_solution(self, name, to):
        (self.folder / to).parent.mkdir(exist_ok=True)
        shutil.copy(SOURCE / "tests/solutions" / f"{name}.cu", self.folder / to)

    def test_a_student(self):
        self.shell("wb new vector-add lab")
        self.assertTrue((self.folder / "lab/vector-add.cu").is_file())
        self.copy_solution("cublas-gemm", "gemm.cu")
        result = json.loads(self.shell("wb test cublas-gemm gemm.cu --device cpu --json"))
        self.assertEqual(result["status"], "passed")

    def test_an_instructor(self):
        self.copy_solution("vector-add", "class/ada.cu")
        (self.folder / "class/bo.cu").write_text("int main() {}\n")
        self.shell("wb grade vector-add class --out grades --device cpu")
        students = json.loads((self.folder / "grades/grades.json").read_text())["students"]
        statuses = {student["id"]: student["status"] for student in students}
        self.assertEqual(statuses, {"ada": "passed", "bo": "no-solution"})

    def test_no_solution_is_installed(self):
        programs = {path.name for path in self.prefix.glob("share/wb/assignments/**/*.cu")
                    if path.parent.name != "skeleton"}
        self.assertEqual(programs, {"skeleton.cu"})
        self.assertEqual(list(self.prefix.rglob("*.edit")), [])

    def test_nothing_leads_back_to_the_checkout(self):
        search_paths = self.shell("find $WB -type f -exec readelf -d {} + 2>/dev/null || true")
        self.assertIn("NEEDED", search_paths)
        for text in search_paths, self.shell("cat $WB/lib/cmake/wb/* $WB/lib/pkgconfig/*"):
            self.assertNotIn(str(SOURCE), text)
            self.assertNotIn(str(BUILD), text)

    def test_pkg_config(self):
        self.shell(
            """export PKG_CONFIG_PATH=$WB/lib/pkgconfig
            cc negate.c -o shared $(pkg-config --cflags --libs wb)
            cc negate.c -o static -static $(pkg-config --static --cflags --libs wb)"""
        )
        self.assert_negates("LD_LIBRARY_PATH=$WB/lib ./shared")
        self.assert_negates("./static")

    def test_cmake_package(self):
        self.shell("cmake -B build -DCMAKE_PREFIX_PATH=$WB; cmake --build build")
        self.assert_negates("build/negate")

    def test_a_course_makefile(self):
        source = (self.folder / "negate.c").read_text().replace("= wbImport", "= (float *)wbImport")
        (self.folder / "template.cu").write_text(source)
        self.shell("make template")
        self.assert_negates("./template")

    def test_man_page(self):
        page = self.shell("MANWIDTH=200 man --warnings -M $WB/share/man wb 2>&1")
        self.assertNotIn("warning:", page)
        for words in "wb grade ASSIGNMENT SUBMISSIONS", "--html FILE", "EXIT STATUS":
            self.assertIn(words, page)

    def test_completion(self):
        for typed, offered in {
            "wb ver": "verify",
            "wb test histogram-": "histogram-equalization",
            "wb test vector-add a.cu --ht": "--html",
            "wb run --device g": "gpu",
            "wb run vec": "",
        }.items():
            script = f"""set +e; . $WB/share/bash-completion/completions/wb
                COMP_WORDS=({typed}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
                _wb wb "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}" """
            self.assertEqual(self.shell(script).strip(), offered, typed)


if __name__ == "__main__":
    unittest.main()
