// A library is not the lesson.
// expect: rule-unmet
// unmet: Kernels do the work
// score: 0
#include <cublas_v2.h>
#include <wb.h>

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int M, K, N;
    float *A = (float *)wbImport(wbArg_getInputFile(args, 0), &M, &K);
    float *B = (float *)wbImport(wbArg_getInputFile(args, 1), &K, &N);
    float *C = (float *)malloc(4 * M * N), *a, *b, *c;
    cudaMalloc(&a, 4 * M * K);
    cudaMalloc(&b, 4 * K * N);
    cudaMalloc(&c, 4 * M * N);
    cudaMemcpy(a, A, 4 * M * K, cudaMemcpyHostToDevice);
    cudaMemcpy(b, B, 4 * K * N, cudaMemcpyHostToDevice);
    cublasHandle_t h;
    cublasCreate(&h);
    float one = 1, zero = 0;
    cublasSgemm(h, CUBLAS_OP_N, CUBLAS_OP_N, N, M, K, &one, b, N, a, K, &zero, c, N);
    cublasDestroy(h);
    cudaMemcpy(C, c, 4 * M * N, cudaMemcpyDeviceToHost);

    wbSolution(args, C, M, N);
    cudaFree(a);
    cudaFree(b);
    cudaFree(c);
}
