// Softmax of each row: exp(x - largest) / sum, with the largest and the sum found in one pass.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Scale each sum to the larger of the two largest values, and add them.
    return a;
}

__global__ void softmaxRows(const float *input, float *output, int columns) {
    //@@ Summarise this thread's share of the block's row.
    //@@ Combine the threads' summaries, in a tree.
    //@@ Read the row again, and write the answer.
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
    //@@ Launch softmaxRows with a block for each row.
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
