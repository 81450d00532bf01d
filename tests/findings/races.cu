// Races in shared and global memory, and between streams. Both lines of each pair are marked.
#include "cases.cuh"

__global__ void reverse(float *data) {
    __shared__ float tile[128];
    tile[threadIdx.x] = data[threadIdx.x]; // error: race
    FORGOTTEN(__syncthreads());
    data[threadIdx.x] = tile[127 - threadIdx.x]; // error: race
}

CASE(no_barrier_after_loading) {
    reverse<<<1, 128>>>(Array<float>(128));
}

__global__ void sum_tiles(const float *in, float *out, int tiles) {
    __shared__ float tile[16][16];
    float sum = 0;
    for (int t = 0; t < tiles; t++) {
        float value = in[t * 256 + threadIdx.y * 16 + threadIdx.x];
        tile[threadIdx.y][threadIdx.x] = value; // error: race
        __syncthreads();
        for (int k = 0; k < 16; k++)
            sum += tile[k][threadIdx.x]; // error: race
        FORGOTTEN(__syncthreads());
    }
    out[threadIdx.y * 16 + threadIdx.x] = sum;
}

CASE(no_barrier_before_the_next_tile) {
    sum_tiles<<<1, dim3(16, 16)>>>(Array<float>(1024), Array<float>(256), 4);
}

