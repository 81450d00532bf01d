// Inclusive scan: element i becomes the sum of elements 0 to i.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define BLOCK_SIZE 256
#define SECTION (2 * BLOCK_SIZE)

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// Each block scans its own section in place, and writes the section's total.
__global__ void scanSections(float *values, float *totals, int length) {
    //@@ Load the section into shared memory, with 0 past the end of the list.
    //@@ Sweep up, then down, and write the results back.
}

// Adds to each value the sum of all the sections before its own.
__global__ void addEarlierSections(float *values, const float *scannedTotals, int length) {
    //@@ Add the right entry of scannedTotals. The first section has nothing before it.
}

// Scans an array on the device, in place.
static void scan(float *values, int length) {
    //@@ Allocate one total for each section, and launch scanSections.
    //@@ If there is more than one section, scan the totals and launch addEarlierSections.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *hostValues = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    wbLog(TRACE, "The length is ", length);

    size_t bytes = length * sizeof(float);
    float *deviceValues;
    check(cudaMalloc(&deviceValues, bytes));
    check(cudaMemcpy(deviceValues, hostValues, bytes, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Scanning");
    scan(deviceValues, length);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Scanning");

    float *hostSums = (float *)calloc(length, sizeof(float));
    //@@ Copy the running sums into hostSums.
    wbSolution(args, hostSums, length);

    check(cudaFree(deviceValues));
    free(hostValues);
    free(hostSums);
    return 0;
}
