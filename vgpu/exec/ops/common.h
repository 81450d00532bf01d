// The handlers of common.def, as inline functions: for their table, and for the dispatch loop.
#ifndef VGPU_EXEC_OPS_COMMON_H
#define VGPU_EXEC_OPS_COMMON_H

#include "exec/ops/handlers.h"

// Exact for 32-bit operands, and it vectorises, which integer division does not.
HOT u32 quotient(f64 a, f64 b) {
    return (u32)(s64)(a / (b != 0 ? b : 1));
}

// .ftz also flushes a result that reaches the smallest normal number only by a denormal's coarser
// rounding. The same operation on doubled operands keeps the bit that tells.
HOT f32 unless_tiny(f32 result, f32 doubled) {
    return fabsf(doubled) < 0x1p-125F ? copysignf(0, result) : single(result);
}

#include "exec/ops/common.def"

#endif
