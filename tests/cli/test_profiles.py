"""Which card the virtual GPU poses as, and how many of them a program gets."""

import json
import os
import subprocess
import unittest

import small_lab
from wb_case import WbCase

CARD = {"LD_LIBRARY_PATH": os.environ["DRIVER"]}
# It is C, which compiles in a moment.
DESCRIBE = """#include <cuda_runtime_api.h>
#include <stdio.h>
int main(void) {
    struct cudaDeviceProp card;
    int count;
    cudaGetDeviceCount(&count);
    cudaGetDeviceProperties(&card, count - 1);
    printf("%d x %d.%d, %zu KiB\\n", count, card.major, card.minor, card.sharedMemPerBlockOptin / 1024);
}
"""
# Beside a real GPU, only findings are seen of the run on the virtual one. This warning quotes a number.
TELL_BY_A_WARNING = """#include <cuda_runtime_api.h>
int main(void) {
    struct cudaDeviceProp card = {0};
    cudaGetDeviceProperties(&card, 0);
    cudaSetDevice(10 * card.major + card.minor);
}
"""
# How many registers a kernel needs is ptxas's choice, which changes with its version. This one
# makes sure of needing more than 64 for sm_75 alone.
DEMANDING = """#include <cstdio>
__global__ void hungry(volatile float *x) {
    constexpr int COUNT = __CUDA_ARCH_LIST__ == 750 ? 68 : 40;
    float held[COUNT];
#pragma unroll
    for (int i = 0; i < COUNT; i++) held[i] = x[threadIdx.x];
#pragma unroll
    for (int i = 0; i < COUNT; i++) x[threadIdx.x] = held[i];
}
__global__ void roomy(int *result) {
    extern __shared__ int tile[];
    tile[20000] = 7;
    __syncthreads();
    *result = tile[20000 + threadIdx.x];
}
int main() {
    int *data;
    cudaMallocManaged(&data, 4096);
    cudaMemset(data, 0, 4096);
    hungry<<<1, 1024>>>((float *)data);
    printf("%s\\n", cudaGetErrorName(cudaGetLastError()));
    cudaFuncSetAttribute(roomy, cudaFuncAttributeMaxDynamicSharedMemorySize, 100000);
    roomy<<<1, 1, 100000>>>(data);
    cudaDeviceSynchronize();
    printf("%d\\n", *data);
    cudaFree(data);
}
"""
# With DECOY, the second device's result goes unused.
ON_THE_LAST_DEVICE = """#include "solve.h"
__global__ void scale(float *x, float factor) { x[threadIdx.x] *= factor; }
void solve(float *x, int length) {
    int count;
    float *copy;
    scale<<<1, length>>>(x, DECOY ? 2 : 4);
    cudaGetDeviceCount(&count);
    cudaSetDevice(count - 1);
    cudaMalloc(&copy, length * sizeof(float));
    cudaMemcpyPeer(copy, count - 1, x, 0, length * sizeof(float));
    scale<<<1, length>>>(copy, 0.5F);
    if (!DECOY)
        cudaMemcpyPeer(x, 0, copy, count - 1, length * sizeof(float));
    cudaFree(copy);
    cudaSetDevice(0);
}
"""


