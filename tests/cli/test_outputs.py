"""-o, --html and --report replace only an earlier output, and change no file's mode."""

import io
import json
import pathlib
import stat
import subprocess
import unittest
import zipfile

from wb_case import WB, WbCase

RELEASED = pathlib.Path(__file__).parent / "released"
PROGRAM = '#include <stdio.h>\n#include "kernel.cuh"\nint main() { puts("ran"); }\n'
BUILD = ("build", "main.cu", "--device", "cpu", "-o")
REPORT = ("run", "main.cu", "--device", "cpu", "--report")
PAGE = ("test", "device-query", "main.cu", "--device", "cpu", "--html")


def zipped():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("ann/main.cu", PROGRAM)
    return content.getvalue()


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


class Outputs(WbCase):
    def setUp(self):
        super().setUp()
        self.write("main.cu", PROGRAM)
        self.write("kernel.cuh", "// my work\n")

    def test_the_users_files_are_refused_also_through_links(self):
        library = pathlib.Path(WB).parent / "lib/libwb.so"
        files = {
            "kernel.cuh": b"// my work\n",
            "empty.h": b"",
            "notes": b"no extension",
            "run.sh": b"#!/bin/sh\n",
            "class.zip": zipped(),
            "input0.raw": b"1\n7\n",
            "assignment.json": b'{"format": 1}',
            "mine.html": b"<!DOCTYPE html>\n<main><footer>me</footer>\n</main>\n</body>\n</html>\n",
            "libmine.so": library.read_bytes(),
        }
        for number, (name, content) in enumerate(files.items()):
            path = self.write(name, content)
            path.chmod(0o750)
            link = self.folder / f"link{number}"
            link.symlink_to(name)
            for command in (BUILD, REPORT, PAGE):
                for output in (name, link.name):
                    with self.subTest(command=command[0], output=output, file=name):
                        self.assertIn(
                            "never overwritten", self.wb(*command, output, status=2).stderr
                        )
                        self.assertEqual((path.read_bytes(), mode(path)), (content, 0o750))

    def test_an_earlier_executable_is_replaced_and_keeps_its_mode(self):
        earlier = self.write("program", pathlib.Path("/bin/false").read_bytes())
        earlier.chmod(0o700)
        (self.folder / "link").symlink_to("program")
        self.wb(*BUILD, "link", status=0)
        self.assertEqual(subprocess.check_output([earlier]), b"ran\n")
        self.assertEqual((mode(earlier), (self.folder / "link").is_symlink()), (0o700, True))

    def test_the_released_page_is_replaced_and_so_is_the_new_one(self):
        page = self.write("page.html", (RELEASED / "page.html").read_bytes())
        page.chmod(0o600)
        self.wb(*PAGE, "page.html", status=0)
        self.assertEqual((mode(page), "my work" in page.read_text()), (0o600, True))
        self.write("main.cu", "a typo")
        self.wb(*PAGE, "page.html", status=1)
        self.assertIn("a typo", page.read_text())

    def test_the_released_report_is_replaced_and_so_is_the_new_one(self):
        report = self.write("report.json", (RELEASED / "report.json").read_bytes())
        report.chmod(0o600)
        self.wb(*REPORT, "report.json", status=0)
        self.assertEqual((mode(report), json.loads(report.read_text())["findings"]), (0o600, []))
        self.write("main.cu", "a typo")
        self.wb(*REPORT, "report.json", status=1)
        self.assertEqual(json.loads(report.read_text())["status"], "compile-error")

    def test_a_report_on_redirected_stdout_follows_the_programs_output(self):
        with open(self.folder / "log", "w") as log:
            subprocess.run([WB, *REPORT, "/dev/stdout"], cwd=self.folder, stdout=log, check=True)
        printed, report = (self.folder / "log").read_text().split("\n", 1)
        self.assertEqual((printed, json.loads(report)["status"]), ("ran", "passed"))

    def test_a_file_that_the_program_itself_writes_is_kept(self):
        self.write(
            "main.cu",
            '#include <stdio.h>\nint main() { fputs("results", fopen("out.json", "w")); }\n',
        )
        self.assertIn("never overwritten", self.wb(*REPORT, "out.json", status=2).stderr)
        self.assertEqual((self.folder / "out.json").read_text(), "results")

    def test_datasets_with_names_are_not_overwritten(self):
        self.write("lab/assignment.json", {"format": 1, "inputs": ["a.raw"], "datasets": "data"})
        self.write("lab/data/small/a.raw", "1\n1\n")
        mine = self.write("out/small/a.raw", "1\n2\n")
        self.assertIn("not overwritten", self.wb("datasets", "lab", "out", status=2).stderr)
        self.assertEqual(mine.read_text(), "1\n2\n")

    def test_a_generator_overwrites_nothing_whatever_it_names_its_files(self):
        self.write("lab/assignment.json", {"format": 1, "inputs": ["a.raw"], "generator": "generate"})
        script = '#!/bin/sh\ncd "$1"\nmkdir -p big small\nprintf "1\\n1\\n" | tee big/a.raw small/a.raw notes.txt\n'
        self.write("lab/generate", script).chmod(0o755)
        for folder, name in [("a", "small/a.raw"), ("b", "notes.txt")]:
            mine = self.write(f"{folder}/{name}", "mine")
            self.assertIn("not overwritten", self.wb("datasets", "lab", folder, status=2).stderr)
            self.assertEqual(mine.read_text(), "mine")
            self.assertFalse((self.folder / folder / "big").exists())
        self.write("c/other/a.raw", "mine")
        self.assertIn("Wrote 2 datasets", self.wb("datasets", "lab", "c", status=0).stdout)
        self.assertEqual((self.folder / "c/small/a.raw").read_text(), "1\n1\n")


if __name__ == "__main__":
    unittest.main()
