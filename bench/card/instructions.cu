// What one warp's instruction costs a multiprocessor, in cycles: when it has many to choose from
// (`.cycles`), and when the next instruction needs the result (`.latency`).
#include <cuda_fp16.h>
#include <mma.h>

#include "measure.cuh"

constexpr int LAPS = 32, UNROLLED = 128;

// Each step feeds the next. `other` is unknown to the compiler, and keeps the values ordinary.
template <typename Step, int CHAINS> __global__ void repeat(double *out, int seed, int other) {
    using T = typename Step::type;
    T values[CHAINS];
    for (int i = 0; i < CHAINS; i++)
        values[i] = T(seed + threadIdx.x + i);
    const T operand = T(other + threadIdx.x % 2);
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++)
#pragma unroll
        for (int i = 0; i < UNROLLED; i++)
            values[i % CHAINS] = Step::step(values[i % CHAINS], operand);
    double sum = 0;
    for (int i = 0; i < CHAINS; i++)
        sum += values[i];
    out[threadIdx.x] = sum;
}

#define PTX_STEP(name, T, constraint, text)                                                        \
    struct name {                                                                                  \
        using type = T;                                                                            \
        static __device__ T step(T value, T other) {                                               \
            asm volatile(text : "+" constraint(value) : constraint(other));                        \
            return value;                                                                          \
        }                                                                                          \
    }

PTX_STEP(single_fma, float, "f", "fma.rn.f32 %0, %0, %1, %1;");
PTX_STEP(double_fma, double, "d", "fma.rn.f64 %0, %0, %1, %1;");
PTX_STEP(half_fma, int, "r", "fma.rn.f16x2 %0, %0, %1, %1;");
PTX_STEP(integer_multiply, int, "r", "mad.lo.s32 %0, %0, %0, %1;");
PTX_STEP(integer_logic, int, "r", "shf.l.wrap.b32 %0, %0, %1, %0;");
PTX_STEP(long_multiply, long long, "l", "mad.lo.s64 %0, %0, %0, %1;");
PTX_STEP(special, float, "f", "ex2.approx.ftz.f32 %0, %0;");
PTX_STEP(bit_count, int, "r", "popc.b32 %0, %0;");
PTX_STEP(to_integer, int, "r", "{ .reg .f32 t; mov.b32 t, %0; cvt.rzi.s32.f32 %0, t; }");
PTX_STEP(to_single, int, "r", "{ .reg .f32 t; cvt.rn.f32.s32 t, %0; mov.b32 %0, t; }");
PTX_STEP(double_round, double, "d", "cvt.rni.f64.f64 %0, %0;");
PTX_STEP(single_divide, float, "f", "div.rn.f32 %0, %1, %0;");
PTX_STEP(single_root, float, "f", "sqrt.rn.f32 %0, %0;");
PTX_STEP(double_divide, double, "d", "div.rn.f64 %0, %1, %0;");
PTX_STEP(double_root, double, "d", "sqrt.rn.f64 %0, %0;");
PTX_STEP(integer_divide, int, "r", "{ .reg .s32 t; div.s32 t, 1000000, %0; add.s32 %0, t, %1; }");
PTX_STEP(integer_divide_by_same, int, "r",
         "{ .reg .s32 t; div.s32 t, %0, %1; xor.b32 %0, t, 99999; }");
PTX_STEP(long_divide, long long, "l",
         "{ .reg .s64 t; div.s64 t, 1000000, %0; add.s64 %0, t, %1; }");
PTX_STEP(shuffle, int, "r", "shfl.sync.bfly.b32 %0, %0, %1, 31, -1;");
PTX_STEP(vote, int, "r",
         "{ .reg .pred p; setp.gt.s32 p, %0, %1; vote.sync.ballot.b32 %0, p, -1; }");
PTX_STEP(warp_reduce, int, "r",
         "{ .reg .s32 t; redux.sync.add.s32 t, %0, -1; xor.b32 %0, t, %1; }");
PTX_STEP(match, int, "r", "match.any.sync.b32 %0, %0, -1;");
PTX_STEP(barrier, int, "r", "bar.sync 0;");
PTX_STEP(fence, int, "r", "membar.gl;");

