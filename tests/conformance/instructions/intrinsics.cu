// Exact operations as C++ spells them, which nvcc turns into sequences of its own choosing.
#include <cuda_bf16.h>

#include "table.cuh"

#define ON_WORDS(expression) EXPRESSION(I32, I32, I32, I32, expression)
#define ON_LONGS(expression) EXPRESSION(I64, I64, I64, I64, expression)
#define ON_FLOATS(R, expression) EXPRESSION(R, F32, F32, NONE, expression)
#define ON_DOUBLES(R, expression) EXPRESSION(R, F64, F64, NONE, expression)

// nvcc versions build library functions differently, so the payloads of their NaNs differ.
template <class Real> __device__ Real or_seven(Real x) {
    return isnan(x) ? 7 : x;
}

__device__ void on_integers(Sheet &sheet) {
    ON_WORDS(a / 7 + b % 10);
    ON_WORDS(int(a) / -3 + int(b) % 16);
    ON_WORDS(int8_t(a) * int16_t(b) + uint8_t(c));
    ON_WORDS(a << (b & 31) | a >> (-b & 31));
    ON_WORDS(__ffs(a) + 64 * __clz(b) + 4096 * __popc(c));
    ON_WORDS(__byte_perm(a, b, c));
    ON_WORDS(__hadd(int(a), int(b)) ^ __urhadd(a, c));
    ON_WORDS(__mul24(a, b) + __umulhi(a, c));
    ON_WORDS(__funnelshift_rc(a, b, c));
    ON_WORDS(__usad(a, b, c));
    ON_WORDS(__vadd4(a, b));
    ON_WORDS(__vaddus4(a, b));
    ON_WORDS(__vsubss2(a, b));
    ON_WORDS(__vabsdiffu4(a, b));
    ON_WORDS(__vabsdiffs4(a, b));
    ON_WORDS(__vsadu4(a, b));
    ON_WORDS(__vavgu4(a, b));
    ON_WORDS(__vmaxs2(a, b));
    ON_WORDS(__vminu4(a, b));
    ON_WORDS(__vcmpgtu4(a, b));
    ON_LONGS(a / 1000003 + int64_t(b) % 77);
    ON_LONGS(a / (b | 1));
    ON_LONGS(__ffsll(a) + __brevll(b));
    ON_LONGS(uint64_t((__uint128_t(a) * b + c) >> 40));
    ON_LONGS(uint64_t((__uint128_t(a) << 64 | b) / (c | 1)));
}

__device__ void on_reals(Sheet &sheet) {
    ON_FLOATS(F32, or_seven(roundf(a)));
    ON_FLOATS(F32, or_seven(fdimf(a, b)));
    ON_FLOATS(F32, or_seven(nextafterf(a, b)));
    ON_FLOATS(F32, or_seven(logbf(a)));
    ON_FLOATS(F32, __saturatef(a));
    ON_FLOATS(I32, isinf(a) + 2 * isfinite(a) + 4 * signbit(b));
    ON_FLOATS(F32, __bfloat162float(__float2bfloat16(or_seven(a))));
    ON_DOUBLES(F64, or_seven(round(a)));
    ON_DOUBLES(F64, or_seven(fmod(a, b)));
    ON_DOUBLES(I32, ilogb(a));
    ON_DOUBLES(I32, __double2hiint(a) ^ __double2loint(b));
}

__global__ void intrinsics(Table *table) {
    Sheet sheet(table);
    on_integers(sheet);
    on_reals(sheet);
}

int main(int argc, char **argv) {
    return run_table(intrinsics, argc, argv);
}
