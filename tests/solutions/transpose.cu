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
    __shared__ float tile[TILE][TILE + 1]; // the padding spreads a column over all the banks
    int left = blockIdx.x * TILE, top = blockIdx.y * TILE;
    int x = threadIdx.x;

    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        if (top + y < rows && left + x < columns)
            tile[y][x] = input[(top + y) * columns + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < TILE; y += BLOCK_ROWS)
        if (left + y < columns && top + x < rows)
            output[(left + y) * rows + top + x] = tile[x][y];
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
    dim3 grid((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    transpose<<<grid, dim3(TILE, BLOCK_ROWS)>>>(deviceInput, deviceOutput, rows, columns);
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
