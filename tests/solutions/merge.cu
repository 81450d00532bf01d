// Merge: two sorted lists into one. Each block, and then each thread, finds its part by co-rank.
#include <wb.h>

#define BLOCK_SIZE 128
#define RUN 8                   // values that a thread merges
#define TILE (BLOCK_SIZE * RUN) // and that a block does

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

// How many of the first k merged values come from a. Of equal values, a's come first.
__device__ int coRank(int k, const int *a, int aLength, const int *b, int bLength) {
    int low = max(0, k - bLength), high = min(k, aLength);
    while (low < high) {
        int i = (low + high) / 2;
        if (a[i] <= b[k - i - 1])
            low = i + 1; // a[i] belongs before a value that was taken from b
        else
            high = i;
    }
    return low;
}

__global__ void mergeTiles(const int *a, int aLength, const int *b, int bLength, int *merged) {
    __shared__ int bounds[2], parts[TILE], tile[TILE];
    int first = blockIdx.x * TILE, count = min(TILE, aLength + bLength - first);
    if (threadIdx.x < 2)
        bounds[threadIdx.x] = coRank(first + threadIdx.x * count, a, aLength, b, bLength);
    __syncthreads();

    // The two parts lie end to end, and together fill the tile.
    int aFirst = bounds[0], bFirst = first - aFirst;
    int aCount = bounds[1] - aFirst, bCount = count - aCount;
    for (int t = threadIdx.x; t < count; t += BLOCK_SIZE)
        parts[t] = t < aCount ? a[aFirst + t] : b[bFirst + t - aCount];
    __syncthreads(); // the parts are whole

    const int *aPart = parts, *bPart = parts + aCount;
    int start = min((int)threadIdx.x * RUN, count), end = min(start + RUN, count);
    int i = coRank(start, aPart, aCount, bPart, bCount), j = start - i;
    for (int k = start; k < end; k++) {
        bool takesA = j == bCount || (i < aCount && aPart[i] <= bPart[j]);
        tile[k] = takesA ? aPart[i++] : bPart[j++];
    }
    __syncthreads();

    for (int t = threadIdx.x; t < count; t += BLOCK_SIZE)
        merged[first + t] = tile[t];
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int aLength, bLength;
    int *hostA = (int *)wbImport(wbArg_getInputFile(args, 0), &aLength, "Integer");
    int *hostB = (int *)wbImport(wbArg_getInputFile(args, 1), &bLength, "Integer");
    int length = aLength + bLength;
    int *hostMerged = (int *)malloc(length * sizeof(int));

    int *a, *b, *merged;
    check(cudaMalloc(&a, aLength * sizeof(int)));
    check(cudaMalloc(&b, bLength * sizeof(int)));
    check(cudaMalloc(&merged, length * sizeof(int)));
    check(cudaMemcpy(a, hostA, aLength * sizeof(int), cudaMemcpyHostToDevice));
    check(cudaMemcpy(b, hostB, bLength * sizeof(int), cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Merging");
    mergeTiles<<<(length + TILE - 1) / TILE, BLOCK_SIZE>>>(a, aLength, b, bLength, merged);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Merging");

    check(cudaMemcpy(hostMerged, merged, length * sizeof(int), cudaMemcpyDeviceToHost));
    wbSolution(args, hostMerged, length);

    check(cudaFree(a));
    check(cudaFree(b));
    check(cudaFree(merged));
    free(hostA);
    free(hostB);
    free(hostMerged);
    return 0;
}
