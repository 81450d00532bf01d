#include "base/numbers.h"
#include "exec/ops/handlers.h"

static s32 clamp_s32(s64 value) {
    return (s32)GREATER(LESSER(value, INT32_MAX), INT32_MIN);
}

static s64 product_24(u32 a, u32 b, bool is_signed) {
    return (s64)(extend(a, 24, is_signed) * extend(b, 24, is_signed));
}

// The parts of `a`, each times a byte of `b`.
static u32 dot(u32 a, bool a_signed, u32 b, bool b_signed, u32 parts) {
    u32 sum = 0, bits = 32 / parts;
    for (u32 i = 0; i < parts; i++)
        sum += extend(a >> i * bits, bits, a_signed) * extend(b >> i * 8, 8, b_signed);
    return sum;
}

static u64 joined(u32 low, u32 high) {
    return (u64)high << 32 | low;
}

static s32 highest_bit(u64 value) {
    return value ? 63 - __builtin_clzll(value) : -1;
}

static s32 shift_to_top(u64 value, s32 bits) {
    return value ? bits - 1 - highest_bit(value) : -1;
}

static u64 reverse_bits(u64 value) {
    value = __builtin_bswap64(value);
    value = (value & 0x0F0F0F0F0F0F0F0F) << 4 | (value >> 4 & 0x0F0F0F0F0F0F0F0F);
    value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
    return (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
}

// `value` has been extended to 64 bits, so a field past its top is filled rightly.
static u64 extract_field(u64 value, u32 position, u32 length, bool is_signed) {
    u64 shifted = is_signed       ? (u64)((s64)value >> LESSER(position, 63))
                  : position < 64 ? value >> position
                                  : 0;
    return length ? extend(shifted, LESSER(length, 64), is_signed) : 0;
}

static u32 truth_table(u32 a, u32 b, u32 c, u32 table) {
    u32 result = 0;
    for (u32 row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}

static u32 nth_set_bit(u32 bits, u32 base, s32 offset) {
    if (!offset)
        return base < 32 && bits >> base & 1 ? base : ~0U;
    s32 step = offset > 0 ? 1 : -1;
    for (u32 position = base; position < 32; position += step)
        if (bits >> position & 1 && !(offset -= step))
            return position;
    return ~0U;
}

static u32 permute(u64 bytes, u32 selectors) {
    u32 result = 0;
    for (u32 i = 0; i < 4; i++, selectors >>= 4) {
        u8 byte = bytes >> selectors % 8 * 8;
        result |= (u32)(selectors & 8 ? (byte >> 7) * 0xFF : byte) << 8 * i;
    }
    return result;
}

// The rough double-precision instructions see and give only the upper 32 bits, without denormals.
static f64 upper_word(f64 x) {
    u64 kept = fpclassify(x) == FP_SUBNORMAL ? 1ULL << 63 : ~0ULL << 32;
    return f64_of_bits(isnan(x) ? 0x7FFFFFFFULL << 32 : bits_of_f64(x) & kept);
}

// What min and max give. With .NaN one NaN is enough for a NaN, and with .xorsign.abs they compare
// magnitudes, and the sign is that of the product.
enum { MINIMUM = 0, MAXIMUM = 1, ANY_NAN = 2, XOR_SIGN = 4 };
static f32 extreme(f32 a, f32 b, int how) {
    if (isnan(a) + isnan(b) > (how & ANY_NAN ? 0 : 1))
        return single(NAN);
    const u32 sign = how & XOR_SIGN ? (bits_of_f32(a) ^ bits_of_f32(b)) & 1U << 31 : 0;
    if (how & XOR_SIGN) {
        a = fabsf(a);
        b = fabsf(b);
    }
    const bool a_is_less = a < b || (a == b && signbit(a));
    const bool takes_a = isnan(b) || (!isnan(a) && a_is_less != (how & MAXIMUM));
    return f32_of_bits(bits_of_f32(takes_a ? a : b) | sign);
}

// For operands with few digits, whose product is exact. An inexact sum is made odd, so that
// rounding it once more, to fewer digits, gives what rounding the exact sum would.
static f64 fused_to_odd(f64 a, f64 b, f64 c) {
    const f64 product = a * b, sum = product + c, part = sum - product;
    const f64 error = (product - (sum - part)) + (c - part);
    if (!isfinite(sum) || error == 0 || bits_of_f64(sum) & 1)
        return sum;
    return nextafter(sum, copysign(INFINITY, error));
}

// TF32 is a single without its 13 lowest bits. `increment` is added to the magnitude first.
static u32 to_tf32(f32 x, u32 increment, bool keeps_finite) {
    if (isnan(x))
        return 0x7FFFE000;
    const u32 magnitude = (bits_of_f32(fabsf(x)) + increment) & ~0x1FFFU;
    return (bits_of_f32(x) & 1U << 31) |
           LESSER(magnitude, keeps_finite ? 0x7F7FE000U : 0x7F800000U);
}

// A card does this one with integer instructions, which know nothing of NaNs.
static u32 to_tf32_ties_away(f32 x, bool keeps_finite) {
    const u32 rounded = (bits_of_f32(x) + (isfinite(x) ? 0x1000 : 0)) & ~0x1FFFU;
    return keeps_finite && !isfinite(f32_of_bits(rounded)) ? rounded - 0x2000 : rounded;
}

static u32 half_to_even(f32 x) {
    return 0xFFF + (bits_of_f32(x) >> 13 & 1);
}

static f32 rectified(f32 x) {
    return x <= 0 ? 0 : x;
}

// Both values, clamped to fields of this width, below the lower bits of `rest`.
static u32 pack_clamped(s32 a, s32 b, u32 rest, u32 bits, bool is_signed) {
    const s32 least = is_signed ? -(1 << (bits - 1)) : 0, most = least + (1 << bits) - 1;
    const u32 upper = GREATER(LESSER(a, most), least) & vgpu_low_bits(bits);
    const u32 lower = GREATER(LESSER(b, most), least) & vgpu_low_bits(bits);
    return (u64)rest << 2 * bits | upper << bits | lower;
}

#include "exec/ops/rare.def"

#include "exec/ops/rows.h"

const vgpu_operation vgpu_rare_operations[] = {
#include "exec/ops/rare.def" // NOLINT(readability-duplicate-include): now as rows
    {.run = NULL},
};
