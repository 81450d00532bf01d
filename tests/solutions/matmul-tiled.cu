// Tiled matrix multiplication: C = A B, with tiles of A and B in shared memory.
#include <wb.h>

#define TILE 16

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// A is rows x inner, B is inner x columns, and C is rows x columns.
__global__ void multiplyTiled(const float *a, const float *b, float *c, int rows, int inner,
                              int columns) {
    __shared__ float tileA[TILE][TILE];
    __shared__ float tileB[TILE][TILE];
    int x = threadIdx.x, y = threadIdx.y;
    int column = blockIdx.x * TILE + x;
    int row = blockIdx.y * TILE + y;

    float sum = 0;
    for (int start = 0; start < inner; start += TILE) {
        tileA[y][x] = row < rows && start + x < inner ? a[row * inner + start + x] : 0;
        tileB[y][x] = start + y < inner && column < columns ? b[(start + y) * columns + column] : 0;
        __syncthreads(); // the tiles are full
        for (int k = 0; k < TILE; k++)
            sum += tileA[y][k] * tileB[k][x];
        __syncthreads(); // nobody still reads them
    }
    if (row < rows && column < columns)
        c[row * columns + column] = sum;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, inner, columns;
    float *hostA = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &inner);
    float *hostB = (float *)wbImport(wbArg_getInputFile(args, 1), &inner, &columns);
    wbLog(TRACE, "A is ", rows, " x ", inner, " and B is ", inner, " x ", columns);

    size_t bytesA = sizeof(float) * rows * inner;
    size_t bytesB = sizeof(float) * inner * columns;
    size_t bytesC = sizeof(float) * rows * columns;
    float *hostC = (float *)malloc(bytesC);
    float *deviceA, *deviceB, *deviceC;
    check(cudaMalloc(&deviceA, bytesA));
    check(cudaMalloc(&deviceB, bytesB));
    check(cudaMalloc(&deviceC, bytesC));
    check(cudaMemcpy(deviceA, hostA, bytesA, cudaMemcpyHostToDevice));
    check(cudaMemcpy(deviceB, hostB, bytesB, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Multiplying");
    dim3 grid((columns + TILE - 1) / TILE, (rows + TILE - 1) / TILE);
    multiplyTiled<<<grid, dim3(TILE, TILE)>>>(deviceA, deviceB, deviceC, rows, inner, columns);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Multiplying");

    check(cudaMemcpy(hostC, deviceC, bytesC, cudaMemcpyDeviceToHost));
    wbSolution(args, hostC, rows, columns);

    check(cudaFree(deviceA));
    check(cudaFree(deviceB));
    check(cudaFree(deviceC));
    free(hostA);
    free(hostB);
    free(hostC);
    return 0;
}
