"""The whole path of `wb bench` and `wb grade --bench`, on the GPU of mock/gpu.c."""

import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

MOCK = Path(__file__).resolve().parent / "mock"
ASSIGNMENT = MOCK / "negate"
HONEST = "cudaMemsetAsync(device, 0, 8000)"


class MockGpu(unittest.TestCase):
    def setUp(self):
        scratch = tempfile.TemporaryDirectory()
        self.addCleanup(scratch.cleanup)
        self.folder = Path(scratch.name)
        self.folder.chmod(0o755)
        self.toolkit = self.folder / "toolkit"
        for part in "bin", "lib":
            (self.toolkit / part).mkdir(parents=True)
        (self.toolkit / "include").symlink_to(os.environ["WB_CUDA_INCLUDE"])
        shutil.copy(MOCK / "nvcc", self.toolkit / "bin")
        library = Path(shutil.copy(os.environ["MOCK_GPU"], self.toolkit / "lib"))
        for name in "libcuda.so.1", "libcudart.so", "libcupti.so.13":
            library.with_name(name).symlink_to(library.name)
        self.environment = os.environ | {
            "WB_NVCC": f"{self.toolkit}/bin/nvcc",
            "LD_LIBRARY_PATH": f"{self.toolkit}/lib",
        }

    def write_program(self, name, work):
        path = self.folder / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#define WORK {work}\n" + (ASSIGNMENT / "solution.cu").read_text())
        return path

    def wb(self, *arguments, status=0):
        command = [os.environ["WB"], *arguments]
        done = subprocess.run(
            command, cwd=self.folder, env=self.environment, capture_output=True, text=True
        )
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return done.stdout + done.stderr

    def bench(self, work, *options, status=0):
        program = self.write_program("program.cu", work)
        return self.wb("bench", ASSIGNMENT, program, "--repeats=2", *options, status=status)

    def test_times_rates_and_the_card(self):
        text = " ".join(self.bench(HONEST).split())
        for words in [
            "on Mock GPU",
            "kernels 0.0080 0.0080 0.0080 1 x cudaMemset 0.0080",
            "copies to the device 0.0040",
            "copies to the host 0.0020",
            "counted once 0.0140",
            "1.0 GB/s: 50.0% of the 2 GB/s",
        ]:
            self.assertIn(words, text)

    def test_a_side_stream_counts(self):
        work = f"{HONEST}; cudaMemsetAsync(device, 0, 20000, cudaStreamPerThread)"
        [case] = json.loads(self.bench(work, "--json"))["programs"][0]["cases"]
        self.assertEqual([run["kernel_ms"] for run in case["runs"]], [0.02, 0.02])

    def test_the_provided_harness_is_the_one_timed(self):
        lab = shutil.copytree(ASSIGNMENT, self.folder / "lab")
        keys = json.loads((lab / "assignment.json").read_text())
        (lab / "assignment.json").write_text(json.dumps(keys | {"submit": ["work.cu"], "provided": ["main.cu"]}))
        self.write_program("lab/main.cu", "void work(void *); work(device)")
        self.write_program("mine/main.cu", HONEST)
        (self.folder / "mine/work.cu").write_text("void work(void *device) { cudaMemsetAsync(device, 0, 16000); }")
        self.assertIn("kernels 0.0160", " ".join(self.wb("bench", lab, "mine", "--repeats=1").split()))

    def test_one_card_does_not_time_an_assignment_for_several(self):
        lab = shutil.copytree(ASSIGNMENT, self.folder / "lab")
        keys = json.loads((lab / "assignment.json").read_text())
        (lab / "assignment.json").write_text(json.dumps(keys | {"gpus": 2}))
        text = self.wb("bench", lab, self.write_program("program.cu", "undeclared()"), status=1)
        self.assertIn("on wb virtual GPU", text)

    def test_no_time_without_honest_work(self):
        for work, words in {
            f'{HONEST}; replay("{self.folder}/saved", values, bytes)': "(wrong-answer). Repeat 2",
            "": "No kernel ran",
            "cudaMemsetAsync(device, 0, 100)": "done elsewhere",
            f"{HONEST}; return 0": "(no-solution)",
            "undeclared()": "(compile-error)",
        }.items():
            with self.subTest(work):
                text = self.bench(work, status=1)
                self.assertIn(words, text)
                self.assertNotIn("GB/s", text)

    def test_a_machine_that_cannot_time_says_why(self):
        self.environment["MOCK_CUPTI_REFUSES"] = "1"
        self.assertIn("insufficient privileges", self.bench(HONEST, status=2))
        (self.toolkit / "lib/libcupti.so.13").unlink()
        self.assertIn("has no libcupti.so.13", self.bench(HONEST, status=2))
        del self.environment["LD_LIBRARY_PATH"]
        self.environment["CUDA_VISIBLE_DEVICES"] = ""
        self.write_program("class/quick.cu", HONEST)
        text = self.wb("grade", ASSIGNMENT, "class", "--out", "grades", "--bench", status=2)
        self.assertIn("never enters a leaderboard", text)

    def test_leaderboard(self):
        for name, work in {
            "<b>slow": "cudaMemsetAsync(device, 0, 16000)",
            "idle": "",
            "quick": HONEST,
            "wrong": "cudaMemsetAsync(device, 0, 4000); values[0] = 0",
        }.items():
            self.write_program(f"class/{name}.cu", work)
        self.wb("grade", ASSIGNMENT, "class", "--out", "grades", "--bench")
        programs = json.loads((self.folder / "grades/leaderboard.json").read_text())["programs"]
        ranks = [(program["id"], program.get("rank")) for program in programs]
        self.assertEqual(ranks, [("quick", 1), ("<b>slow", 2), ("idle", None)])
        page = (self.folder / "grades/leaderboard.html").read_text()
        self.assertRegex(page, r"<td>2<td>&(lt|#60);b&(gt|#62);slow<td>0<td[^>]*><b>0.0160")


if __name__ == "__main__":
    unittest.main()
