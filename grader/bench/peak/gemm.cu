// What this card can do in single precision. wb times cuBLAS; this prints the operations done.
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>

int main() {
    const int n = 4096, repeats = 10;
    const size_t size = sizeof(float) * n * n;

    // Zeros draw less power than real data, and would flatter the card.
    float *values = (float *)malloc(size), *factor, *product;
    for (int i = 0; i < n * n; i++)
        values[i] = drand48() - 0.5;
    cudaMalloc(&factor, size);
    cudaMalloc(&product, size);
    cudaMemcpy(factor, values, size, cudaMemcpyHostToDevice);
    free(values);

    const float one = 1, zero = 0;
    cublasHandle_t cublas;
    cublasStatus_t status = cublasCreate(&cublas);
    for (int i = 0; i < repeats && !status; i++)
        status = cublasSgemm(cublas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, factor, n, factor, n,
                             &zero, product, n);
    if (cudaError_t error = cudaDeviceSynchronize()) {
        puts(cudaGetErrorString(error));
        return 1;
    }
    if (status) {
        printf("cuBLAS failed with status %d\n", status);
        return 1;
    }
    printf("%.0f\n", 2.0 * n * n * n * repeats);
}
