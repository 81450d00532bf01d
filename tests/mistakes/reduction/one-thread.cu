// One thread of a warp does it all.
// expect: rule-unmet
// unmet: The sum is a tree
// score: 0 to 20
#include <wb.h>
__global__ void k(float *d, float *o, int n) {
    if (threadIdx.x)
        return;
    float s = 0;
    for (int i = 0; i < n; i++)
        s += d[i];
    *o = s;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &n), *d, *o;
    cudaMalloc(&d, 4 * n);
    cudaMalloc(&o, 4 * n);
    cudaMemset(o, 0, 4 * n);
    cudaMemcpy(d, h, 4 * n, cudaMemcpyHostToDevice);
    k<<<1, 32>>>(d, o, n);
    cudaMemcpy(h, o, 4, cudaMemcpyDeviceToHost);
    wbSolution(args, h, 1);
    cudaFree(d);
    cudaFree(o);
}
