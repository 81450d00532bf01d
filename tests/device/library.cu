// A kernel in a shared library, which the test loads from Python.
#include <cstdio>

__global__ void overrun(int *values) {
    values[threadIdx.x] = 1; // at: library
}

// A library that is loaded late is finalised after the runtime has closed its device.
__attribute__((destructor)) static void clean_up() {
    printf("%s\n", cudaGetErrorName(cudaFree((void *)16)));
}

extern "C" void run(void) {
    int *values;
    cudaMalloc(&values, 31 * sizeof(int));
    overrun<<<1, 32>>>(values);
    cudaFree(values);
}
