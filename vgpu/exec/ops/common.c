#include "exec/ops/handlers.h"
#include "exec/variants.h"

// Exact for 32-bit operands, and it vectorises, which integer division does not.
HOT u32 quotient(f64 a, f64 b) {
    return (u32)(s64)(a / (b != 0 ? b : 1));
}

#include "exec/ops/common.def"

#include "exec/ops/rows.h"

const vgpu_operation WIDE(vgpu_common_operations)[] = {
#include "exec/ops/common.def"
    {.run = NULL},
};
