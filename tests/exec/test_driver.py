"""Programs that use the driver API and NVRTC, and the images that they load."""

import os
import pathlib
import subprocess
import unittest

from exec_case import ExecCase

NVCC = os.environ["WB_NVCC"]
MAIN = pathlib.Path(__file__).parent / "projects/driver/main.cpp"
KERNEL = """extern "C" __global__ void fill(int *cells) {
    cells[threadIdx.x] = 2 * threadIdx.x;
}
"""


class Driver(ExecCase):
    def setUp(self):
        super().setUp()
        self.write("fill.cu", KERNEL)

    def test_images_inside_exec(self):
        run = self.exec(f"g++ '{MAIN}' -o main -lcuda -lnvrtc && ./main 32 fill.cu")
        self.assertEqual((run.stdout, run.report["findings"]), ("62\n", []))
        run = self.exec("./main 33 fill.cu", status=1)
        self.assertIn("fill.cu:2: error: out-of-bounds", run.stderr)
        self.assertIn("element 32 of `cells`", run.stderr)

        run = self.exec("nvcc -cubin -arch=sm_80 fill.cu && ./main 32 fill.cubin")
        self.assertEqual(run.stdout, "62\n")
        subprocess.run([NVCC, "-cubin", "-arch=sm_90", "fill.cu"], cwd=self.folder, check=True)
        run = self.exec("./main 32 fill.cubin", status=2)
        self.assertIn("a cubin without PTX", run.report["message"])

    def test_wb_run_links_both_libraries(self):
        run = self.wb("run", MAIN, "-lcuda", "--device", "cpu", "--", "33", "fill.cu", status=1)
        self.assertEqual(run.stdout, "62\n")
        self.assertIn("fill.cu:2: error: out-of-bounds", run.stderr)

    def test_our_driver_is_not_taken_for_a_gpu(self):
        ours = {"LD_LIBRARY_PATH": str(pathlib.Path(os.environ["WB_BUILD"], "lib/wb"))}
        self.assertTrue(pathlib.Path(ours["LD_LIBRARY_PATH"], "libcuda.so.1").exists())
        self.wb("exec", "--device", "gpu", "--", "true", env=ours, status=2)
        run = self.exec(f"'{self.command}' exec --device gpu -- true; echo $?")
        self.assertEqual(run.stdout, "2\n")


if __name__ == "__main__":
    unittest.main()
