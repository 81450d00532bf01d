// What compute capabilities 8.0 and 9.0 added for warps and memory, apart from asynchronous copies
// and clusters; and alloca.
// arch: 90
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include "table.cuh"

namespace cg = cooperative_groups;

struct alignas(16) Cell {
    uint64_t low, high;
};

__device__ Cell cells[CASES], counter;

// `text` works on a cell at %4 that starts with operand %1 in each part; %2 and %3 are further
// operands. The row holds a mixture of the cell's new bits and the registers r0 to r3.
#define ON_CELL(K, setup, text)                                                                    \
    {                                                                                              \
        Cell *cell = &cells[case_index()];                                                         \
        const uint64_t twice = sheet.operands[K][0] * (K == I64 ? 1 : 0x100000001);                \
        *cell = {twice, twice};                                                                    \
        uint32_t returned;                                                                         \
        asm volatile(                                                                              \
            "{ .reg .b32 r<4>; .reg .b16 h<8>; .reg .b64 d<2>; .reg .b128 q<3>;"                   \
            "mov.b32 r0, 0; mov.b32 r1, 0; mov.b32 r2, 0; mov.b32 r3, 0;" setup text               \
            "; mad.lo.u32 r0, r1, 3, r0; mad.lo.u32 r0, r2, 5, r0; mad.lo.u32 %0, r3, 7, r0; }"    \
            : "=r"(returned)                                                                       \
            : INPUT(K, 0), INPUT(K, 1), INPUT(K, 2), "l"(cell)                                     \
            : "memory");                                                                           \
        sheet.row = fill_row<I64, K, K, K, NONE>(sheet.row, text,                                  \
                                                 cell->low + 11 * cell->high + 13 * returned);     \
    }

#define HALVES "mov.b32 {h0, h1}, %2; mov.b32 {h2, h3}, %3;"
#define ON_128_BITS(text)                                                                          \
    ON_CELL(I64, "mov.b128 q0, {%1, %1}; mov.b128 q1, {%2, %3};",                                  \
            text "; mov.b128 {d0, d1}, q2; mov.b64 {r0, r1}, d0; mov.b64 {r2, r3}, d1")

__device__ void memory(Sheet &sheet) {
    ON_CELL(BF16X2, "", "atom.add.noftz.bf16x2 r0, [%4], %2");
    ON_CELL(BF16X2, HALVES, "red.add.noftz.bf16 [%4+2], h1");
    ON_CELL(F32, "", "atom.global.add.v2.f32 {r0, r1}, [%4+8], {%2, %3}");
    ON_CELL(F32, "", "red.global.add.v4.f32 [%4], {%2, %3, %1, %2}");
    ON_CELL(F16X2, "", "atom.global.add.noftz.v2.f16x2 {r0, r1}, [%4], {%2, %3}");
    ON_CELL(F16X2, HALVES, "red.global.min.noftz.v8.f16 [%4], {h0,h1,h2,h3,h1,h0,h3,h2}");
    ON_CELL(BF16X2, "", "red.global.max.noftz.v4.bf16x2 [%4], {%2, %3, %1, %2}");
    ON_128_BITS("atom.exch.b128 q2, [%4], q1");
    ON_128_BITS("atom.cas.b128 q2, [%4], q0, q1");
    ON_128_BITS("atom.cas.b128 q2, [%4], q1, q0");
    ON_128_BITS("st.relaxed.gpu.b128 [%4], q1; ld.acquire.gpu.b128 q2, [%4]");
    ON_CELL(I32, "createpolicy.fractional.L2::evict_last.b64 d0, 0.5;",
            "ld.global.L2::cache_hint.L2::128B.b32 r0, [%4], d0");
    ON_CELL(I32, "createpolicy.fractional.L2::evict_first.b64 d0;",
            "atom.global.add.L2::cache_hint.u32 r0, [%4], %2, d0");
    ON_CELL(I32, "prefetch.global.L2::evict_last [%4];", "st.global.L1::no_allocate.b32 [%4], %2");
}

__device__ unsigned on_two_sides(unsigned value, bool side) {
    const unsigned chosen = __ballot_sync(~0u, side);
    return side ? __reduce_add_sync(chosen, value) : __reduce_max_sync(~chosen, value);
}

__device__ __noinline__ unsigned sum_on_stack(unsigned seed, unsigned count) {
    auto *values = static_cast<volatile unsigned *>(alloca(count * sizeof(unsigned)));
    for (unsigned i = 0; i < count; i++)
        values[i] = seed * i + 1;
    unsigned sum = 0;
    for (unsigned i = 0; i < count; i++)
        sum = 3 * sum + values[i * 7 % count];
    return sum;
}

// Every thread adds to one 128-bit counter, so that most attempts fail.
__device__ void count_with_carry() {
    Cell seen = atomicCAS(&counter, Cell{}, Cell{}), wanted;
    do {
        wanted = seen;
        const uint64_t low = wanted.low + (1ull << 60);
        seen = atomicCAS(&counter, wanted, Cell{low, wanted.high + (low == 0)});
    } while (seen.low != wanted.low || seen.high != wanted.high);
}

#define REDUX(op) PTX("redux.sync" op, "redux.sync" op " %0, %1, -1;", I32, I32, NONE, NONE, NONE)
#define ON_LANES(expression) EXPRESSION(I32, I32, COUNT, NONE, expression)

__global__ void hopper(Table *table) {
    Sheet sheet(table);
    cudaGridDependencySynchronize();
    memory(sheet);
    REDUX(".add.s32");
    REDUX(".min.s32");
    REDUX(".min.u32");
    REDUX(".max.s32");
    REDUX(".and.b32");
    REDUX(".or.b32");
    REDUX(".xor.b32");
    ON_LANES(on_two_sides(a, a & 1));
    PTX("elect.sync", ".reg .pred p; elect.sync %0|p, -1; @p add.u32 %0, %0, 100;", I32, NONE, NONE,
        NONE, NONE);
    const auto two_warps = cg::tiled_partition<64>(cg::this_thread_block());
    ON_LANES(cg::reduce(two_warps, a, cg::plus<unsigned>()));
    ON_LANES(two_warps.shfl(a, 40));
    ON_LANES(sum_on_stack(a, b % 50 + 1) + sum_on_stack(b, 3));
    PTX("stacksave and stackrestore",
        ".reg .u64 top, p; .reg .pred more; .reg .u32 i, x; mov.u32 %0, 0; mov.u32 i, 0;"
        "again: stacksave.u64 top; alloca.u64 p, 256, 16; st.local.u32 [p+252], %1; ld.local.u32 "
        "x, [p+252];"
        "add.u32 %0, %0, x; stackrestore.u64 top; add.u32 i, i, 1; setp.lt.u32 more, i, 9; @more "
        "bra again;",
        I32, I32, NONE, NONE, NONE);
    if (blockIdx.x < 2)
        count_with_carry();
    cudaTriggerProgrammaticLaunchCompletion();
}

int main(int argc, char **argv) {
    run_table(hopper, argc, argv);
    Cell total;
    cudaMemcpyFromSymbol(&total, counter, sizeof total);
    printf("128-bit counter %llx %llx\n", (unsigned long long)total.high,
           (unsigned long long)total.low);
}
