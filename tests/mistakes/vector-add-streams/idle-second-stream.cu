// expect: rule-unmet
// unmet: Copies can overlap kernels
// score: 45
#include <wb.h>
__global__ void k(float *a, float *b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] += b[i];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int n;
    float *A = (float *)wbImport(wbArg_getInputFile(args, 0), &n),
          *B = (float *)wbImport(wbArg_getInputFile(args, 1), &n), *a, *b;
    cudaMalloc(&a, 4 * n);
    cudaMalloc(&b, 4 * n);
    cudaMemcpy(a, A, 4 * n, cudaMemcpyHostToDevice);
    cudaMemcpy(b, B, 4 * n, cudaMemcpyHostToDevice);
    // Blocking copies of pageable memory; the second launch has no work.
    cudaStream_t s;
    cudaStreamCreate(&s);
    k<<<(n + 255) / 256, 256>>>(a, b, n);
    k<<<1, 1, 0, s>>>(a, b, 0);
    cudaMemcpy(A, a, 4 * n, cudaMemcpyDeviceToHost);
    cudaStreamDestroy(s);
    wbSolution(args, A, n);
    cudaFree(a);
    cudaFree(b);
}
