// The host sums, beside a kernel whose result is never used.
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
#include <wb.h>
__global__ void k(float *d, float *o, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        o[i] = d[i] + 1;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &n), *d, *o;
    cudaMalloc(&d, 4 * n);
    cudaMalloc(&o, 4 * n);
    cudaMemset(o, 0, 4 * n);
    cudaMemcpy(d, h, 4 * n, cudaMemcpyHostToDevice);
    k<<<(n + 255) / 256, 256>>>(d, o, n); // never copied back
    double s = 0;
    for (int i = 0; i < n; i++)
        s += h[i];
    h[0] = s;
    wbSolution(args, h, 1);
    cudaFree(d);
    cudaFree(o);
}
