"""OpenCL and OpenACC assignments, beyond what `wb verify` tries of the two built-in ones."""

import json
import unittest

from wb_case import ROOT, WbCase

# As the courses' programs are: wb.h alone brings the headers, and the GPU is NVIDIA's.
FINDS_A_GPU = """#include <wb.h>
int main() {
    cl_platform_id platform;
    cl_device_id device;
    char name[64];
    return clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL) ||
           clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL) || strcmp(name, "NVIDIA CUDA") ||
           cudaThreadSynchronize();
}
"""


class Toolchains(WbCase):
    def write_lab(self, toolchain, **keys):
        self.write("lab/assignment.json", {"format": 1, "toolchain": toolchain, **keys})

    def test_a_machine_without_pocl_gives_no_score_and_names_the_packages(self):
        self.write_lab("opencl")
        self.write("program.c", FINDS_A_GPU)
        self.assertEqual(self.record("./lab", "program.c", status=0)["status"], "passed")
        record = self.record("./lab", "program.c", status=2, env={"OCL_ICD_VENDORS": str(self.folder)})
        self.assertEqual((record["status"], record["score"]), ("grader-error", None))
        self.assertIn("pocl-opencl-icd", record["message"])

    def test_missing_headers_are_the_machines_fault_and_a_typo_is_the_students(self):
        self.write_lab("opencl")
        self.write("broken/CL/cl.h", "#include <CL/not_installed.h>\n")
        self.write("program.cpp", FINDS_A_GPU)
        record = self.record("./lab", "program.cpp", status=2, env={"CPATH": str(self.folder / "broken")})
        self.assertEqual(record["status"], "grader-error")
        self.assertIn("ocl-icd-opencl-dev", record["message"])
        self.write("program.cpp", "#include <CL/cl.h>\nint main() { return clFinnish(0); }\n")
        record = self.record("./lab", "program.cpp", status=1)
        self.assertEqual(record["status"], "compile-error")
        self.assertIn("program.cpp:2", record["compiler_output"])

    def test_a_rule_cannot_use_what_the_toolchain_does_not_measure(self):
        for toolchain, name in [("opencl", "global_loads"), ("openacc", "threads"), ("cuda", "values_from_kernels")]:
            self.write_lab(toolchain, rules=[{"name": "Method", "checks": [{"measure": name, "at_most": 1}]}])
            self.assertIn(name, self.wb("verify", "./lab", status=2).stderr)
        self.write_lab("metal")
        self.assertIn("cuda, opencl or openacc", self.wb("verify", "./lab", status=2).stderr)

    def test_what_pocl_tries_in_the_sandbox_does_not_excuse_a_wrong_answer(self):
        self.wb("datasets", "opencl-vector-add", "all", status=0)
        (self.folder / "lab/data").mkdir(parents=True)
        (self.folder / "all/0").rename(self.folder / "lab/data/0")
        self.write_lab("opencl", datasets="data", inputs=["input0.raw", "input1.raw"], expected="output.raw", type="vector")
        solution = (ROOT / "tests/solutions/opencl-vector-add.cpp").read_text()
        self.write("class/ada.cpp", solution.replace("= a[i] + b[i];", "= a[i] - b[i];"))
        self.wb("grade", "./lab", "class", "--out", "out", status=0)
        (student,) = json.loads((self.folder / "out/grades.json").read_text())["students"]
        self.assertEqual(student["status"], "wrong-answer")


if __name__ == "__main__":
    unittest.main()
