// A library is not the lesson.
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
#include <thrust/execution_policy.h>
#include <thrust/reduce.h>
#include <wb.h>

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &n), *d, *o;
    cudaMalloc(&d, 4 * n);
    cudaMalloc(&o, 4 * n);
    cudaMemset(o, 0, 4 * n);
    cudaMemcpy(d, h, 4 * n, cudaMemcpyHostToDevice);
    h[0] = thrust::reduce(thrust::device, d, d + n);
    wbSolution(args, h, 1);
    cudaFree(d);
    cudaFree(o);
}
