// Shuffles, votes, matches and the barriers that count.
#include "table.cuh"

#define ON_LANES(expression) EXPRESSION(I32, I32, COUNT, NONE, expression)

// Each lane has its own source operand. The result is inverted where that was out of range.
#define SHUFFLE(mode, control)                                                                     \
    PTX("shfl.sync" mode " " control,                                                              \
        ".reg .pred p; shfl.sync" mode ".b32 %0|p, %1, %2, " control ", -1; @!p not.b32 %0, %0;",  \
        I32, I32, COUNT, NONE, NONE)
#define SHUFFLES(mode)                                                                             \
    SHUFFLE(mode, "0");                                                                            \
    SHUFFLE(mode, "31");                                                                           \
    SHUFFLE(mode, "13");                                                                           \
    SHUFFLE(mode, "0x181f");                                                                       \
    SHUFFLE(mode, "0x1800");                                                                       \
    SHUFFLE(mode, "0x1e1f")

#define VOTE(text)                                                                                 \
    PREDICATES(text, ".reg .pred a; setp.lt.u32 a, %2, 69;" text ";", I32, COUNT, NONE)
#define SPECIAL(name) PTX(name, "mov.u32 %0, %%" name ";", I32, NONE, NONE, NONE, NONE)

constexpr unsigned ALL = 0xffffffff;

__device__ unsigned lanes_like_me(bool side) {
    unsigned lanes = __ballot_sync(ALL, side);
    return side ? lanes : ~lanes;
}

// The two sides of a branch each work among themselves.
__device__ unsigned on_two_sides(unsigned value, bool side) {
    unsigned lanes = lanes_like_me(side);
    if (side)
        return __shfl_sync(lanes, value, __ffs(lanes) - 1) + __match_any_sync(lanes, value % 3);
    return (__ballot_sync(lanes, value & 2) & lanes) + __all_sync(lanes, value != 1);
}

__global__ void warps(Table *table) {
    Sheet sheet(table);
    SHUFFLES(".idx");
    SHUFFLES(".up");
    SHUFFLES(".down");
    SHUFFLES(".bfly");
    PTX("shfl.sync in place", "mov.b32 %0, %1; shfl.sync.up.b32 %0, %0, 1, 0, -1;", I32, I32, NONE,
        NONE, NONE);
    ON_LANES(__shfl_sync(ALL, a, -1, 8));
    ON_LANES(__shfl_up_sync(ALL, a, 3, 16));
    ON_LANES(__shfl_down_sync(ALL, a, 5, 4));
    ON_LANES(__shfl_xor_sync(ALL, a, 20, 8));
    EXPRESSION(F64, F64, COUNT, NONE, __shfl_down_sync(ALL, a, b));
    VOTE("vote.sync.all.pred p, a, -1");
    VOTE("vote.sync.any.pred p, !a, -1");
    VOTE("vote.sync.uni.pred p, a, -1");
    ON_LANES(__ballot_sync(ALL, a & 1));
    ON_LANES(__match_any_sync(ALL, a % 5));
    EXPRESSION(I32, I64, NONE, NONE, __match_any_sync(ALL, a & 0x300000001));
    PTX("match.all.sync.b32",
        ".reg .pred p; match.all.sync.b32 %0|p, %2, -1; @p xor.b32 %0, %0, 4;", I32, I32, COUNT,
        NONE, NONE);
    PTX("match.all.sync.b64", "match.all.sync.b64 %0, %2, -1;", I32, I32, I64, NONE, NONE);
    ON_LANES(on_two_sides(a, a & 1));
    ON_LANES(__syncthreads_count(a & 1));
    ON_LANES(__syncthreads_and(b < 69));
    ON_LANES(__syncthreads_or(b == 7));
    SPECIAL("laneid");
    SPECIAL("lanemask_eq");
    SPECIAL("lanemask_lt");
    SPECIAL("lanemask_le");
    SPECIAL("lanemask_gt");
    SPECIAL("lanemask_ge");
}

int main(int argc, char **argv) {
    return run_table(warps, argc, argv);
}
