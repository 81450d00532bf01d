#include <cstring>

#include "job.h"
#include "kernels.cuh"

static const void *kernel_named(const char *name) {
    return !strcmp(name, "matmul")        ? (const void *)matmul
           : !strcmp(name, "vector_add")  ? (const void *)vector_add
           : !strcmp(name, "convolution") ? (const void *)convolution
           : !strcmp(name, "histogram")   ? (const void *)histogram
                                          : (const void *)scan;
}

// The memory is fresh each time, so the time includes setting up what the checkers keep about it.
double run_virtual_gpu(const job *j) {
    void *device[3];
    int n = j->n;
    memset(j->data[2], 0, j->bytes[2]);
    for (int i = 0; i < 3; i++) {
        cudaMalloc(&device[i], j->bytes[i]);
        cudaMemcpy(device[i], j->data[i], j->bytes[i], cudaMemcpyHostToDevice);
    }
    void *arguments[] = {&device[0], &device[1], &device[2], &n};
    double start = cpu_seconds();
    cudaLaunchKernel(kernel_named(j->kernel), dim3(j->grid[0], j->grid[1]),
                     dim3(j->block[0], j->block[1]), arguments);
    cudaDeviceSynchronize();
    double seconds = cpu_seconds() - start;
    cudaMemcpy(j->data[2], device[2], j->bytes[2], cudaMemcpyDeviceToHost);
    for (void *memory : device)
        cudaFree(memory);
    return seconds;
}
