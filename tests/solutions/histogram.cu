// Histogram: how often each of 4096 values occurs, counting no higher than 127.
#include <wb.h>

#define BINS 4096
#define BIN_CAP 127
#define BLOCK_SIZE 256

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void countValues(const unsigned *input, unsigned *bins, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length)
        atomicAdd(&bins[input[i]], 1);
}

__global__ void capBins(unsigned *bins) {
    int bin = blockIdx.x * blockDim.x + threadIdx.x;
    bins[bin] = min(bins[bin], BIN_CAP);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    unsigned *hostInput = (unsigned *)wbImport(wbArg_getInputFile(args, 0), &length, "Integer");
    unsigned hostBins[BINS];
    wbLog(TRACE, "The length is ", length);

    unsigned *deviceInput, *deviceBins;
    check(cudaMalloc(&deviceInput, length * sizeof(unsigned)));
    check(cudaMalloc(&deviceBins, sizeof hostBins));
    check(cudaMemcpy(deviceInput, hostInput, length * sizeof(unsigned), cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Counting");
    check(cudaMemset(deviceBins, 0, sizeof hostBins));
    int blocks = (length + BLOCK_SIZE - 1) / BLOCK_SIZE;
    countValues<<<blocks, BLOCK_SIZE>>>(deviceInput, deviceBins, length);
    capBins<<<BINS / BLOCK_SIZE, BLOCK_SIZE>>>(deviceBins);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Counting");

    check(cudaMemcpy(hostBins, deviceBins, sizeof hostBins, cudaMemcpyDeviceToHost));
    wbSolution(args, hostBins, BINS);

    check(cudaFree(deviceInput));
    check(cudaFree(deviceBins));
    free(hostInput);
    return 0;
}
