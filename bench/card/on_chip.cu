// Shared memory, L1, the constant cache and textures: the cycles that one warp's request takes.
#include "measure.cuh"

constexpr int LAPS = 128, UNROLLED = 16, REQUESTS = LAPS * UNROLLED;

// Lane l uses element (l / group) * stride + l % group * inner.
struct Shape {
    const char *name;
    int group, stride, inner;
};

__device__ int element_of(Shape shape) {
    const int lane = threadIdx.x % 32;
    return lane / shape.group * shape.stride + lane % shape.group * shape.inner;
}

// `zero` keeps the compiler from seeing that each lap repeats the last.
template <typename T>
__device__ __forceinline__ void read_laps(int *out, const T *table, Shape shape, int zero) {
    int sum = 0;
    const T *mine = table + element_of(shape);
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++, mine += zero)
#pragma unroll
        for (int i = 0; i < UNROLLED; i++)
            sum ^= fold(mine[i * 32]);
    out[threadIdx.x] = sum;
}

template <typename T> __global__ void read_shared(int *out, Shape shape, int zero) {
    __shared__ T table[16 * KIB / sizeof(T)];
    table[threadIdx.x] = T{};
    __syncthreads();
    read_laps(out, table, shape, zero);
}

template <typename T> __global__ void read_l1(int *out, const T *table, Shape shape, int zero) {
    read_laps(out, table, shape, zero);
}

__global__ void read_l1_at_random(int *out, const int *table, int zero) {
    int sum = 0;
    const int *mine = table + scramble(threadIdx.x + blockIdx.x * THREADS) % (8 * KIB);
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++, mine += zero)
#pragma unroll
        for (int i = 0; i < UNROLLED; i++)
            sum ^= mine[i * 32];
    out[threadIdx.x] = sum;
}

// Each multiprocessor's one block reads the same bytes again and again.
__global__ void reread(int *out, const int *table, int words, int laps) {
    int sum = 0;
    for (int lap = 0; lap < laps; lap++)
#pragma unroll 8
        for (int i = threadIdx.x; i < words; i += blockDim.x)
            sum += table[i] * lap;
    out[threadIdx.x] = sum;
}

__constant__ int constants[KIB];

__global__ void read_constant(int *out, Shape shape, int zero) {
    int sum = 0, mine = element_of(shape);
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++, mine += zero)
#pragma unroll
        for (int i = 0; i < UNROLLED; i++)
            sum ^= constants[mine + i * 3];
    out[threadIdx.x] = sum;
}

template <int CHAINS> __global__ void read_texture(float *out, cudaTextureObject_t texture) {
    float x[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        x[i] = threadIdx.x % 32 + i;
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++)
#pragma unroll
        for (int i = 0; i < UNROLLED; i++)
            x[i % CHAINS] += tex2D<float>(texture, x[i % CHAINS], 1.5f);
    for (int i = 0; i < CHAINS; i++)
        out[threadIdx.x + i * THREADS] = x[i];
}

__global__ void chase_shared(int *out, int zero) {
    __shared__ int next[32];
    next[threadIdx.x] = threadIdx.x + zero;
    __syncthreads();
    int at = threadIdx.x;
#pragma unroll 16
    for (int i = 0; i < REQUESTS; i++)
        at = next[at];
    *out = at;
}

__global__ void chase_l1(int *out, const int *zeros) {
    int at = threadIdx.x;
#pragma unroll 16
    for (int i = 0; i < REQUESTS; i++)
        at = zeros[at];
    *out = at;
}

template <typename Work> void report_request(const std::string &name, Work work) {
    report(name + ".cycles", cycles(work) / REQUESTS / WARPS_EACH);
}

template <typename T> void measure_width(int *out, const void *table) {
    const int row = 128 / sizeof(T);
    const Shape shapes[] = {{"one_address", 32, 0, 0},
                            {"two_addresses", 16, 1, 0},
                            {"two_rows", 16, row, 0},
                            {"four_rows", 8, row, 0},
                            {"four_rows_padded", 8, row + 1, 0},
                            {"halves_alike", 16, 0, 1},
                            {"quarters_alike", 8, 0, 1},
                            {"contiguous", 1, 1, 0},
                            {"stride_2", 1, 2, 0},
                            {"stride_8", 1, 8, 0},
                            {"stride_9", 1, 9, 0},
                            {"rows", 1, row, 0},
                            {"rows_padded", 1, row + 1, 0},
                            {"far_rows_padded", 1, 32 * row + 1, 0}};
    const std::string bytes = std::to_string(sizeof(T));
    for (const Shape &shape : shapes) {
        if (shape.stride <= row + 1)
            report_request("shared_" + bytes + "." + shape.name,
                           [&] { read_shared<T><<<full_grid(), THREADS>>>(out, shape, 0); });
        report_request("l1_" + bytes + "." + shape.name,
                       [&] { read_l1<<<full_grid(), THREADS>>>(out, (const T *)table, shape, 0); });
    }
}

static void measure_texture(float *out, int *zeros) {
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypePitch2D;
    resource.res.pitch2D = {zeros, cudaCreateChannelDesc<float>(), 128, 128, 512};
    cudaTextureDesc sampling = {};
    sampling.filterMode = cudaFilterModeLinear;
    cudaTextureObject_t texture;
    check(cudaCreateTextureObject(&texture, &resource, &sampling, nullptr));
    report_request("texture", [&] { read_texture<4><<<full_grid(), THREADS>>>(out, texture); });
    report("texture.latency", cycles([&] { read_texture<1><<<1, 32>>>(out, texture); }) / REQUESTS);
}

int main() {
    int *out = device_array<int>(MIB), *table = device_array<int>(MIB);
    check(cudaMemset(table, 0, MIB * sizeof *table));
    measure_width<int>(out, table);
    measure_width<int2>(out, table);
    measure_width<int4>(out, table);
    report_request("l1_4.random",
                   [&] { read_l1_at_random<<<full_grid(), THREADS>>>(out, table, 0); });
    for (int kib : {128, 192, 224, 256, 320, 512}) {
        const int words = kib * KIB / 4, laps = 64;
        report("l1_reread_" + std::to_string(kib) + "_kib.cycles",
               cycles([&] { reread<<<multiprocessors(), 1024>>>(out, table, words, laps); }) /
                   (words / 32 * laps));
    }
    for (Shape shape : {Shape{"one_address", 32, 0, 0}, Shape{"four_addresses", 8, 1, 0},
                        Shape{"contiguous", 1, 1, 0}})
        report_request(std::string("constant.") + shape.name,
                       [&] { read_constant<<<full_grid(), THREADS>>>(out, shape, 0); });
    report("shared.latency", cycles([&] { chase_shared<<<1, 32>>>(out, 0); }) / REQUESTS);
    report("l1.latency", cycles([&] { chase_l1<<<1, 32>>>(out, table); }) / REQUESTS);
    measure_texture((float *)out, table);
}
