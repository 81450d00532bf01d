"""An assignment in which students double a vector, for tests that must compile little."""

GENERATOR = """#!/bin/sh
read -r seed
mkdir "$1/0"
value=$(echo "$seed" | cut -c1-4)
printf '3\\n1\\n2\\n%s\\n' "$value" >"$1/0/x.raw"
printf '3\\n2\\n4\\n%s\\n' $((2 * value)) >"$1/0/y.raw"
"""
DESCRIPTION = {"format": 1, "inputs": ["x.raw"], "expected": "y.raw", "type": "vector",
               "generator": "generate"}
# It is C, which compiles in a moment.
MAIN = """#include <cuda_runtime_api.h>
#include <wb.h>
#include "solve.h"
int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *x = (float *)wbImport(wbArg_getInputFile(args, 0), &length), *onDevice;
    cudaMalloc((void **)&onDevice, length * sizeof(float));
    cudaMemcpy(onDevice, x, length * sizeof(float), cudaMemcpyHostToDevice);
    solve(onDevice, length);
    cudaMemcpy(x, onDevice, length * sizeof(float), cudaMemcpyDeviceToHost);
    wbSolution(args, x, length);
    cudaFree(onDevice);
}
"""
HEADER = """#ifdef __cplusplus
extern "C"
#endif
void solve(float *x, int length);
"""
SOLUTION = """#include "solve.h"
__global__ void twice(float *x) { x[threadIdx.x] *= FACTOR; }
void solve(float *x, int length) { twice<<<1, length>>>(x); }
"""
SKELETON = '#include "solve.h"\nvoid solve(float *x, int length) {}\n'


def write_lab(case, name="lab", **keys):
    """Students write kernel.cu. A key that is None is left out."""
    keys = {**DESCRIPTION, "submit": ["kernel.cu"], "provided": ["main.c", "include/solve.h"],
            "flags": ["-DFACTOR=2"], **keys}
    case.write(f"{name}/assignment.json", {k: v for k, v in keys.items() if v is not None})
    case.write(f"{name}/generate", GENERATOR).chmod(0o755)
    for file, text in {"main.c": MAIN, "include/solve.h": HEADER, "skeleton.cu": SKELETON,
                       "solution.cu": SOLUTION, "README.md": "Double it.\n"}.items():
        case.write(f"{name}/{file}", text)
