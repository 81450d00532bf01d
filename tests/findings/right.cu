// Right programs that look like mistakes to a crude checker. Locks and other hand-offs are in
// ../conformance/scheduling, where an error also fails the test.
#include "cases.cuh"

constexpr unsigned ALL = 0xffffffff;

__global__ void adjacent_bytes(unsigned char *pixels, short *samples) {
    __shared__ unsigned char tile[35];
    tile[threadIdx.x] = pixels[thread_index()];
    __syncthreads();
    pixels[thread_index()] = tile[34 - threadIdx.x];
    samples[thread_index()] += 1;
}

CASE(threads_and_blocks_share_words_but_no_bytes) {
    adjacent_bytes<<<3, 35>>>(Array<unsigned char>(105), Array<short>(105));
}

__global__ void reduce_by_warps(float *data) {
    __shared__ float sums[32];
    float sum = data[threadIdx.x];
    for (int half = 16; half > 0; half /= 2)
        sum += __shfl_down_sync(ALL, sum, half);
    if (threadIdx.x % 32 == 0)
        sums[threadIdx.x / 32] = sum;
    __syncthreads();
    if (threadIdx.x >= 8)
        return;
    sum = sums[threadIdx.x];
    for (int half = 4; half > 0; half /= 2)
        sum += __shfl_down_sync(0xff, sum, half);
    if (threadIdx.x == 0)
        data[0] = sum;
}

CASE(shuffles_whose_unused_results_come_from_absent_lanes) {
    reduce_by_warps<<<1, 256>>>(Array<float>(256));
}

__global__ void vote_after_returns(int *data, int n) {
    if (thread_index() >= n)
        return;
    __syncwarp();
    data[thread_index()] = __ballot_sync(ALL, data[thread_index()] % 2);
    __syncthreads();
}

CASE(full_mask_and_barrier_after_returns) {
    vote_after_returns<<<2, 48>>>(Array<int>(70), 70);
}

__global__ void guarded_body(float *data, int n) {
    __shared__ float tile[64];
    if (threadIdx.x < n) {
        tile[threadIdx.x] = data[threadIdx.x];
        __syncthreads();
        data[threadIdx.x] = tile[n - 1 - threadIdx.x];
    }
}

CASE(barrier_skipped_by_threads_with_nothing_left_to_do) {
    guarded_body<<<1, 64>>>(Array<float>(40), 40);
}

__global__ void write_and_leave(float *data) {
    __shared__ float tile[64];
    tile[threadIdx.x] = data[threadIdx.x];
    __syncthreads();
    for (int half = 32; half > 0; half /= 2) {
        if (threadIdx.x >= half)
            return;
        tile[threadIdx.x] += tile[threadIdx.x + half];
        __syncthreads();
    }
    data[0] = tile[0];
}

CASE(reduction_whose_threads_return_one_by_one) {
    write_and_leave<<<1, 64>>>(Array<float>(64));
}

__global__ void pass_along(int *data) {
    __shared__ int cell;
    if (threadIdx.x == 0)
        cell = data[0];
    if (threadIdx.x < 2)
        __syncwarp(0b011);
    if (threadIdx.x == 1 || threadIdx.x == 2)
        __syncwarp(0b110);
    if (threadIdx.x == 2)
        data[1] = cell;
}

CASE(order_passes_from_one_warp_barrier_to_the_next) {
    pass_along<<<1, 32>>>(Array<int>(2));
}

__global__ void rotate_in_warps(float *data, int rounds) {
    __shared__ float tile[4][32];
    float *row = tile[threadIdx.x / 32], value = data[threadIdx.x];
    for (int round = 0; round < rounds; round++) {
        row[threadIdx.x % 32] = value;
        __syncwarp();
        value += row[(threadIdx.x + 1) % 32];
        __syncwarp();
    }
    data[threadIdx.x] = value;
}

CASE(each_warp_has_its_own_row) {
    rotate_in_warps<<<1, 128>>>(Array<float>(128), 1000);
}

__global__ void double_buffered(float *data, int rounds) {
    __shared__ float tiles[2][64];
    float value = data[thread_index()];
    for (int round = 0; round < rounds; round++) {
        tiles[round % 2][threadIdx.x] = value;
        __syncthreads();
        value = tiles[round % 2][63 - threadIdx.x];
    }
    data[thread_index()] = value;
}

CASE(one_barrier_a_round_with_two_buffers) {
    double_buffered<<<2, 64>>>(Array<float>(128), 70000);
}

__global__ void reduce_in_global(float *data) {
    float *mine = data + blockIdx.x * 2 * blockDim.x;
    for (int half = blockDim.x; half > 0; half /= 2) {
        if (threadIdx.x < half)
            mine[threadIdx.x] += mine[threadIdx.x + half];
        __syncthreads();
    }
}

CASE(barriers_order_global_memory_and_launches_order_blocks) {
    Array<float> data(512);
    reduce_in_global<<<4, 64>>>(data);
    reduce_in_global<<<1, 256>>>(data);
}

__global__ void enqueue(const int *values, int *queue, int *length) {
    __shared__ int mine[64], count, start;
    if (threadIdx.x == 0)
        count = 0;
    __syncthreads();
    if (values[thread_index()] % 3)
        mine[atomicAdd(&count, 1)] = thread_index();
    __syncthreads();
    if (threadIdx.x == 0)
        start = atomicAdd(length, count);
    __syncthreads();
    if (threadIdx.x < count)
        queue[start + threadIdx.x] = mine[threadIdx.x];
}

CASE(slots_claimed_by_atomics) {
    enqueue<<<4, 64>>>(Array<int>(256), Array<int>(256, FRESH), Array<int>(1));
}

