// Which lane a shuffle reads.
#ifndef VGPU_EXEC_OPS_SHUFFLES_H
#define VGPU_EXEC_OPS_SHUFFLES_H

#include "exec/ops/special.h"

// The operands of a collective. The last two are a shuffle's.
enum { RESULT, RESULT_PREDICATE, LANE, CLAMP };

// Negative when the source is outside the lane's segment.
HOT int32_t shuffle_source(vgpu_shuffle_mode mode, int32_t lane, int32_t b, int32_t clamp) {
    int32_t segment = clamp >> 8 & 31, bound = (lane & segment) | (clamp & 31 & ~segment);
    if (mode == SHUFFLE_UP)
        return lane - b >= bound ? lane - b : -1;
    int32_t source = mode == SHUFFLE_DOWN        ? lane + b
                     : mode == SHUFFLE_BUTTERFLY ? lane ^ b
                                                 : (lane & segment) | (b & ~segment);
    return source <= bound ? source : -1;
}

#endif
