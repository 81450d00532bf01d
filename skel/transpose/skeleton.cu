// Transpose: output[column][row] = input[row][column], with every access coalesced.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define TILE 32
#define BLOCK_ROWS 8

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// The input is rows x columns, and the output is columns x rows.
__global__ void transpose(const float *input, float *output, int rows, int columns) {
    //@@ Read a tile of the input, row by row, into shared memory.
    //@@ Write it, row by row again, to its mirrored place in the output.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, columns;
    float *hostInput = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &columns);
    size_t bytes = sizeof(float) * rows * columns;
    float *hostOutput = (float *)malloc(bytes);
    wbLog(TRACE, "The matrix is ", rows, " x ", columns);

    float *deviceInput, *deviceOutput;
    check(cudaMalloc(&deviceInput, bytes));
    check(cudaMalloc(&deviceOutput, bytes));
    check(cudaMemcpy(deviceInput, hostInput, bytes, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Transposing");
    //@@ Launch transpose with one block for each tile of the input.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Transposing");

    check(cudaMemcpy(hostOutput, deviceOutput, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostOutput, columns, rows);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceOutput));
    free(hostInput);
    free(hostOutput);
    return 0;
}
