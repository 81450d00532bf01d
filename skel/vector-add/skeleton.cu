// Vector addition: sum[i] = a[i] + b[i].
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define BLOCK_SIZE 256

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void addVectors(const float *a, const float *b, float *sum, int length) {
    //@@ Work out which element belongs to this thread. If that element exists, add it.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *hostA = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *hostB = (float *)wbImport(wbArg_getInputFile(args, 1), &length);
    float *hostSum = (float *)calloc(length, sizeof(float));
    wbLog(TRACE, "The vectors have ", length, " elements");

    wbTime_start(Copy, "Copying the inputs to the GPU");
    //@@ Allocate three arrays on the device with cudaMalloc. Sizes are in bytes.
    //@@ Copy hostA and hostB into two of them with cudaMemcpy.
    wbTime_stop(Copy, "Copying the inputs to the GPU");

    wbTime_start(Compute, "Adding");
    //@@ Launch addVectors with enough blocks of BLOCK_SIZE threads to cover every element.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Adding");

    wbTime_start(Copy, "Copying the sum back");
    //@@ Copy the result into hostSum.
    wbTime_stop(Copy, "Copying the sum back");

    wbSolution(args, hostSum, length);

    //@@ Free the device arrays with cudaFree.
    free(hostA);
    free(hostB);
    free(hostSum);
    return 0;
}
