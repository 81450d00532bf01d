// Calls and launches that fail although the program ignores the result, and leaks.
#include <cublas_v2.h>

#include "cases.cuh"

__global__ void nothing() {}

CASE(too_many_threads) {
    nothing<<<1, dim3(MISTAKE(64, 32), 32)>>>(); // error: api
}

CASE(grid_rounded_down_to_nothing) {
    int n = 100;
    nothing<<<MISTAKE(n / 256, (n + 255) / 256), 256>>>(); // error: api
}

CASE(grid_and_block_swapped) {
    dim3 grid(2000), block(128);
    nothing<<<MISTAKE(block, grid), MISTAKE(grid, block)>>>(); // error: api
}

CASE(too_much_shared_memory) {
    nothing<<<1, 32, MISTAKE(100, 10) * 1024>>>(); // error: api
}

CASE(copy_longer_than_the_allocation) {
    Array<float> device(16);
    double host[16] = {};
    cudaMemcpy(device, host, MISTAKE(sizeof host, 64), cudaMemcpyHostToDevice); // error: api
}

CASE(copy_with_swapped_pointers) {
    Array<float> device(16);
    float host[16] = {};
    void *to = MISTAKE(host, device), *from = MISTAKE(device, host);
    cudaMemcpy(to, from, sizeof host, cudaMemcpyHostToDevice); // error: api
}

CASE(memset_of_host_memory) {
    Array<int> device(16);
    [[maybe_unused]] int host[16];
    cudaMemset(MISTAKE(host, device), 0, sizeof host); // error: api
}

__constant__ float mask[9];

CASE(symbol_too_small) {
    float host[25] = {};
    cudaMemcpyToSymbol(mask, host, MISTAKE(sizeof host, sizeof mask)); // error: api
}

CASE(negative_size) {
    float *device = nullptr;
    int n = MISTAKE(-1, 1);
    cudaMalloc(&device, n * sizeof(float)); // error: api
    cudaFree(device);
}

CASE(freed_twice) {
    float *first, *second;
    cudaMalloc(&first, 64);
    cudaMalloc(&second, 64);
    cudaFree(first);
    cudaFree(MISTAKE(first, second)); // error: api
}

CASE(host_memory_given_to_cudaFree) {
    void *host = malloc(64);
    MISTAKE(cudaFree, free)(host); // warning: api
}

CASE(memory_never_freed) {
    float *device;
    cudaMalloc(&device, 64); // warning: leak "`device` (64 bytes"
    MISTAKE(, cudaFree(device));
}

CASE(stream_never_destroyed) {
    cudaStream_t stream;
    cudaStreamCreate(&stream); // warning: leak
    MISTAKE(, cudaStreamDestroy(stream));
}

CASE(cublas_handle_never_destroyed) {
    cublasHandle_t handle;
    cublasCreate(&handle); // warning: leak
    MISTAKE(, cublasDestroy(handle));
}
