// Radix sort: the order of a list of 16-bit keys, one digit at a time, the lowest first.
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
    __shared__ int counts[DIGITS];
    int i = blockIdx.x * BLOCK_SIZE + threadIdx.x;
    if (threadIdx.x < DIGITS)
        counts[threadIdx.x] = 0;
    __syncthreads();
    if (i < length)
        atomicAdd(&counts[digitOf(keys[i], shift)], 1);
    __syncthreads();
    if (threadIdx.x < DIGITS)
        table[threadIdx.x * gridDim.x + blockIdx.x] = counts[threadIdx.x];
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
    __shared__ int sortedKeys[BLOCK_SIZE], sortedIndices[BLOCK_SIZE], digitStarts[DIGITS];
    int t = threadIdx.x, i = blockIdx.x * BLOCK_SIZE + t;
    // Past the end, a key of all ones stays behind every real one.
    int key = i < length ? keys[i] : ~0, index = i < length ? indices[i] : 0;
    for (int bit = shift; bit < shift + DIGIT_BITS; bit++) {
        int isOne = (key >> bit) & 1, ones;
        int onesBefore = sumBefore(isOne, &ones);
        int place = isOne ? BLOCK_SIZE - ones + onesBefore : t - onesBefore;
        sortedKeys[place] = key;
        sortedIndices[place] = index;
        __syncthreads();
        key = sortedKeys[t];
        index = sortedIndices[t];
    }
    int digit = digitOf(key, shift);
    if (t == 0 || digit != digitOf(sortedKeys[t - 1], shift))
        digitStarts[digit] = t;
    __syncthreads(); // each digit's start is known
    if (i < length) {
        int place = table[digit * gridDim.x + blockIdx.x] + t - digitStarts[digit];
        newKeys[place] = key;
        newIndices[place] = index;
    }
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
    for (int shift = 0; shift < KEY_BITS; shift += DIGIT_BITS) {
        countDigits<<<blocks, BLOCK_SIZE>>>(keys[now], length, shift, table);
        scanTable<<<1, BLOCK_SIZE>>>(table, DIGITS * blocks);
        scatter<<<blocks, BLOCK_SIZE>>>(keys[now], indices[now], length, shift, table,
                                        keys[1 - now], indices[1 - now]);
        now = 1 - now;
    }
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
