// One thread scans each section.
// expect: rule-unmet
// unmet: The scan is parallel and work-efficient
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
    if (threadIdx.x == 0) {
        float a = 0;
        for (int i = blockIdx.x * SECTION; i < min(length, (int)(blockIdx.x + 1) * SECTION); i++)
            values[i] = a += values[i];
        totals[blockIdx.x] = a;
    }
}

// Adds to each value the sum of all the sections before its own.
__global__ void addEarlierSections(float *values, const float *scannedTotals, int length) {
    int i = blockIdx.x * SECTION + threadIdx.x;
    if (blockIdx.x > 0 && i < length)
        values[i] += scannedTotals[blockIdx.x - 1];
}

// Scans an array on the device, in place.
static void scan(float *values, int length) {
    int n = (length + SECTION - 1) / SECTION;
    float *totals;
    cudaMalloc(&totals, n * sizeof(float));
    scanSections<<<n, BLOCK_SIZE>>>(values, totals, length);
    if (n > 1) {
        scan(totals, n);
        addEarlierSections<<<n, SECTION>>>(values, totals, length);
    }
    cudaFree(totals);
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
    cudaMemcpy(hostSums, deviceValues, bytes, cudaMemcpyDeviceToHost);
    wbSolution(args, hostSums, length);

    check(cudaFree(deviceValues));
    free(hostValues);
    free(hostSums);
    return 0;
}
