"""Similar work: who is pointed out, who is not, and what the instructor is given."""

import re
import shutil
import unittest
from pathlib import Path

from classroom import Classroom, snapshot, write_files, write_zip

SOLUTIONS = Path(__file__).parents[1] / "solutions"


def source(name):
    return (SOLUTIONS / f"{name}.cu").read_text()


def kernels(name):
    return "".join(re.findall(r"(?ms)^__global__.*?^}\n", source(name)))


def unbuilt(text):
    """A NUL gets compile-error without the cost of nvcc."""
    return text + "\0"


def disguised(text):
    """With other names, comments, messages and layout, and its functions in reverse order."""
    names = {}
    kept = re.compile(r"cuda|wb|__|(main|if|else|for|while|return|const|static|void|int|float|char|"
                      r"unsigned|bool|long|double|sizeof|struct|define|include|break|continue|h)$")
    text = re.sub(r"\b[A-Za-z_]\w*", lambda word: word[0] if kept.match(word[0])
                  else names.setdefault(word[0], f"v{len(names)}"), re.sub(r"//.*", "", text))
    functions = [part + "\n}\n" for part in text.split("\n}\n")[:-1]]
    assert len(functions) >= 3
    text = "/* <script>mine</script> */\n".join(reversed(functions))
    return text.replace(") {\n", ')\n{\nprintf("here %d", 1);\n').replace("\n", "\r\n")


class Similar(Classroom):
    def setUp(self):
        super().setUp()
        self.use_small_assignment()

    def partners(self):
        return {id: sorted(other.get("id", "reference") for other in similar)
                for id, similar in self.column("similar").items() if similar}

    def test_disguised_copies(self):
        scan, streams = source("scan"), source("vector-add-streams")
        top, main = streams.split("int main")
        host = "".join(source(name).split("int main")[1] for name in ("blur", "spmv-jds", "merge"))
        write_files(self.submissions, {
            # Host code in common is not enough, and a copied kernel is.
            "hal.cu": unbuilt(kernels("grayscale") + host), "ida.cu": unbuilt(kernels("spmv-jds") + host),
            "jo.cu": unbuilt(source("matmul-tiled")),
            "kim.cu": unbuilt(kernels("matmul-tiled") + source("thrust-histogram")),
            "ann.cu": unbuilt(scan), "<b>bo.cu": unbuilt(disguised(scan)),
            "cy.cu": unbuilt(streams), "ed.cu": unbuilt(source("reduction")),
            "flo.cu": unbuilt(source("histogram")), "gus/notes.pdf": ""})
        write_zip(self.submissions / "di.zip", {
            "main.cu": unbuilt('#include "src/k.cuh"\nint main' + main), "src/k.cuh": top,
            "unused.h": scan})
        grades = self.grade()
        others = {"cy": ["di"], "di": ["cy"], "jo": ["kim"], "kim": ["jo"]}
        self.assertEqual(self.partners(), {"ann": ["<b>bo"], "<b>bo": ["ann"], **others})
        self.assertIn("Similar work: 3 pairs", self.output)
        self.assertGreaterEqual(grades["ann"]["similar"][0]["percent"], 90)

        link = grades["ann"]["similar"][0]["page"]
        page = (self.out / link).read_text()
        self.assertIn(f'href="{link}"', (self.out / "index.html").read_text())
        self.assertNotRegex(page, "<script>|<b>bo")
        targets = set(re.findall(r'href="#(s.*?)"', page))
        self.assertGreater(len(targets), 2)
        self.assertLessEqual(targets, set(re.findall(r'<a [^>]* id="(s.*?)"', page)))
        self.assertNotRegex((self.out / grades["cy"]["feedback"]).read_text(), r"(?i)similar|\bdi\b")

        exported = self.out / "similar/sources"
        self.assertEqual(sorted(path.name for path in (exported / "di").iterdir()),
                         ["1-main.cu.cpp", "2-k.cuh.cpp"])
        self.assertEqual((exported / "ann/1-ann.cu.cpp").read_text(), unbuilt(scan))

        # An unchanged rerun writes nothing there, and a student who has gone leaves nothing.
        written = (self.out / link).stat().st_mtime_ns
        self.assertEqual(self.grade(), grades)
        self.assertEqual((self.out / link).stat().st_mtime_ns, written)
        (self.submissions / "ann.cu").unlink()
        self.grade()
        self.assertEqual(self.partners(), others)
        self.assertFalse((exported / "ann").exists())
        self.assertEqual(len(list((self.out / "similar/pairs").iterdir())), 2)

    def test_skeleton_is_left_out_and_reference_is_compared(self):
        skeleton = source("histogram-equalization") + source("spmv-jds") + source("bfs-queue")
        write_files(self.submissions, {
            "ann.cu": unbuilt(skeleton + kernels("matmul-tiled")), "cy.cu": unbuilt(skeleton),
            "bo.cu": unbuilt(disguised(skeleton + kernels("scan")))})
        self.grade()
        self.assertEqual(set(self.partners()), {"ann", "bo", "cy"})

        write_files(self.assignment, {"skeleton.cu": skeleton, "solution.cu": skeleton + kernels("scan")})
        self.grade()
        self.assertEqual(self.partners(), {"bo": ["reference"]})
        self.assertEqual([path.read_text() for path in (self.out / "similar/base").iterdir()],
                         [skeleton])
        self.check_that_a_failure_holds_up_no_grade()

    def check_that_a_failure_holds_up_no_grade(self):
        partners, scores = self.partners(), self.column("score")
        shutil.rmtree(self.out / "similar")
        mine = write_files(self.out / "similar", {"sources/notes.txt": "mine"})
        before = snapshot(mine)
        self.grade()
        self.assertEqual(snapshot(mine), before)
        self.assertIn("wb did not write", self.output)

        shutil.rmtree(mine)
        tools = write_files(self.folder / "tools", {"sim_c++": "#!/bin/sh\nexit 1\n"})
        (tools / "sim_c++").chmod(0o755)
        path = self.environment["PATH"]
        self.environment["PATH"] = f"{tools}:{path}"
        self.grade()
        self.assertEqual(set(self.column("similar").values()), {None})
        self.assertEqual(self.column("score"), scores)
        self.assertIn("It was not looked for: sim_c++", (self.out / "index.html").read_text())

        self.environment["PATH"] = path
        self.grade()
        self.assertEqual(self.partners(), partners)


if __name__ == "__main__":
    unittest.main()
