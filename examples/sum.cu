// A solution to the reduction assignment, with a bug: the loop lacks a __syncthreads().
#include <wb.h>

__global__ void sum(const float *values, float *total, int length) {
    __shared__ float partial[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    partial[t] = i < length ? values[i] : 0;
    __syncthreads();
    for (int stride = 128; stride > 0; stride /= 2)
        if (t < stride)
            partial[t] += partial[t + stride];
    if (t == 0)
        atomicAdd(total, partial[0]);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *values = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float total, *deviceValues, *deviceTotal;
    cudaMalloc(&deviceValues, length * sizeof(float));
    cudaMalloc(&deviceTotal, sizeof(float));
    cudaMemcpy(deviceValues, values, length * sizeof(float), cudaMemcpyHostToDevice);
    cudaMemset(deviceTotal, 0, sizeof(float));

    sum<<<(length + 255) / 256, 256>>>(deviceValues, deviceTotal, length);

    cudaMemcpy(&total, deviceTotal, sizeof(float), cudaMemcpyDeviceToHost);
    wbSolution(args, &total, 1);
    cudaFree(deviceValues);
    cudaFree(deviceTotal);
    free(values);
}
