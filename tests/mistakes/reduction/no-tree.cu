// Kernels add the list, but not in a tree.
//
// variant: one-thread-of-a-warp
// expect: rule-unmet
// unmet: The sum is a tree
// score: 0 to 20
//
// variant: an-atomic-for-each-value
// expect: rule-unmet
// unmet: The sum is a tree
// score: 45
//
// variant: first-thread-sums-the-block
// expect: rule-unmet
// unmet: The sum is a tree
//
// variant: coarsened-and-first-thread-sums
// expect: rule-unmet
// unmet: The sum is a tree
//
// variant: an-atomic-for-each-thread
// expect: rule-unmet
// unmet: The sum is a tree
//
// variant: shared-atomics
// expect: rule-unmet
// unmet: The sum is a tree
//
// variant: host-sums-the-threads
// expect: rule-unmet
// unmet: The sum is a tree
#include <wb.h>

static bool chosen(const char *variant) {
    return strcmp(getenv("WB_VARIANT"), variant) == 0;
}

static float *upload(const float *host, int count) {
    float *device;
    cudaMalloc(&device, count * sizeof(float));
    cudaMemcpy(device, host, count * sizeof(float), cudaMemcpyHostToDevice);
    return device;
}

static void download(float *host, const float *device, int count) {
    cudaMemcpy(host, device, count * sizeof(float), cudaMemcpyDeviceToHost);
}

enum { THREADS = 256 };

__device__ float sumOwnValues(const float *values, int length) {
    float sum = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < length; i += gridDim.x * blockDim.x)
        sum += values[i];
    return sum;
}

__global__ void byOneThread(const float *values, float *total, int length) {
    if (threadIdx.x > 0)
        return;
    float sum = 0;
    for (int i = 0; i < length; i++)
        sum += values[i];
    *total = sum;
}

__global__ void byFirstThread(const float *values, float *sums, int length) {
    __shared__ float partial[THREADS];
    partial[threadIdx.x] = sumOwnValues(values, length);
    __syncthreads();
    if (threadIdx.x > 0)
        return;
    float sum = 0;
    for (int i = 0; i < blockDim.x; i++)
        sum += partial[i];
    sums[blockIdx.x] = sum;
}

__global__ void byAtomics(const float *values, float *total, int length) {
    atomicAdd(total, sumOwnValues(values, length));
}

__global__ void bySharedAtomics(const float *values, float *sums, int length) {
    __shared__ float sum;
    if (threadIdx.x == 0)
        sum = 0;
    __syncthreads();
    atomicAdd(&sum, sumOwnValues(values, length));
    __syncthreads();
    if (threadIdx.x == 0)
        sums[blockIdx.x] = sum;
}

__global__ void byThreads(const float *values, float *sums, int length) {
    sums[threadIdx.x] = sumOwnValues(values, length);
}

int main(int argc, char **argv) {
    wbArg_t args = wbArg_read(argc, argv);
    int length;
    float *host = (float *)wbImport(wbArg_getInputFile(args, 0), &length);
    float *values = upload(host, length);
    float *sums;
    host = (float *)calloc(length + THREADS, sizeof(float));
    sums = upload(host, length + THREADS);
    int left = 2; // for the host to add
    if (chosen("one-thread-of-a-warp"))
        byOneThread<<<1, 32>>>(values, sums, length);
    else if (chosen("an-atomic-for-each-value"))
        byAtomics<<<(length + THREADS - 1) / THREADS, THREADS>>>(values, sums, length);
    else if (chosen("first-thread-sums-the-block"))
        byFirstThread<<<left = (length + 63) / 64, 64>>>(values, sums, length);
    else if (chosen("coarsened-and-first-thread-sums"))
        byFirstThread<<<left, THREADS>>>(values, sums, length);
    else if (chosen("an-atomic-for-each-thread"))
        byAtomics<<<left, THREADS>>>(values, sums, length);
    else if (chosen("shared-atomics"))
        bySharedAtomics<<<left, THREADS>>>(values, sums, length);
    else
        byThreads<<<1, left = THREADS>>>(values, sums, length);
    float total = 0;
    download(host, sums, left);
    for (int i = 0; i < left; i++)
        total += host[i];
    wbSolution(args, &total, 1);
}
