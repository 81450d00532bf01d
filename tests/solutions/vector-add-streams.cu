// Vector addition in segments, so that copies and kernels on different streams overlap.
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
    int segmentLength = (length + SEGMENTS - 1) / SEGMENTS;
    cudaStream_t streams[STREAMS];
    float *buffers[STREAMS];
    for (int s = 0; s < STREAMS; s++)
        check(cudaStreamCreate(&streams[s]));
    for (int s = 0; s < STREAMS; s++)
        check(cudaMalloc(&buffers[s], 3 * segmentLength * sizeof(float)));

    for (int start = 0, s = 0; start < length; start += segmentLength, s = (s + 1) % STREAMS) {
        int count = min(segmentLength, length - start);
        size_t bytes = count * sizeof(float);
        float *deviceA = buffers[s];
        float *deviceB = deviceA + segmentLength, *deviceSum = deviceB + segmentLength;
        cudaStream_t stream = streams[s];
        check(cudaMemcpyAsync(deviceA, a + start, bytes, cudaMemcpyHostToDevice, stream));
        check(cudaMemcpyAsync(deviceB, b + start, bytes, cudaMemcpyHostToDevice, stream));
        int blocks = (count + BLOCK_SIZE - 1) / BLOCK_SIZE;
        addVectors<<<blocks, BLOCK_SIZE, 0, stream>>>(deviceA, deviceB, deviceSum, count);
        check(cudaMemcpyAsync(sum + start, deviceSum, bytes, cudaMemcpyDeviceToHost, stream));
    }

    for (int s = 0; s < STREAMS; s++) {
        check(cudaStreamSynchronize(streams[s]));
        check(cudaStreamDestroy(streams[s]));
        check(cudaFree(buffers[s]));
    }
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
