// Matrix multiplication: C = A B, with one thread for each element of C.
#include <wb.h>

#define BLOCK_WIDTH 16

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// A is rows x inner, B is inner x columns, and C is rows x columns.
__global__ void multiply(const float *a, const float *b, float *c, int rows, int inner,
                         int columns) {
    int column = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns) {
        float sum = 0;
        for (int k = 0; k < inner; k++)
            sum += a[row * inner + k] * b[k * columns + column];
        c[row * columns + column] = sum;
    }
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, inner, columns;
    float *hostA = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &inner);
    float *hostB = (float *)wbImport(wbArg_getInputFile(args, 1), &inner, &columns);
    float *hostC = (float *)calloc((size_t)rows * columns, sizeof(float));
    wbLog(TRACE, "A is ", rows, " x ", inner, " and B is ", inner, " x ", columns);

    wbTime_start(Copy, "Copying the matrices to the GPU");
    size_t bytesA = sizeof(float) * rows * inner;
    size_t bytesB = sizeof(float) * inner * columns;
    size_t bytesC = sizeof(float) * rows * columns;
    float *deviceA, *deviceB, *deviceC;
    check(cudaMalloc(&deviceA, bytesA));
    check(cudaMalloc(&deviceB, bytesB));
    check(cudaMalloc(&deviceC, bytesC));
    check(cudaMemcpy(deviceA, hostA, bytesA, cudaMemcpyHostToDevice));
    check(cudaMemcpy(deviceB, hostB, bytesB, cudaMemcpyHostToDevice));
    wbTime_stop(Copy, "Copying the matrices to the GPU");

    wbTime_start(Compute, "Multiplying");
    dim3 block(BLOCK_WIDTH, BLOCK_WIDTH);
    dim3 grid((columns + block.x - 1) / block.x, (rows + block.y - 1) / block.y);
    multiply<<<grid, block>>>(deviceA, deviceB, deviceC, rows, inner, columns);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Multiplying");

    wbTime_start(Copy, "Copying the product back");
    check(cudaMemcpy(hostC, deviceC, bytesC, cudaMemcpyDeviceToHost));
    wbTime_stop(Copy, "Copying the product back");

    wbSolution(args, hostC, rows, columns);

    check(cudaFree(deviceA));
    check(cudaFree(deviceB));
    check(cudaFree(deviceC));
    free(hostA);
    free(hostB);
    free(hostC);
    return 0;
}
