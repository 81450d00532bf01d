// Text histogram: how often each ASCII character occurs, counted in each block's private bins.
#include <wb.h>

#define BINS 128
#define BLOCK_SIZE 256
#define CHARACTERS_PER_THREAD 32

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void countCharacters(const char *text, unsigned *bins, int length) {
    __shared__ unsigned privateBins[BINS];
    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        privateBins[bin] = 0;
    __syncthreads(); // the bins are clear

    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x)
        atomicAdd(&privateBins[(int)text[i]], 1);
    __syncthreads(); // the counts are final

    for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x)
        atomicAdd(&bins[bin], privateBins[bin]);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    char *hostText = (char *)wbImport(wbArg_getInputFile(args, 0), &length, "Text");
    unsigned hostBins[BINS];
    wbLog(TRACE, "The length is ", length);

    char *deviceText;
    unsigned *deviceBins;
    check(cudaMalloc(&deviceText, length));
    check(cudaMalloc(&deviceBins, sizeof hostBins));
    check(cudaMemcpy(deviceText, hostText, length, cudaMemcpyHostToDevice));
    check(cudaMemset(deviceBins, 0, sizeof hostBins));

    wbTime_start(Compute, "Counting");
    int charactersPerBlock = BLOCK_SIZE * CHARACTERS_PER_THREAD;
    int blocks = (length + charactersPerBlock - 1) / charactersPerBlock;
    countCharacters<<<blocks, BLOCK_SIZE>>>(deviceText, deviceBins, length);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Counting");

    check(cudaMemcpy(hostBins, deviceBins, sizeof hostBins, cudaMemcpyDeviceToHost));
    wbSolution(args, hostBins, BINS);

    check(cudaFree(deviceText));
    check(cudaFree(deviceBins));
    free(hostText);
    return 0;
}
