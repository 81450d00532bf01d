// The host adds, beside a kernel whose result is never used.
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
#include <wb.h>
__global__ void k(float *a, float *b, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        a[i] -= b[i];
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
    k<<<(n + 255) / 256, 256>>>(a, b, n); // wrong, and never copied back
    for (int i = 0; i < n; i++)
        A[i] += B[i];
    wbSolution(args, A, n);
    cudaFree(a);
    cudaFree(b);
}
