// Each segment is awaited before the next is queued.
// expect: rule-unmet
// unmet: Copies can overlap kernels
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
    int seg = (length + SEGMENTS - 1) / SEGMENTS;
    cudaStream_t st[STREAMS];
    float *dA[STREAMS], *dB[STREAMS], *dC[STREAMS];
    for (int s = 0; s < STREAMS; s++) {
        cudaStreamCreate(&st[s]);
        cudaMalloc(&dA[s], seg * 4);
        cudaMalloc(&dB[s], seg * 4);
        cudaMalloc(&dC[s], seg * 4);
    }
    for (int off = 0, k = 0; off < length; off += seg, k++) {
        int s = k % STREAMS, n = min(seg, length - off);
        cudaMemcpyAsync(dA[s], a + off, n * 4, cudaMemcpyHostToDevice, st[s]);
        cudaMemcpyAsync(dB[s], b + off, n * 4, cudaMemcpyHostToDevice, st[s]);
        addVectors<<<(n + 255) / 256, 256, 0, st[s]>>>(dA[s], dB[s], dC[s], n);
        cudaMemcpyAsync(sum + off, dC[s], n * 4, cudaMemcpyDeviceToHost, st[s]);
        cudaDeviceSynchronize();
    }
    for (int s = 0; s < STREAMS; s++) {
        cudaStreamSynchronize(st[s]);
        cudaStreamDestroy(st[s]);
        cudaFree(dA[s]);
        cudaFree(dB[s]);
        cudaFree(dC[s]);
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
