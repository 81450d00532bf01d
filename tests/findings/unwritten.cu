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
    out[threadIdx.x] += in[threadIdx.x]; // error: uninitialized "adds to"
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

__global__ void shared_total(const float *in, float *out) {
    __shared__ float totals[32];
    MISTAKE(, totals[threadIdx.x] = 0);
    __syncthreads();
    totals[threadIdx.x] += in[threadIdx.x]; // error: uninitialized "adds to"
    __syncthreads();
    out[threadIdx.x] = totals[31 - threadIdx.x];
}

CASE(shared_sum_that_reaches_the_host) {
    Array<float> out(32);
    shared_total<<<1, 32>>>(Array<float>(32), out);
    float host[32];
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost);
}

// The threads past the data add up junk, which goes nowhere.
__global__ void unpadded_scan(float *data, int n) {
    __shared__ float sums[64];
    if (threadIdx.x < n)
        sums[threadIdx.x] = data[threadIdx.x];
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        const float before = threadIdx.x >= stride ? sums[threadIdx.x - stride] : 0;
        __syncthreads();
        sums[threadIdx.x] += before;
    }
    if (threadIdx.x < n)
        data[threadIdx.x] = sums[threadIdx.x];
}

CASE(junk_that_is_never_used) {
    Array<float> data(40);
    unpadded_scan<<<1, 64>>>(data, 40);
    float host[40];
    cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
}

__global__ void neighbour_in_tile(float *data, int n) {
    __shared__ float tile[64];
    if (MISTAKE(threadIdx.x >= n, false))
        return;
    tile[threadIdx.x] = threadIdx.x < n ? data[threadIdx.x] : 0;
    __syncthreads();
    if (threadIdx.x < n)
        data[threadIdx.x] = tile[threadIdx.x + 1]; // warning: uninitialized "40 of block 0 had"
}

CASE(threads_return_before_loading_their_tile) {
    neighbour_in_tile<<<1, 64>>>(Array<float>(40), 40);
}

__global__ void mark_positive(const int *in, int *out) {
    if (in[threadIdx.x] > 0) // warning: uninitialized
        out[threadIdx.x] = 1;
}

CASE(junk_that_decides_a_store) {
    mark_positive<<<1, 32>>>(Array<int>(32, MISTAKE(FRESH, COUNTING)), Array<int>(32));
}

__global__ void count_halvings(const int *in, int *out) {
    int steps = 0;
    for (int value = in [threadIdx.x]; value > 3; value /= 3) // warning: uninitialized
        steps++;
    out[threadIdx.x] = steps;
}

CASE(junk_that_decides_a_loop) {
    count_halvings<<<1, 32>>>(Array<int>(32, MISTAKE(FRESH, COUNTING)), Array<int>(32));
}

__global__ void through_local_array(const int *in, int *out, int which) {
    int copies[8] = {};
    copies[which] = in[threadIdx.x]; // warning: uninitialized
    out[threadIdx.x] = copies[threadIdx.x % 8];
}

CASE(junk_that_passes_through_local_memory) {
    through_local_array<<<1, 32>>>(Array<int>(32, MISTAKE(FRESH, COUNTING)), Array<int>(32), 3);
}

__global__ void gather(const float *in, float *out) {
    __shared__ int places[32];
    MISTAKE(if (threadIdx.x > 0), ) places[threadIdx.x] = threadIdx.x;
    __syncthreads();
    out[threadIdx.x] = in[places[31 - threadIdx.x]]; // error: out-of-bounds "undefined index"
}

CASE(junk_as_an_index) {
    gather<<<1, 32>>>(Array<float>(32), Array<float>(32));
}

__global__ void largest(const float *in, float *out, int n) {
    const unsigned mask = __ballot_sync(~0u, threadIdx.x < n);
    if (threadIdx.x >= n)
        return;
    float value = in[threadIdx.x];
    for (int distance = 16; distance > 0; distance /= 2) {
        float other = __shfl_down_sync(mask, value, distance); // error: uninitialized "from lane"
        if (MISTAKE(true, threadIdx.x + distance < n))
            value = fmaxf(value, other);
    }
    if (threadIdx.x == 0)
        *out = value;
}

CASE(shuffle_from_a_lane_outside_the_mask) {
    largest<<<1, 32>>>(Array<float>(10), Array<float>(1), 10);
}

__global__ void print_neighbour(const int *in) {
    int next = __shfl_down_sync(~0u, in[threadIdx.x], 1); // error: uninitialized "used at line"
    if (threadIdx.x == MISTAKE(7, 6))
        printf("%d\n", next);
}

CASE(shuffle_from_past_the_end_of_the_block) {
    print_neighbour<<<1, 8>>>(Array<int>(8));
}
