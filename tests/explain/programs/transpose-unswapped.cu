// Transpose: output[column][row] = input[row][column], with every access coalesced.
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
    __shared__ float tile[TILE][TILE + 1];
    int x = blockIdx.x * TILE + threadIdx.x, y = blockIdx.y * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += BLOCK_ROWS)
        if (x < columns && y + j < rows)
            tile[threadIdx.y + j][threadIdx.x] = input[(y + j) * columns + x];
    __syncthreads();
    x = blockIdx.y * TILE + threadIdx.x;
    y = blockIdx.x * TILE + threadIdx.y;
    for (int j = 0; j < TILE; j += BLOCK_ROWS)
        if (x < rows && y + j < columns)
            output[(y + j) * rows + x] = tile[threadIdx.y + j][threadIdx.x];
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
    transpose<<<dim3((columns + 31) / 32, (rows + 31) / 32), dim3(TILE, BLOCK_ROWS)>>>(
        deviceInput, deviceOutput, rows, columns);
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
