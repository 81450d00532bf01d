// Radix sort: the order of a list of 16-bit keys, one digit at a time, the lowest first.
// README.md explains the task. Write your code at each //@@ mark.
#include <wb.h>

#define BLOCK_SIZE 256
#define KEY_BITS 16
#define DIGIT_BITS 4
#define DIGITS (1 << DIGIT_BITS)

// Stops the program when a CUDA call has failed.
static void check(cudaError_t status) {
    if (status != cudaSuccess) {
        wbLog(ERROR, "CUDA error: ", cudaGetErrorString(status));
        exit(1);
    }
}

__device__ int digitOf(int key, int shift) {
    return (key >> shift) & (DIGITS - 1);
}

// The sum of `value` over the block's earlier threads, and in `total` over all of them.
// Every thread of the block must call it.
__device__ int sumBefore(int value, int *total) {
    __shared__ int warpSums[BLOCK_SIZE / 32];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, sum = value;
    for (int stride = 1; stride < 32; stride *= 2) {
        int earlier = __shfl_up_sync(~0U, sum, stride);
        sum += lane >= stride ? earlier : 0;
    }
    if (lane == 31)
        warpSums[warp] = sum;
    __syncthreads();
    *total = 0;
    for (int other = 0; other < BLOCK_SIZE / 32; other++) {
        sum += other < warp ? warpSums[other] : 0;
        *total += warpSums[other];
    }
    __syncthreads();
    return sum - value;
}

// table[digit * gridDim.x + block] becomes the number of that block's keys with that digit.
__global__ void countDigits(const int *keys, int length, int shift, int *table) {
    //@@ Count in shared memory, and write the block's column of the table.
}

// One block turns the counts into the places where they start.
__global__ void scanTable(int *table, int size) {
    int carried = 0;
    for (int first = 0; first < size; first += BLOCK_SIZE) {
        int i = first + threadIdx.x, total;
        int before = sumBefore(i < size ? table[i] : 0, &total);
        if (i < size)
            table[i] = carried + before;
        carried += total;
    }
}

// Moves each key, with its index, to its place in the order of this digit.
__global__ void scatter(const int *keys, const int *indices, int length, int shift,
                        const int *table, int *newKeys, int *newIndices) {
    //@@ Sort the block's keys by this digit in shared memory, with one split for each bit.
    //@@ Write each to where its digit starts for this block, plus its rank among those.
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    int *hostKeys = (int *)wbImport(wbArg_getInputFile(args, 0), &length, "Integer");
    size_t bytes = length * sizeof(int);
    int *hostIndices = (int *)malloc(bytes);
    for (int i = 0; i < length; i++)
        hostIndices[i] = i;

    // Each pass reads one pair of arrays, and writes the other.
    int blocks = (length + BLOCK_SIZE - 1) / BLOCK_SIZE;
    int *keys[2], *indices[2], *table, now = 0;
    for (int side = 0; side < 2; side++) {
        check(cudaMalloc(&keys[side], bytes));
        check(cudaMalloc(&indices[side], bytes));
    }
    check(cudaMalloc(&table, DIGITS * blocks * sizeof(int)));
    check(cudaMemcpy(keys[now], hostKeys, bytes, cudaMemcpyHostToDevice));
    check(cudaMemcpy(indices[now], hostIndices, bytes, cudaMemcpyHostToDevice));

    wbTime_start(Compute, "Sorting");
    //@@ For each digit: count, scan the table, scatter, and change sides.
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    wbTime_stop(Compute, "Sorting");

    check(cudaMemcpy(hostIndices, indices[now], bytes, cudaMemcpyDeviceToHost));
    wbSolution(args, hostIndices, length);

    for (int side = 0; side < 2; side++) {
        check(cudaFree(keys[side]));
        check(cudaFree(indices[side]));
    }
    check(cudaFree(table));
    free(hostKeys);
    free(hostIndices);
    return 0;
}
