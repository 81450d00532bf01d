#include "table.cuh"

__constant__ int table[4] = {1, 20, 300, 4000};
__device__ int calls;

// main.cu has others of these names.
static __device__ int bias = 50000;
static __device__ __noinline__ int adjust(int value) {
    return value + bias;
}
__device__ int (*chosen)(int) = adjust;

__device__ int look_up(const int *values, int index) {
    calls = ticket<1>();
    return values[index]; // planted: the index is not checked
}

int bias_of_table() {
    int value = 0;
    cudaMemcpyFromSymbol(&value, bias, sizeof value);
    return value;
}
