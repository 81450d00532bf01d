// A kernel of the program's own counts with atomics.
// expect: rule-unmet
// unmet: Thrust does the counting
#include <wb.h>

__global__ void count(const int *values, int *bins, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length)
        atomicAdd(&bins[values[i]], 1);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length, binCount = 0, *values, *bins;
    int *input = (int *)wbImport(wbArg_getInputFile(args, 0), &length, "Integer");
    for (int i = 0; i < length; i++)
        binCount = max(binCount, input[i] + 1);
    cudaMallocManaged(&values, length * sizeof(int));
    cudaMallocManaged(&bins, binCount * sizeof(int));
    memcpy(values, input, length * sizeof(int));
    memset(bins, 0, binCount * sizeof(int));
    count<<<(length + 255) / 256, 256>>>(values, bins, length);
    cudaDeviceSynchronize();
    wbSolution(args, bins, binCount);
    cudaFree(values);
    cudaFree(bins);
}