template <typename Step> void measure(const std::string &name, double *out) {
    const double steps = LAPS * UNROLLED;
    report(name + ".cycles", cycles([&] { repeat<Step, 4><<<full_grid(), THREADS>>>(out, 1, 3); }) /
                                 steps / WARPS_EACH);
    report(name + ".latency", cycles([&] { repeat<Step, 1><<<1, 32>>>(out, 1, 3); }) / steps);
}

// A loop with next to nothing in it.
__global__ void loop(double *out, int laps) {
    float value = threadIdx.x;
#pragma unroll 1
    for (int lap = 0; lap < laps; lap++)
        value = value * value + 1;
    out[threadIdx.x] = value;
}

template <typename In, typename Sum, int M, int N, int K, int CHAINS>
__global__ void multiply_tiles(Sum *out) {
    using namespace nvcuda::wmma;
    fragment<matrix_a, M, N, K, In, row_major> a;
    fragment<matrix_b, M, N, K, In, col_major> b;
    fragment<accumulator, M, N, K, Sum> sums[CHAINS];
    fill_fragment(a, 1);
    fill_fragment(b, 1);
    for (int i = 0; i < CHAINS; i++)
        load_matrix_sync(sums[i], out + i * M * N, N, mem_row_major);
#pragma unroll 1
    for (int lap = 0; lap < LAPS; lap++)
#pragma unroll
        for (int i = 0; i < UNROLLED; i++)
            mma_sync(sums[i % CHAINS], a, b, sums[i % CHAINS]);
    for (int i = 0; i < CHAINS; i++)
        store_matrix_sync(out + (CHAINS + i) * M * N, sums[i], N, mem_row_major);
}

template <typename In, typename Sum, int M, int N, int K>
void measure_tensor(const std::string &name, void *out) {
    const double steps = LAPS * UNROLLED;
    const double busy =
        cycles([&] { multiply_tiles<In, Sum, M, N, K, 2><<<full_grid(), THREADS>>>((Sum *)out); });
    report(name + ".products_per_cycle", steps * WARPS_EACH * M * N * K / busy);
    report(name + ".latency",
           cycles([&] { multiply_tiles<In, Sum, M, N, K, 1><<<1, 32>>>((Sum *)out); }) / steps);
}

#define MEASURE(step) measure<step>(#step, out)

int main() {
    double *out = device_array<double>(MIB);
    report("cycles_per_microsecond", cycles_per_microsecond());
    MEASURE(single_fma);
    MEASURE(double_fma);
    MEASURE(half_fma);
    MEASURE(integer_multiply);
    MEASURE(integer_logic);
    MEASURE(long_multiply);
    MEASURE(special);
    MEASURE(bit_count);
    MEASURE(to_integer);
    MEASURE(to_single);
    MEASURE(double_round);
    MEASURE(single_divide);
    MEASURE(single_root);
    MEASURE(double_divide);
    MEASURE(double_root);
    MEASURE(integer_divide);
    MEASURE(integer_divide_by_same);
    MEASURE(long_divide);
    MEASURE(shuffle);
    MEASURE(vote);
    MEASURE(warp_reduce);
    MEASURE(match);
    MEASURE(barrier);
    MEASURE(fence);
    for (int threads : {256, 1024})
        report("barrier.latency_of_" + std::to_string(threads),
               cycles([&] { repeat<barrier, 1><<<1, threads>>>(out, 1, 3); }) / LAPS / UNROLLED);
    report("loop.latency", cycles([&] { loop<<<1, 32>>>(out, 10000); }) / 10000);
    report("loop.cycles",
           cycles([&] { loop<<<full_grid(), THREADS>>>(out, 10000); }) / 10000 / WARPS_EACH);
    measure_tensor<half, float, 16, 16, 16>("tensor_half", out);
    measure_tensor<signed char, int, 16, 16, 16>("tensor_byte", out);
    measure_tensor<nvcuda::wmma::precision::tf32, float, 16, 16, 8>("tensor_tf32", out);
    measure_tensor<double, double, 8, 8, 4>("tensor_double", out);
}