__global__ void bitonic_sort(int *data) {
    __shared__ int keys[128];
    int i = threadIdx.x;
    keys[i] = data[i] * 37 % 101;
    for (int size = 2; size <= blockDim.x; size *= 2) {
        for (int distance = size / 2; distance > 0; distance /= 2) {
            __syncthreads();
            int partner = i ^ distance;
            if (partner > i && (keys[i] > keys[partner]) == !(i & size)) {
                int key = keys[i];
                keys[i] = keys[partner];
                keys[partner] = key;
            }
        }
    }
    __syncthreads();
    data[i] = keys[i];
}

CASE(elements_change_hands_at_each_barrier) {
    bitonic_sort<<<1, 128>>>(Array<int>(128));
}

__device__ __noinline__ int from_neighbour(int *tile, int value) {
    tile[threadIdx.x] = value;
    __syncthreads_count(1);
    value = tile[threadIdx.x ^ 33];
    __syncthreads();
    return value;
}

__global__ void settle(int *data) {
    __shared__ int tile[64];
    int value = data[thread_index()];
    while (__syncthreads_or(value > 0))
        value = blockIdx.x ? from_neighbour(tile, value / 2) : from_neighbour(tile, value) - 9;
    data[thread_index()] = value;
}

CASE(barriers_under_conditions_that_the_block_agrees_on) {
    settle<<<2, 64>>>(Array<int>(128));
}

// nvcc has every thread load `carry`, and then selects.
__global__ void carry_between_tiles(float *data, int tiles) {
    __shared__ float carry, tile[64];
    if (threadIdx.x == 0)
        carry = 0;
    for (int t = 0; t < tiles; t++) {
        float value = data[t * 64 + threadIdx.x];
        if (threadIdx.x == 0)
            value += carry;
        tile[threadIdx.x] = value;
        __syncthreads();
        data[t * 64 + threadIdx.x] = tile[threadIdx.x ^ 1];
        if (threadIdx.x == 0)
            carry = tile[0];
        __syncthreads();
    }
}

CASE(load_that_the_compiler_moves_out_of_its_guard) {
    Array<float> data(192);
    carry_between_tiles<<<1, 64>>>(data, 3);
    float second;
    cudaMemcpy(&second, data + 129, sizeof second, cudaMemcpyDeviceToHost);
    if (second != 0 + 64 + 128)
        exit(1);
}

struct alignas(16) Particle {
    float mass;
    char kind;
};

__global__ void make_particles(Particle *particles) {
    particles[threadIdx.x].mass = 1;
    particles[threadIdx.x].kind = 2;
}

__global__ void weigh_particles(const Particle *particles, float *out) {
    Particle p = particles[threadIdx.x];
    out[threadIdx.x] = p.mass * p.kind;
}

CASE(padding_that_nothing_wrote) {
    Array<char> bytes(32 * sizeof(Particle), FRESH);
    make_particles<<<1, 32>>>(reinterpret_cast<Particle *>(&bytes[0]));
    weigh_particles<<<1, 32>>>(reinterpret_cast<Particle *>(&bytes[0]), Array<float>(32));
    Particle first;
    cudaMemcpy(&first, bytes, sizeof first, cudaMemcpyDeviceToHost);
}

__global__ void one_based(const float *before_start, const float *end, float *out) {
    __shared__ float tile[32];
    float *centred = tile + 16;
    centred[int(threadIdx.x) - 16] = before_start[threadIdx.x + 1] + end[-1 - int(threadIdx.x)];
    __syncthreads();
    out[threadIdx.x] = centred[15 - int(threadIdx.x)];
}

CASE(pointers_that_start_outside_their_array) {
    Array<float> in(32);
    one_based<<<1, 32>>>(in - 1, in + 32, Array<float>(32));
}

__global__ void scale(const float *factor, float *data, int n) {
    if (thread_index() < n)
        data[thread_index()] *= *factor;
}

CASE(streams_share_an_input_and_split_an_array) {
    constexpr int SEGMENT = 51, STREAMS = 3;
    Array<float> factor(1), device(STREAMS * SEGMENT, FRESH);
    float *host;
    cudaMallocHost(&host, 4 * STREAMS * SEGMENT * sizeof(float));
    memset(host, 0, 4 * STREAMS * SEGMENT * sizeof(float));
    cudaStream_t streams[STREAMS];
    for (cudaStream_t &stream : streams)
        cudaStreamCreate(&stream);
    for (int i = 0; i < 4 * STREAMS; i++) {
        float *here = host + i * SEGMENT, *there = device + i % STREAMS * SEGMENT;
        cudaStream_t stream = streams[i % STREAMS];
        cudaMemcpyAsync(there, here, SEGMENT * sizeof(float), cudaMemcpyHostToDevice, stream);
        scale<<<1, 64, 0, stream>>>(factor, there, SEGMENT);
        cudaMemcpyAsync(here, there, SEGMENT * sizeof(float), cudaMemcpyDeviceToHost, stream);
    }
    scale<<<3, 64>>>(factor, device, STREAMS * SEGMENT);
    cudaDeviceSynchronize();
    for (cudaStream_t stream : streams)
        cudaStreamDestroy(stream);
    cudaFreeHost(host);
}

CASE(host_waits_between_many_streams) {
    Array<float> factor(1), data(32);
    cudaDeviceSynchronize();
    for (int i = 0; i < 200; i++) {
        cudaStream_t stream;
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        scale<<<1, 32, 0, stream>>>(factor, data, 32);
        while (cudaStreamQuery(stream) == cudaErrorNotReady) {
        }
        cudaStreamDestroy(stream);
    }
}

CASE(reset_frees_everything) {
    float *device;
    cudaMalloc(&device, 64);
    cudaFree(nullptr);
    cudaDeviceReset();
}
