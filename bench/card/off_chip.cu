// L2 and DRAM: their rates by the shape of a request, their latencies, and how much L2 holds.
#include "measure.cuh"

constexpr size_t IN_L2 = 8 * MIB, IN_DRAM = 1024 * MIB;

// A thread makes `each` accesses, `stride` elements from its neighbour's, wrapping at `mask`.
// The loads go past L1.
template <typename T>
__global__ void load_strided(int *out, const T *data, unsigned mask, unsigned stride, int each) {
    const unsigned threads = gridDim.x * blockDim.x;
    unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
    int sum = 0;
#pragma unroll 8
    for (int i = 0; i < each; i++, at += threads)
        sum += fold(__ldcg(&data[at * stride & mask]));
    if (sum == 42)
        *out = sum;
}

template <typename T>
__global__ void store_strided(T *data, unsigned mask, unsigned stride, int each) {
    const unsigned threads = gridDim.x * blockDim.x;
    unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 8
    for (int i = 0; i < each; i++, at += threads)
        data[at * stride & mask] = T{int(at)};
}

__global__ void read_at_random(int *out, const int *data, unsigned mask, int each) {
    const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * each;
    int sum = 0;
#pragma unroll 8
    for (int i = 0; i < each; i++)
        sum += __ldcg(&data[scramble(first + i) & mask]);
    if (sum == 42)
        *out = sum;
}

__global__ void write_at_random(int *data, unsigned mask, int each) {
    const unsigned first = (blockIdx.x * blockDim.x + threadIdx.x) * each;
#pragma unroll 8
    for (int i = 0; i < each; i++)
        data[scramble(first + i) & mask] = i;
}

__global__ void sum_all(int *out, const int4 *data, size_t count) {
    int sum = 0;
#pragma unroll 4
    for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
        sum += fold(data[i]);
    if (sum == 42)
        *out = sum;
}

__global__ void move_all(int4 *to, const int4 *from, size_t count) {
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < count)
        to[i] = from[i];
}

// Each load waits for the one before it, which gave 0. So the grid sets how many are in flight.
__global__ void read_in_turn(int *out, const int *zeros, unsigned mask, int each) {
    const unsigned threads = gridDim.x * blockDim.x;
    unsigned at = blockIdx.x * blockDim.x + threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < each; i++)
        at += threads + __ldcg(&zeros[at & mask]);
    if (at == 42)
        *out = at;
}

static int *out, *data, *other;

static void empty_l2() {
    sum_all<<<full_grid(), THREADS>>>(out, (int4 *)other, 256 * MIB / 16);
}

static void measure_rates(const std::string &level, size_t bytes) {
    const int each = 128, grid = full_grid();
    const double accesses = double(grid) * THREADS * each;
    const unsigned mask = bytes / 4 - 1;
    auto per_nanosecond = [&](const std::string &name, double units, auto work) {
        report(level + "." + name, accesses * units / microseconds(work) / 1e3);
    };
    per_nanosecond("read_16.bytes_per_ns", 16,
                   [&] { load_strided<<<grid, THREADS>>>(out, (int4 *)data, mask / 4, 1, each); });
    per_nanosecond("write_16.bytes_per_ns", 16,
                   [&] { store_strided<<<grid, THREADS>>>((int4 *)data, mask / 4, 1, each); });
    per_nanosecond("read_4.bytes_per_ns", 4,
                   [&] { load_strided<<<grid, THREADS>>>(out, data, mask, 1, each); });
    per_nanosecond("write_4.bytes_per_ns", 4,
                   [&] { store_strided<<<grid, THREADS>>>(data, mask, 1, each); });
    for (unsigned stride : {2, 8, 16, 32, 64}) {
        const std::string name = "_stride_" + std::to_string(4 * stride) + ".threads_per_ns";
        per_nanosecond("read" + name, 1,
                       [&] { load_strided<<<grid, THREADS>>>(out, data, mask, stride, each); });
        per_nanosecond("write" + name, 1,
                       [&] { store_strided<<<grid, THREADS>>>(data, mask, stride, each); });
    }
    per_nanosecond("read_random.threads_per_ns", 1,
                   [&] { read_at_random<<<grid, THREADS>>>(out, data, mask, each); });
    per_nanosecond("write_random.threads_per_ns", 1,
                   [&] { write_at_random<<<grid, THREADS>>>(data, mask, each); });
}

