// Attention: each query's answer is a mean of the values, weighted by how well their keys match it.
// README.md explains the task. Write your code at each //@@ mark.
#include <float.h>
#include <wb.h>

#define WIDEST 64 // columns of a query, a key or a value
#define TILE 32   // keys at a time: one for each lane of a warp
#define WARPS 8   // in a block: one for each query

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// These give every lane of a warp the result over all of its lanes.
__device__ float warpLargest(float value) {
    for (int other = 16; other > 0; other /= 2)
        value = fmaxf(value, __shfl_xor_sync(~0U, value, other));
    return value;
}

__device__ float warpSum(float value) {
    for (int other = 16; other > 0; other /= 2)
        value += __shfl_xor_sync(~0U, value, other);
    return value;
}

__global__ void attend(const float *queries, const float *keys, const float *values, float *output,
                       int queryCount, int keyCount, int width) {
    //@@ Load the block's queries into shared memory.
    //@@ For each tile: load its keys and values, and let each lane score one key. Then update the
    //@@ largest score, the sum of the weights, and the lane's columns of the answer.
    //@@ Divide by the sum, and write the answer.
}

static float *upload(const char *file, int *rows, int *columns) {
    float *host = (float *)wbImport(file, rows, columns), *device;
    size_t bytes = (size_t)*rows * *columns * sizeof(float);
    check(cudaMalloc(&device, bytes));
    check(cudaMemcpy(device, host, bytes, cudaMemcpyHostToDevice));
    free(host);
    return device;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int queryCount, keyCount, width;
    float *queries = upload(wbArg_getInputFile(args, 0), &queryCount, &width);
    float *keys = upload(wbArg_getInputFile(args, 1), &keyCount, &width);
    float *values = upload(wbArg_getInputFile(args, 2), &keyCount, &width);
    size_t bytes = (size_t)queryCount * width * sizeof(float);
    float *hostOutput = (float *)malloc(bytes), *output;
    check(cudaMalloc(&output, bytes));

    wbTime_start(Compute, "Attention");
    //@@ Launch attend with blocks of 32 x WARPS threads.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Attention");

    check(cudaMemcpy(hostOutput, output, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostOutput, queryCount, width);

    check(cudaFree(queries));
    check(cudaFree(keys));
    check(cudaFree(values));
    check(cudaFree(output));
    free(hostOutput);
    return 0;
}
