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
    __shared__ float s[SECTION];
    int t = threadIdx.x, base = blockIdx.x * SECTION;
    s[t] = base + t < length ? values[base + t] : 0;
    s[t + BLOCK_SIZE] = base + t + BLOCK_SIZE < length ? values[base + t + BLOCK_SIZE] : 0;
    for (int stride = 1; stride <= BLOCK_SIZE; stride *= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * stride - 1;
        if (i < SECTION)
            s[i] += s[i - stride];
    }
    for (int stride = BLOCK_SIZE / 2; stride > 0; stride /= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * stride - 1;
        if (i + stride < SECTION)
            s[i + stride] += s[i];
    }
    __syncthreads();
    if (base + t < length)
        values[base + t] = s[t];
    if (base + t + BLOCK_SIZE < length)
        values[base + t + BLOCK_SIZE] = s[t + BLOCK_SIZE];
    if (t == 0)
        totals[blockIdx.x] = s[SECTION - 1];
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
        addEarlierSections<<<n, BLOCK_SIZE>>>(values, totals, length);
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