class Profiles(WbCase):
    def by_hand(self, program, **variables):
        return subprocess.run([self.folder / program], env=variables, capture_output=True, text=True)

    def test_the_default_is_todays_card_and_the_flag_an_older_one(self):
        self.write("a.cu", DEMANDING)
        self.assertEqual(self.wb("run", "a.cu", "--device=cpu", status=0).stdout, "cudaSuccess\n7\n")
        self.wb("build", "a.cu", "-arch=sm_75", "-o", "old", "--device=cpu", status=0)
        old = self.by_hand("old")
        self.assertEqual(old.stdout, "cudaErrorLaunchOutOfResources\n0\n")
        self.assertIn("on compute capability 7.5", old.stderr)
        self.assertTrue(self.by_hand("old", WB_VGPU_ARCH="sm_86").stdout.endswith("\n7\n"))

    def test_each_way_to_choose(self):
        self.write("a.c", DESCRIBE)
        self.write("b.c", "")
        for flags, described in [
            ("", "1 x 9.0, 227"),
            ("-arch=sm_90a --gpus 8", "8 x 9.0, 227"),
            ("-arch=sm_120", "1 x 9.0, 227"),
            ("-arch compute_89", "1 x 8.9, 99"),
            ("-arch=sm_87", "1 x 8.6, 99"),
            ("-gencode arch=compute_80,code=sm_80 -gencode arch=compute_61,code=sm_61", "1 x 8.0, 163"),
            ("-arch=sm_52", "1 x 7.5, 64"),
        ]:
            with self.subTest(flags):
                run = self.wb("run", "a.c", "b.c", "--device=cpu", *flags.split(), status=0)
                self.assertEqual(run.stdout, f"{described} KiB\n")

        self.wb("build", "a.c", "b.c", "--device=cpu", "-o", "describe", status=0)
        self.assertEqual(self.by_hand("describe", WB_VGPU_GPUS="2", WB_VGPU_ARCH="sm_80").stdout, "2 x 8.0, 163 KiB\n")
        for variable, value in ("WB_VGPU_GPUS", "9"), ("WB_VGPU_GPUS", "two"), ("WB_VGPU_ARCH", "ampere"):
            refused = self.by_hand("describe", **{variable: value})
            self.assertEqual(refused.returncode, 2)
            self.assertIn(variable, refused.stderr)
        inside = self.wb("exec", "--gpus=3", "-arch=sm_86", "--", "./describe", status=0, env=CARD)
        self.assertEqual(inside.stdout, "3 x 8.6, 99 KiB\n")

    def test_beside_a_real_gpu(self):
        self.write("a.c", TELL_BY_A_WARNING)
        self.write("b.c", "")
        for flags, device, capability in [
            ("", "Stand-in", 86),
            ("-arch=sm_80", "Stand-in", 80),
            ("-gencode arch=compute_75,code=sm_75 -gencode arch=compute_90,code=sm_90", "Stand-in", 86),
            ("-arch=sm_89", "virtual GPU", 89),
        ]:
            with self.subTest(flags):
                card = {**CARD, "STAND_IN_CAPABILITY": "87"}
                run = self.wb("run", "a.c", "b.c", *flags.split(), status=0, env=card)
                self.assertRegex(run.stderr, f"running on the (wb )?{device}")
                self.assertIn(f"there is no device {capability},", run.stderr)

    def test_bad_counts_are_refused(self):
        self.write("a.cu", "")
        for count in "0", "9", "2.5":
            self.assertIn("from 1 to 8", self.wb("run", "a.cu", "--gpus", count, status=2).stderr)
            small_lab.write_lab(self, gpus=json.loads(count))
            self.assertIn("from 1 to 8", self.wb("test", "./lab", "a.cu", status=2).stderr)
        self.assertIn("only the virtual", self.wb("run", "a.cu", "--gpus=2", "--device=gpu", status=2, env=CARD).stderr)

    def test_a_lab_for_two_gpus(self):
        checks = [{"measure": "devices", "at_least": 2}, {"measure": "peer_bytes", "at_least": "4 * input0.count"}]
        rules = [{"name": "Uses both", "points": 10, "required": True, "checks": checks}]
        small_lab.write_lab(self, gpus=2, rules=rules, flags=["-arch=sm_80"])
        self.write("right/kernel.cu", "#define DECOY 0\nstatic_assert(__CUDA_ARCH_LIST__ == 800);\n" + ON_THE_LAST_DEVICE)
        self.write("decoy/kernel.cu", "#define DECOY 1\n" + ON_THE_LAST_DEVICE)
        # Neither the environment nor a real GPU changes what the assignment says.
        run = self.wb("test", "--json", "./lab", "right", status=0, env={**CARD, "WB_VGPU_GPUS": "1"})
        (case,) = json.loads(run.stdout)["cases"]
        self.assertEqual([kernel.get("device", 0) for kernel in case["kernels"]], [0, 1])
        self.assertEqual(case["copies"]["peer_bytes"], 24)
        self.assertIn("devices: measured 1,", self.wb("test", "./lab", "decoy", "-arch=sm_90", status=1).stdout)


if __name__ == "__main__":
    unittest.main()
