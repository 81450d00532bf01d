// Tiled matrix multiplication: C = A B, with tiles of A and B in shared memory.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Declare a tile of A and a tile of B in shared memory.
    //@@ For each step along the inner dimension: load both tiles, wait, use them, wait.
    //@@ Write this thread's element of C, if it exists.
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
    //@@ Launch multiplyTiled with one block of TILE x TILE threads for each tile of C.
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
