// Softmax of each row: exp(x - largest) / sum, with the largest and the sum found in one pass.
#include <float.h>
#include <wb.h>

#define BLOCK_SIZE 128

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// Of some of a row's values: the largest, and the sum of exp(x - largest).
struct Summary {
    float largest, sum;
};

// The summary of a's values and b's together.
__host__ __device__ Summary combine(Summary a, Summary b) {
    float largest = fmaxf(a.largest, b.largest);
    return {largest, a.sum * expf(a.largest - largest) + b.sum * expf(b.largest - largest)};
}

__global__ void softmaxRows(const float *input, float *output, int columns) {
    __shared__ Summary summaries[BLOCK_SIZE];
    size_t first = (size_t)blockIdx.x * columns;
    int t = threadIdx.x;
    Summary own = {-FLT_MAX, 0};
    for (int i = t; i < columns; i += BLOCK_SIZE)
        own = combine(own, {input[first + i], 1});
    summaries[t] = own;
    for (int stride = BLOCK_SIZE / 2; stride > 0; stride /= 2) {
        __syncthreads();
        if (t < stride)
            summaries[t] = combine(summaries[t], summaries[t + stride]);
    }
    __syncthreads();
    Summary row = summaries[0];
    for (int i = t; i < columns; i += BLOCK_SIZE)
        output[first + i] = expf(input[first + i] - row.largest) / row.sum;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, columns;
    float *hostInput = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &columns);
    size_t bytes = (size_t)rows * columns * sizeof(float);
    float *hostOutput = (float *)malloc(bytes);

    float *input, *output;
    check(cudaMalloc(&input, bytes));
    check(cudaMalloc(&output, bytes));
    check(cudaMemcpy(input, hostInput, bytes, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Softmax");
    softmaxRows<<<rows, BLOCK_SIZE>>>(input, output, columns);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Softmax");

    check(cudaMemcpy(hostOutput, output, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostOutput, rows, columns);

    check(cudaFree(input));
    check(cudaFree(output));
    free(hostInput);
    free(hostOutput);
    return 0;
}
