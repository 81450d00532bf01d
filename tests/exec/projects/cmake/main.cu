// With an argument, it reads past the end of an array, in the other file.
#include "table.cuh"

#include <cstdio>

static __device__ int bias = 600000;
static __device__ __noinline__ int adjust(int value) {
    return value + bias;
}

static __global__ void add_up(int *values, int index) {
    ticket<1>();
    values[0] = adjust(chosen(table[0] + table[3] + look_up(values, index)));
}

int main(int argc, char **) {
    int *values = nullptr, sum = 0, tickets = 0, own_bias = 0;
    cudaMalloc(&values, 2 * sizeof(int));
    cudaMemset(values, 0, 2 * sizeof(int));
    const int first = 7;
    cudaMemcpyToSymbol(table, &first, sizeof first);
    add_up<<<1, 1>>>(values, argc);
    cudaMemcpy(&sum, values, sizeof sum, cudaMemcpyDeviceToHost);
    cudaMemcpyFromSymbol(&tickets, calls, sizeof tickets);
    cudaMemcpyFromSymbol(&own_bias, bias, sizeof own_bias);
    cudaFree(values);
    std::printf("sum %d, tickets %d, biases %d %d\n", sum, tickets, own_bias, bias_of_table());
}
