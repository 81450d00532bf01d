// Text histogram: how often each ASCII character occurs, counted in each block's private bins.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Clear a private copy of the bins in shared memory.
    //@@ Count this thread's characters into it, in a grid-stride loop.
    //@@ Add the private bins to the global ones.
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
    //@@ Launch countCharacters, with about CHARACTERS_PER_THREAD characters for each thread.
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