__global__ void reduce(float *data) {
    __shared__ float sums[256];
    sums[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    for (int half = blockDim.x / 2; half > 0; half /= 2) {
        if (threadIdx.x < half)
            sums[threadIdx.x] += sums[threadIdx.x + half]; // error: race
        FORGOTTEN(__syncthreads());
    }
    if (threadIdx.x == 0)
        data[0] = sums[0];
}

CASE(no_barrier_between_steps) {
    reduce<<<1, 256>>>(Array<float>(256));
}

__global__ void scan_in_place(float *data) {
    __shared__ float sums[128];
    sums[threadIdx.x] = data[threadIdx.x];
    for (int stride = 1; stride < blockDim.x; stride *= 2) {
        __syncthreads();
        float before = threadIdx.x >= stride ? sums[threadIdx.x - stride] : 0; // error: race
        FORGOTTEN(__syncthreads());
        sums[threadIdx.x] += before; // error: race
    }
    data[threadIdx.x] = sums[threadIdx.x];
}

CASE(scan_reads_while_others_write) {
    scan_in_place<<<1, 128>>>(Array<float>(128));
}

__global__ void swap_neighbours(float *data) {
    __shared__ float tile[32];
    tile[threadIdx.x] = data[threadIdx.x]; // error: race
    FORGOTTEN(__syncwarp());
    data[threadIdx.x] = tile[threadIdx.x ^ 1]; // error: race
}

CASE(within_one_warp) {
    swap_neighbours<<<1, 32>>>(Array<float>(32));
}

__global__ void swap_warps(float *data) {
    __shared__ float tile[64];
    tile[threadIdx.x] = data[threadIdx.x]; // error: race
    MISTAKE(__syncwarp(), __syncthreads());
    data[threadIdx.x] = tile[threadIdx.x ^ 32]; // error: race
}

CASE(warp_barrier_between_warps) {
    swap_warps<<<1, 64>>>(Array<float>(64));
}

__global__ void swap_halves(float *data) {
    __shared__ float tile[32];
    tile[threadIdx.x] = data[threadIdx.x]; // error: race
    __syncwarp(MISTAKE(threadIdx.x < 16 ? 0xffff : 0xffff0000, 0xffffffff));
    data[threadIdx.x] = tile[threadIdx.x ^ 16]; // error: race
}

CASE(warp_barrier_for_half_the_lanes) {
    swap_halves<<<1, 32>>>(Array<float>(32));
}

__global__ void fence_only(float *data) {
    __shared__ float tile[64];
    tile[threadIdx.x] = data[threadIdx.x]; // error: race
    MISTAKE(__threadfence_block(), __syncthreads());
    data[threadIdx.x] = tile[63 - threadIdx.x]; // error: race
}

CASE(fence_for_a_barrier) {
    fence_only<<<1, 64>>>(Array<float>(64));
}

__global__ void private_histogram(const int *values, int *bins) {
    __shared__ int counts[64];
    counts[threadIdx.x] = bins[threadIdx.x];
    __syncthreads();
    bins[threadIdx.x] = counts[63 - threadIdx.x];
    __syncthreads();
    counts[threadIdx.x] = 0; // error: race
    FORGOTTEN(__syncthreads());
    atomicAdd(&counts[(values[threadIdx.x] + 32) % 64], 1); // error: race
    __syncthreads();
    bins[threadIdx.x] += counts[threadIdx.x];
}

CASE(counting_while_others_clear) {
    private_histogram<<<1, 64>>>(Array<int>(64), Array<int>(64));
}

__global__ void merge_early(const int *values, int *bins) {
    __shared__ int counts[64];
    counts[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&counts[63 - values[threadIdx.x]], 1); // error: race
    FORGOTTEN(__syncthreads());
    atomicAdd(&bins[threadIdx.x], counts[threadIdx.x]); // error: race
}

CASE(merging_while_others_count) {
    merge_early<<<1, 64>>>(Array<int>(64), Array<int>(64));
}

__global__ void broadcast(float *data) {
    __shared__ float scale;
    if (threadIdx.x == 0)
        scale = data[blockDim.x]; // error: race "thread 0 of block 0 writes" "`scale`"
    FORGOTTEN(__syncthreads());
    data[threadIdx.x] *= scale; // error: race
}

CASE(broadcast_without_a_barrier) {
    broadcast<<<1, 64>>>(Array<float>(65));
}

__global__ void copy_first_to_the_last(float *data) {
    __shared__ float tile[64];
    tile[threadIdx.x] = data[threadIdx.x]; // error: race
    FORGOTTEN(__syncthreads());
    data[threadIdx.x] = threadIdx.x < 40 ? 1 : tile[0]; // error: race "thread 40 of"
}

CASE(broadcast_to_some) {
    copy_first_to_the_last<<<1, 64>>>(Array<float>(64));
}

__global__ void histogram(const int *values, int *bins) {
    int bin = values[thread_index()] % 50;
    MISTAKE(bins[bin]++, atomicAdd(&bins[bin], 1)); // error: race
}

CASE(histogram_without_atomics) {
    histogram<<<2, 64>>>(Array<int>(128), Array<int>(50));
}

// All the lanes store the same value, and yet 31 of the additions are lost.
__global__ void count_threads(int *count) {
    MISTAKE(*count += 1, atomicAdd(count, 1)); // error: race
}

CASE(counter_in_one_warp) {
    count_threads<<<1, 32>>>(Array<int>(1));
}

__global__ void add_block_sums(const float *sums, float *total) {
    if (threadIdx.x == 0)
        MISTAKE(*total += sums[blockIdx.x], atomicAdd(total, sums[blockIdx.x])); // error: race
}

CASE(total_across_blocks) {
    add_block_sums<<<8, 32>>>(Array<float>(8), Array<float>(1));
}

__global__ void number_threads(int *out) {
    out[MISTAKE(threadIdx.x, thread_index())] = thread_index(); // error: race
}

CASE(index_without_the_block) {
    number_threads<<<4, 32>>>(Array<int>(128));
}

__global__ void smooth(const float *in, float *out) {
    int i = thread_index() + 1;
    float mean = (in[i - 1] + in[i + 1]) / 2 + 1; // error: race
    __syncthreads();
    out[i] = mean; // error: race
}

CASE(stencil_in_place_across_blocks) {
    Array<float> in(130), out(130);
    smooth<<<2, 64>>>(in, MISTAKE(in, out));
}

__global__ void sum_then_spread(float *sums, float *out, bool first, bool second) {
    if (first && threadIdx.x == 0)
        sums[blockIdx.x] = blockIdx.x + 10; // error: race
    __syncthreads();
    if (second && blockIdx.x > 0)
        out[thread_index()] += sums[blockIdx.x - 1]; // error: race
}

CASE(block_barrier_for_the_grid) {
    Array<float> sums(4), out(128);
    sum_then_spread<<<4, 32>>>(sums, out, true, MISTAKE(true, false));
    sum_then_spread<<<4, 32>>>(sums, out, false, true);
}

__global__ void clear_and_count(int *total, bool clears) {
    if (clears && thread_index() == 0)
        *total = 0; // error: race
    __syncthreads();
    atomicAdd(total, 1); // error: race
}

CASE(cleared_by_the_kernel_that_counts) {
    clear_and_count<<<4, 32>>>(Array<int>(1), MISTAKE(true, false));
}

__global__ void distant_blocks(int *out) {
    out[thread_index() % MISTAKE(32000, 32032)] = blockIdx.x; // error: race
}

CASE(first_block_and_last) {
    distant_blocks<<<1001, 32>>>(Array<int>(32032));
}

__global__ void pixels(unsigned char *out) {
    for (int channel = 0; channel < 3; channel++)
        out[threadIdx.x * MISTAKE(2, 3) + channel] = threadIdx.x; // error: race
}

CASE(overlapping_bytes) {
    pixels<<<1, 64>>>(Array<unsigned char>(192));
}

__global__ void hand_over(int *data, int *flag) {
    if (blockIdx.x == 0) {
        data[0] = 42; // error: race "thread 0 of block 0 writes it"
        FORGOTTEN(__threadfence());
        atomicExch(flag, 1);
    } else {
        while (atomicAdd(flag, 0) == 0) {
        }
        FORGOTTEN(__threadfence());
        data[1] = data[0]; // error: race "thread 0 of block 1 reads"
    }
}

CASE(flag_without_a_fence) {
    hand_over<<<2, 1>>>(Array<int>(2), Array<int>(1));
}

__global__ void enqueue(int *queue, int *length) {
    __shared__ int count;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    int place = atomicAdd(&count, 1); // warning: race
    if (place < 40)
        queue[place] = threadIdx.x;
    else
        MISTAKE(count = 40, atomicMin(&count, 40)); // warning: race
    __syncthreads();
    if (threadIdx.x == 0)
        *length = count;
}

CASE(plain_store_caps_a_full_counter) {
    enqueue<<<1, 128>>>(Array<int>(40), Array<int>(1));
}

__global__ void any_large(const int *values, int *found) {
    if (values[thread_index()] > 40)
        MISTAKE(*found = 1, atomicOr(found, 1)); // warning: race
}

CASE(same_value_from_many_threads) {
    any_large<<<2, 64>>>(Array<int>(128), Array<int>(1));
}

__device__ void fold(volatile float *sums, int half) {
    float sum = sums[threadIdx.x] + sums[threadIdx.x + half];
    __syncwarp(0xff);
    sums[threadIdx.x] = sum;
    __syncwarp(0xff);
}

__global__ void last_warp(float *data) {
    __shared__ volatile float sums[16];
    int i = threadIdx.x;
    sums[i] = data[i];
    __syncthreads();
    if (i < 8) {
        MISTAKE(sums[i] += sums[i + 4], fold(sums, 4)); // warning: race
        MISTAKE(sums[i] += sums[i + 2], fold(sums, 2));
        MISTAKE(sums[i] += sums[i + 1], fold(sums, 1));
    }
    if (i == 0)
        data[0] = sums[0];
}

CASE(volatile_last_warp) {
    last_warp<<<1, 16>>>(Array<float>(16));
}

__global__ void last_warp_too_soon(float *data) {
    __shared__ float sums[64];
    sums[threadIdx.x] = data[threadIdx.x]; // error: race
    FORGOTTEN(__syncthreads());
    if (threadIdx.x < 32) {
        volatile float *upper = sums + 32;
        data[threadIdx.x] += upper[threadIdx.x]; // error: race
    }
}

CASE(volatile_for_a_barrier) {
    last_warp_too_soon<<<1, 64>>>(Array<float>(64));
}

struct Stream {
    cudaStream_t handle;

    explicit Stream(unsigned flags = cudaStreamDefault) {
        cudaStreamCreateWithFlags(&handle, flags);
    }
    ~Stream() {
        cudaStreamSynchronize(handle);
        cudaStreamDestroy(handle);
    }
};

__global__ void produce(float *data) {
    data[threadIdx.x] = -1; // error: race "of produce, in another stream"
}

__global__ void consume(const float *data, float *out) {
    out[threadIdx.x] = data[threadIdx.x]; // error: race
}

CASE(kernels_on_two_streams) {
    Array<float> data(32), out(32);
    Stream first, second;
    cudaEvent_t produced;
    cudaEventCreate(&produced);
    produce<<<1, 32, 0, first.handle>>>(data);
    cudaEventRecord(produced, first.handle);
    FORGOTTEN(cudaStreamWaitEvent(second.handle, produced));
    consume<<<1, 32, 0, second.handle>>>(data, out);
    cudaEventDestroy(produced);
}

__global__ void twice(const float *in, float *out) {
    out[threadIdx.x] = 2 * in[threadIdx.x]; // error: race
}

CASE(copy_on_another_stream) {
    Array<float> in(32), out(32);
    Stream copies, kernels;
    float *host;
    cudaMallocHost(&host, 128);
    memset(host, 0, 128);
    cudaMemcpyAsync(in, host, 128, cudaMemcpyHostToDevice, copies.handle); // error: race
    twice<<<1, 32, 0, MISTAKE(kernels, copies).handle>>>(in, out);
    cudaDeviceSynchronize();
    cudaFreeHost(host);
}

__global__ void mark(float *out) {
    out[threadIdx.x] = -2; // error: race
}

CASE(default_stream_does_not_wait_for_a_nonblocking_one) {
    Array<float> out(32);
    Stream stream(MISTAKE(cudaStreamNonBlocking, cudaStreamDefault));
    float host[32];
    cudaDeviceSynchronize();
    mark<<<1, 32, 0, stream.handle>>>(out);
    cudaMemcpy(host, out, sizeof host, cudaMemcpyDeviceToHost); // error: race
}