// What one multiprocessor can move when it has L2 to itself.
static void measure_port() {
    const int each = 2048, threads = 1024;
    const double accesses = double(each) * threads;
    const unsigned mask = IN_L2 / 4 - 1;
    report("port.read.bytes_per_cycle",
           16 * accesses /
               cycles([&] { load_strided<<<1, threads>>>(out, (int4 *)data, mask / 4, 1, each); }));
    report("port.write.bytes_per_cycle",
           16 * accesses /
               cycles([&] { store_strided<<<1, threads>>>((int4 *)data, mask / 4, 1, each); }));
    report("port.read_random.threads_per_cycle",
           accesses / cycles([&] { read_at_random<<<1, threads>>>(out, data, mask, each); }));
    report("port.write_random.threads_per_cycle",
           accesses / cycles([&] { write_at_random<<<1, threads>>>(data, mask, each); }));
}

// The cycles of one load, from one warp on the card to all that fit.
static void measure_latencies(const std::string &level, size_t bytes) {
    check(cudaMemset(data, 0, bytes));
    const unsigned mask = bytes / 4 - 1;
    const int each = 512;
    auto prepare = [&] { bytes > IN_L2 ? empty_l2() : void(); };
    for (int warps : {1, 8, 16, 32, 48, 64}) {
        const int threads = std::min(warps * 32, THREADS);
        const int grid = multiprocessors() * warps * 32 / threads;
        const double time =
            microseconds(prepare, [&] { read_in_turn<<<grid, threads>>>(out, data, mask, each); });
        report(level + ".latency_with_" + std::to_string(warps) + "_warps",
               time * cycles_per_microsecond() / each);
    }
}

// One pass over some data, in microseconds, after four things that may have left it in L2.
static void measure_capacity() {
    const std::vector<char> host(96 * MIB, 1);
    for (size_t mib : {8, 16, 24, 28, 32, 36, 40, 48, 64, 96}) {
        const size_t bytes = mib * MIB;
        auto pass = [&] { sum_all<<<full_grid(), THREADS>>>(out, (int4 *)data, bytes / 16); };
        auto upload = [&] { check(cudaMemcpy(data, host.data(), bytes, cudaMemcpyHostToDevice)); };
        auto fill = [&] { check(cudaMemsetAsync(data, 1, bytes)); };
        const std::string name = "pass_" + std::to_string(mib) + "_mib.";
        report(name + "cold", microseconds(empty_l2, pass));
        report(name + "after_reading", microseconds(pass));
        report(name + "after_writing", microseconds([&] { empty_l2(), fill(); }, pass));
        report(name + "after_upload", microseconds([&] { empty_l2(), upload(); }, pass));
    }
}

// L2 keeps some of what a kernel writes, and DRAM gets that only after the kernel has ended.
static void measure_write_back() {
    for (size_t mib : {16, 32, 64, 128, 256}) {
        const size_t count = mib * MIB / 32;
        auto copy = [&] {
            move_all<<<count / THREADS, THREADS>>>((int4 *)data + count, (int4 *)data, count);
        };
        const std::string name = "copy_moving_" + std::to_string(mib) + "_mib.";
        report(name + "cold", microseconds(empty_l2, copy));
        report(name + "repeated", microseconds(copy));
    }
}

int main() {
    out = device_array<int>(1);
    data = device_array<int>(IN_DRAM / 4);
    other = device_array<int>(IN_DRAM / 4);
    measure_rates("l2", IN_L2);
    measure_rates("dram", IN_DRAM);
    const size_t count = IN_DRAM / 16;
    report("dram.copy.bytes_per_ns",
           2e-3 * IN_DRAM / microseconds([&] {
               move_all<<<count / THREADS, THREADS>>>((int4 *)other, (int4 *)data, count);
           }));
    measure_port();
    measure_latencies("l2", IN_L2);
    measure_latencies("dram", IN_DRAM);
    measure_capacity();
    measure_write_back();
}
