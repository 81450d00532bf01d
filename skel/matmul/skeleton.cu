// Matrix multiplication: C = A B, with one thread for each element of C.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Work out this thread's element of C. If it exists, compute its dot product.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int rows, inner, columns;
    float *hostA = (float *)wbImport(wbArg_getInputFile(args, 0), &rows, &inner);
    float *hostB = (float *)wbImport(wbArg_getInputFile(args, 1), &inner, &columns);
    float *hostC = (float *)calloc((size_t)rows * columns, sizeof(float));
    wbLog(TRACE, "A is ", rows, " x ", inner, " and B is ", inner, " x ", columns);

    wbTime_start(Copy, "Copying the matrices to the GPU");
    //@@ Allocate A, B and C on the device, and copy A and B there. Their sizes all differ.
    wbTime_stop(Copy, "Copying the matrices to the GPU");

    wbTime_start(Compute, "Multiplying");
    //@@ Launch multiply on a two-dimensional grid that covers C.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Multiplying");

    wbTime_start(Copy, "Copying the product back");
    //@@ Copy the product into hostC.
    wbTime_stop(Copy, "Copying the product back");

    wbSolution(args, hostC, rows, columns);

    //@@ Free the device memory.
    free(hostA);
    free(hostB);
    free(hostC);
    return 0;
}
