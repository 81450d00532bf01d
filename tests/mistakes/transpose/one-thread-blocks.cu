// expect: rule-unmet
// unmet: Accesses are coalesced
// score: 45
// The naive transpose, with one thread in each block.
#include <wb.h>
__global__ void k(const float *a, float *b, int R, int C) {
    b[blockIdx.x * R + blockIdx.y] = a[blockIdx.y * C + blockIdx.x];
}
int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int R, C;
    float *h = (float *)wbImport(wbArg_getInputFile(args, 0), &R, &C), *a, *b;
    cudaMalloc(&a, 4 * R * C);
    cudaMalloc(&b, 4 * R * C);
    cudaMemcpy(a, h, 4 * R * C, cudaMemcpyHostToDevice);
    k<<<dim3(C, R), 1>>>(a, b, R, C);
    cudaMemcpy(h, b, 4 * R * C, cudaMemcpyDeviceToHost);
    wbSolution(args, h, C, R);
    cudaFree(a);
    cudaFree(b);
}
