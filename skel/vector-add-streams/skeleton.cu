// Vector addition in segments, so that copies and kernels on different streams overlap.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define STREAMS 4
#define SEGMENTS 8
#define BLOCK_SIZE 256

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__global__ void addVectors(const float *a, const float *b, float *sum, int length) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < length)
        sum[i] = a[i] + b[i];
}

// The three arrays are in pinned host memory. The sum must be complete when this returns.
static void addInSegments(const float *a, const float *b, float *sum, int length) {
    //@@ Create STREAMS streams, each with device buffers for one segment.
    //@@ Deal the segments out to the streams: copy in, add, copy out. The last may be short.
    //@@ Wait for the streams, then destroy them and free the buffers.
}

// Reads one of the input files into pinned memory.
static float *importPinned(wbArg_t args, int input, int *length) {
    float *pageable = (float *)wbImport(wbArg_getInputFile(args, input), length);
    float *pinned;
    check(cudaMallocHost(&pinned, *length * sizeof(float)));
    memcpy(pinned, pageable, *length * sizeof(float));
    free(pageable);
    return pinned;
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *hostA = importPinned(args, 0, &length);
    float *hostB = importPinned(args, 1, &length);
    float *hostSum;
    check(cudaMallocHost(&hostSum, length * sizeof(float)));
    memset(hostSum, 0, length * sizeof(float));
    wbLog(TRACE, "The length is ", length);

    // A Generic timer does not wait for the device, so the waiting is left to addInSegments.
    wbTime_start(Generic, "Copying and adding");
    addInSegments(hostA, hostB, hostSum, length);
    check(cudaGetLastError());
    wbTime_stop(Generic, "Copying and adding");

    wbSolution(args, hostSum, length);

    check(cudaFreeHost(hostA));
    check(cudaFreeHost(hostB));
    check(cudaFreeHost(hostSum));
    return 0;
}
