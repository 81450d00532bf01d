// Matrix multiplication by cuBLAS: C = A B, for matrices stored row by row.
// README.md explains the task. Write your code at each //@@ mark.
#include <cublas_v2.h>
#include <wb.h>

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// The same for a cuBLAS call.
static void check(cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) {
        wbLog(ERROR, "cuBLAS error ", (int)status);
        exit(1);
    }
}

// A is rows x inner, B is inner x columns, and C is rows x columns. All are on the device.
static void multiply(cublasHandle_t handle, const float *a, const float *b, float *c, int rows,
                     int inner, int columns) {
    //@@ Call cublasSgemm. It takes every matrix to be stored column by column.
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

    cublasHandle_t handle;
    check(cublasCreate(&handle));
    wbTime_start(Compute, "Multiplying");
    multiply(handle, deviceA, deviceB, deviceC, rows, inner, columns);
    wbTime_stop(Compute, "Multiplying");
    check(cublasDestroy(handle));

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
