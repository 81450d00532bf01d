// Every value goes to the total by an atomic of its own.
// expect: rule-unmet
// unmet: The sum is a tree
// score: 45
#include <wb.h>
__global__ void k(float *d, float *o, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(o, d[i]);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &n), *d, *o;
    cudaMalloc(&d, 4 * n);
    cudaMalloc(&o, 4 * n);
    cudaMemset(o, 0, 4 * n);
    cudaMemcpy(d, h, 4 * n, cudaMemcpyHostToDevice);
    k<<<(n + 255) / 256, 256>>>(d, o, n);
    cudaMemcpy(h, o, 4, cudaMemcpyDeviceToHost);
    wbSolution(args, h, 1);
    cudaFree(d);
    cudaFree(o);
}
