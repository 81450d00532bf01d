#include <wb.h>

#ifndef COVERED
#define COVERED length
#endif

__global__ void add(float *sums, const float *terms, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length)
        sums[i] += terms[i];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *first = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *second = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    float *sums, *terms;
    size_t bytes = length * sizeof(float);
    wbLog(TRACE, "length ", length);
    cudaMalloc(&sums, bytes);
    cudaMalloc(&terms, bytes);
    cudaMemcpy(sums, first, bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(terms, second, bytes, cudaMemcpyHostToDevice);
    wbTime_start(Compute, "adding");
    add<<<(length + 63) / 64, 64>>>(sums, terms, COVERED);
    cudaMemcpy(first, sums, bytes, cudaMemcpyDeviceToHost);
    wbTime_stop(Compute, "adding");
    wbSolution(args, first, length);
    cudaFree(sums);
    cudaFree(terms);
}
