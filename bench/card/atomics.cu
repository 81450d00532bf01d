// Atomics, by how the lanes' addresses collide. Global ones are given in the card's cycles for a
// warp's request, and shared ones in a multiprocessor's.
#include "measure.cuh"

// Lane l updates element l / group * stride, or a random one of `bins`.
struct Shape {
    const char *name;
    int group, stride, bins;
};

__device__ unsigned element_of(Shape shape, int step) {
    const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
    return shape.bins ? scramble(thread * 64 + step) & (shape.bins - 1)
                      : threadIdx.x % 32 / shape.group * shape.stride;
}

template <typename T> __global__ void add_global(T *bins, Shape shape, T amount, int each) {
    for (int i = 0; i < each; i++)
        atomicAdd(&bins[element_of(shape, i)], amount);
}

// The compiler can see that all lanes have one address.
template <typename T> __global__ void add_to_counter(T *counter, int lanes, int each) {
    for (int i = 0; i < each; i++)
        if (threadIdx.x % 32 < lanes)
            atomicAdd(counter, T(threadIdx.x + i));
}

__global__ void add_in_turn(int *counters, int each) {
    int seen = 0;
    for (int i = 0; i < each; i++)
        seen = atomicAdd(&counters[threadIdx.x], seen);
    counters[32] = seen;
}

constexpr int SHARED_EACH = 256;

// With ONE, the compiler can see that each lane adds 1.
template <typename T, bool ONE> __global__ void add_shared(T *out, Shape shape, T amount) {
    __shared__ T bins[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x)
        bins[i] = 0;
    __syncthreads();
    T *mine = &bins[element_of(shape, 0)];
#pragma unroll 1
    for (int lap = 0; lap < SHARED_EACH / 8; lap++)
#pragma unroll
        for (int i = 0; i < 8; i++)
            atomicAdd(mine + i * 32, ONE ? T(1) : amount);
    __syncthreads();
    out[threadIdx.x] = bins[threadIdx.x];
}

template <typename T> void measure_global(const std::string &type, void *bins) {
    const Shape shapes[] = {{"one_address", 32, 0, 0},
                            {"one_sector", 8, 1, 0},
                            {"contiguous", 1, 1, 0},
                            {"sectors", 1, 8, 0},
                            {"lines", 1, 32, 0},
                            {"far_lines", 1, 1056, 0},
                            {"random_8", 1, 0, 8},
                            {"random_32", 1, 0, 32},
                            {"random_256", 1, 0, 256},
                            {"random_1024", 1, 0, 1024},
                            {"random_4096", 1, 0, 4096},
                            {"random_65536", 1, 0, 65536},
                            {"random_1048576", 1, 0, 1048576}};
    const int each = 8;
    const double requests = double(full_grid()) * THREADS / 32 * each;
    for (const Shape &shape : shapes)
        report("global_" + type + "." + shape.name,
               cycles([&] { add_global<<<full_grid(), THREADS>>>((T *)bins, shape, T(2), each); }) /
                   requests);
    for (int lanes : {1, 32})
        report("global_" + type + ".counter_from_" + std::to_string(lanes),
               cycles([&] { add_to_counter<<<full_grid(), THREADS>>>((T *)bins, lanes, each); }) /
                   requests);
}

template <typename T, bool ONE> void measure_shared(const std::string &type, void *out) {
    const Shape shapes[] = {{"contiguous", 1, 1, 0},     {"pairs", 2, 1, 0},
                            {"four_addresses", 8, 1, 0}, {"one_address", 32, 0, 0},
                            {"one_bank", 1, 32, 0},      {"random_256", 1, 0, 256}};
    for (const Shape &shape : shapes)
        report(
            "shared_" + type + "." + shape.name,
            cycles([&] { add_shared<T, ONE><<<full_grid(), THREADS>>>((T *)out, shape, T(2)); }) /
                SHARED_EACH / WARPS_EACH);
}

int main() {
    double *bins = device_array<double>(MIB);
    measure_global<int>("integer", bins);
    measure_global<float>("single", bins);
    measure_global<double>("double", bins);
    report("global_atomic.latency",
           cycles([&] { add_in_turn<<<1, 32>>>((int *)bins, 256); }) / 256);
    measure_shared<int, true>("increment", bins);
    measure_shared<int, false>("integer", bins);
    measure_shared<float, false>("single", bins);
}
