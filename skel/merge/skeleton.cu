// Merge: two sorted lists into one. Each block, and then each thread, finds its part by co-rank.
// README.md explains the task. Write your code at each //@@ mark.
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
    //@@ Find it by binary search.
    return 0;
}

__global__ void mergeTiles(const int *a, int aLength, const int *b, int bLength, int *merged) {
    //@@ Find the parts of a and b that make this block's tile, and load them into shared memory.
    //@@ Find this thread's parts of those, and merge them.
    //@@ Write the tile to merged.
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
    //@@ Launch mergeTiles with one block for each tile of the answer.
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
