// How tensor cores add floating-point products, below double precision.
//
// The hardware multiplies significands exactly, and does not normalise the products. It aligns a
// block of them, and c, to the largest exponent among them, and chops each to KEPT_BITS after the
// point. Their exact sum is then chopped to a single, or rounded to the nearest half.
#ifndef VGPU_EXEC_OPS_SUMS_H
#define VGPU_EXEC_OPS_SUMS_H

#include "exec/ops/handlers.h"
#include "exec/ops/matrix.h"

enum { KEPT_BITS = 25 };

HOT f64 power_of_two(s32 exponent) {
    return f64_of_bits((u64)(exponent + 1023) << 52);
}

// To the 24 bits of a normal single.
HOT f64 chopped(f64 sum) {
    return f64_of_bits(bits_of_f64(sum) & ~0ULL << 29);
}

// Adding a number whose last bit has the weight of the half's makes the processor round to that.
HOT u32 rounded_to_half(f64 sum) {
    const f64 magnitude = LESSER(fabs(sum), 0x1p16);
    const f64 shifter =
        f64_of_bits(bits_of_f64(GREATER(magnitude, 0x1p-14)) & ~0ULL << 52) * 0x1p42;
    const f64 rounded = magnitude + shifter - shifter;
    const u32 bits = rounded < 0x1p-14 ? (u32)(s32)(rounded * 0x1p24)
                                       : (bits_of_f32((f32)rounded) >> 13) - ((127 - 15) << 10);
    return sum < 0 && bits ? bits | 0x8000 : bits;
}

// The commonest products, of dense matrices of halves, in fewer steps. It gives the bytes of `d`.
// False for any other product, and if some number is not finite or is extreme.
bool WIDE(vgpu_multiply_halves)(const vgpu_warp *warp, const vgpu_matrix_product *product,
                                u8 *results);

#endif
