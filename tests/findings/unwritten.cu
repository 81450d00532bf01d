// Reads of memory that nothing wrote.
#include "cases.cuh"

__global__ void square(const float *in, float *out) {
    out[threadIdx.x] = in[threadIdx.x] * in[threadIdx.x]; // warning: uninitialized
}

CASE(input_never_copied) {
    square<<<1, 64>>>(Array<float>(64, MISTAKE(FRESH, COUNTING)), Array<float>(64, FRESH));
}

__global__ void halve(const float *in, float *out) {
    out[threadIdx.x] = in[threadIdx.x] / 2; // warning: uninitialized "thread 16" "element 16"
}

CASE(copied_in_elements) {
    Array<float> in(64, FRESH);
    float host[64] = {};
    cudaMemcpy(in, host, MISTAKE(64, sizeof host), cudaMemcpyHostToDevice);
    halve<<<1, 64>>>(in, Array<float>(64));
}

__global__ void accumulate(const float *in, float *out) {
    out[threadIdx.x] += in[threadIdx.x]; // warning: uninitialized
}

CASE(output_never_cleared) {
    Array<float> out(64, FRESH);
    MISTAKE(, cudaMemset(out, 0, 64 * sizeof(float)));
    accumulate<<<1, 64>>>(Array<float>(64), out);
}

__global__ void negate(const float *in, float *out) {
    out[threadIdx.x] = -in[threadIdx.x]; // warning: uninitialized
}

CASE(copy_of_unwritten_memory) {
    Array<float> original(64, MISTAKE(FRESH, COUNTING)), copy(64);
    cudaMemcpy(copy, original, 64 * sizeof(float), cudaMemcpyDeviceToDevice);
    negate<<<1, 64>>>(copy, Array<float>(64));
}

__global__ void last_tile(float *data, int n) {
    __shared__ float tile[64];
    if (MISTAKE(thread_index() < n, true))
        tile[threadIdx.x] = thread_index() < n ? data[thread_index()] : 0;
    __syncthreads();
    if (thread_index() < n)
        data[thread_index()] = tile[63 - threadIdx.x]; // warning: uninitialized
}

CASE(last_block_leaves_its_tile_unpadded) {
    last_tile<<<2, 64>>>(Array<float>(100), 100);
}

__global__ void clear(float *out) {
    out[thread_index()] = 0;
}

CASE(grid_too_small_for_the_output) {
    constexpr int N = 70;
    Array<float> out(N, FRESH);
    clear<<<MISTAKE(N / 32, N / 35), MISTAKE(32, 35)>>>(out);
    float host[N];
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost); // warning: uninitialized "24 bytes"
}

__global__ void histogram(const int *values, unsigned *bins) {
    atomicAdd(&bins[values[threadIdx.x] % 16], 1); // error: uninitialized
}

CASE(bins_cleared_in_elements) {
    Array<unsigned> bins(16, FRESH);
    cudaMemset(bins, 0, MISTAKE(16, 16 * sizeof(unsigned)));
    histogram<<<1, 64>>>(Array<int>(64), bins);
}

__global__ void private_histogram(const int *values, unsigned *bins) {
    __shared__ unsigned counts[256];
    for (int i = threadIdx.x; i < MISTAKE(blockDim.x, 256); i += blockDim.x)
        counts[i] = 0;
    __syncthreads();
    atomicAdd(&counts[3 * values[threadIdx.x]], 1); // error: uninitialized
    __syncthreads();
    bins[threadIdx.x] = counts[threadIdx.x];
}

CASE(more_shared_bins_than_threads_clear) {
    private_histogram<<<1, 64>>>(Array<int>(64), Array<unsigned>(64));
}
