// Every element is added to at every stride.
// expect: rule-unmet
// unmet: The scan is parallel and work-efficient
#include <wb.h>
__global__ void k(float *d, float *o, int n, int s) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        o[i] = d[i] + (i >= s ? d[i - s] : 0);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &n), *d, *o;
    cudaMalloc(&d, 4 * n);
    cudaMalloc(&o, 4 * n);
    cudaMemset(o, 0, 4 * n);
    cudaMemcpy(d, h, 4 * n, cudaMemcpyHostToDevice);
    for (int s = 1; s < n; s *= 2) {
        k<<<(n + 255) / 256, 256>>>(d, o, n, s);
        float *t = d;
        d = o;
        o = t;
    }
    cudaMemcpy(h, d, 4 * n, cudaMemcpyDeviceToHost);
    wbSolution(args, h, n);
    cudaFree(d);
    cudaFree(o);
}
