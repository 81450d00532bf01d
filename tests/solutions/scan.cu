// Inclusive scan: element i becomes the sum of elements 0 to i.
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
    __shared__ float section[SECTION];
    int start = blockIdx.x * SECTION;
    for (int i = threadIdx.x; i < SECTION; i += BLOCK_SIZE)
        section[i] = start + i < length ? values[start + i] : 0;

    for (int stride = 1; stride < SECTION; stride *= 2) {
        __syncthreads();
        int i = (threadIdx.x + 1) * 2 * stride - 1;
        if (i < SECTION)
            section[i] += section[i - stride];
    }
    for (int stride = SECTION / 4; stride > 0; stride /= 2) {
        __syncthreads();
        int i = (threadIdx.x + 1) * 2 * stride - 1;
        if (i + stride < SECTION)
            section[i + stride] += section[i];
    }
    __syncthreads();

    for (int i = threadIdx.x; i < SECTION && start + i < length; i += BLOCK_SIZE)
        values[start + i] = section[i];
    if (threadIdx.x == 0)
        totals[blockIdx.x] = section[SECTION - 1];
}

// Adds to each value the sum of all the sections before its own.
__global__ void addEarlierSections(float *values, const float *scannedTotals, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= SECTION && i < length)
        values[i] += scannedTotals[i / SECTION - 1];
}

// Scans an array on the device, in place.
static void scan(float *values, int length) {
    int sections = (length + SECTION - 1) / SECTION;
    float *totals;
    check(cudaMalloc(&totals, sections * sizeof(float)));
    scanSections<<<sections, BLOCK_SIZE>>>(values, totals, length);
    if (sections > 1) {
        scan(totals, sections);
        addEarlierSections<<<sections, SECTION>>>(values, totals, length);
    }
    check(cudaFree(totals));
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
    check(cudaMemcpy(hostSums, deviceValues, bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostSums, length);

    check(cudaFree(deviceValues));
    free(hostValues);
    free(hostSums);
    return 0;
}
