#include "exec/ops/handlers.h"
#include "exec/ops/special.h"

static bool is_float(ptx_type type) {
    return type.kind == 'f' || type.kind == 'B' || type.kind == 'E';
}

static u64 largest(ptx_type type) {
    return ~0ULL >> (64 - type.bits + (type.kind == 's'));
}

static s64 smallest(ptx_type type) {
    return type.kind == 's' ? (s64)~largest(type) : 0;
}

static u64 integer_to_integer(u64 value, const vgpu_conversion *how) {
    if (!how->saturate)
        return value;
    if (how->from.kind == 's' && (s64)value < 0)
        return GREATER((s64)value, smallest(how->to));
    return LESSER(value, largest(how->to));
}

static u64 float_to_integer(f64 whole, const vgpu_conversion *how) {
    if (isnan(whole))
        return how->from.bits == 64 || how->to.bits == 64 ? 1ULL << (how->to.bits - 1) : 0;
    if (whole >= (f64)largest(how->to))
        return largest(how->to);
    if (whole <= (f64)smallest(how->to))
        return smallest(how->to);
    return whole < 0 ? (u64)(s64)whole : (u64)whole;
}

// Whether it would be below the smallest normal number even if it had all its bits.
static bool is_tiny(f64 value, const vgpu_conversion *how) {
    const bool is_half = how->to.kind == 'f' && how->to.bits == 16;
    u64 doubled = vgpu_encode_float(2 * value, how->to, how->rounding);
    return fabs(vgpu_decode_float(doubled, how->to)) < (is_half ? 0x1p-13 : 0x1p-125);
}

static u64 float_to_float(f64 value, const vgpu_conversion *how) {
    if (how->saturate)
        value = value > 0 ? LESSER(value, 1) : 0;
    if (how->flush_result && is_tiny(value, how))
        value = copysign(0, value);
    if (how->rectify && value <= 0)
        value = 0;
    if (how->keeps_finite && fabs(value) > vgpu_largest_float(how->to))
        value = copysign(vgpu_largest_float(how->to), value);
    return vgpu_encode_float(value, how->to, how->rounding);
}

static u64 convert(u64 bits, const vgpu_conversion *how) {
    static f64 (*const WHOLE[])(f64) = {nearbyint, trunc, floor, ceil};
    if (!is_float(how->from)) {
        bool is_signed = how->from.kind == 's';
        u64 value = extend(bits, how->from.bits, is_signed);
        if (!is_float(how->to))
            return integer_to_integer(value, how);
        if (how->saturate)
            value = value && !(is_signed && (s64)value < 0);
        return vgpu_encode_integer(value, is_signed, how->to, how->rounding);
    }
    bits = how->flush_source ? vgpu_flush_float(bits, how->from) : bits;
    f64 value = vgpu_decode_float(bits, how->from);
    if (isnan(value) && how->keeps_nan)
        return vgpu_convert_nan(bits, how->from, how->to);
    if (how->to_whole_number)
        value = WHOLE[how->rounding](value);
    return is_float(how->to) ? float_to_float(value, how) : float_to_integer(value, how);
}

void vgpu_convert(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    const vgpu_conversion *how = instruction->detail;
    FOR_EACH_LANE (lane, mask) {
        u64 source = lane_value(operand_of(warp, instruction, 1), lane, how->from.bits == 64);
        set_lane(operand_of(warp, instruction, 0), lane, how->to.bits == 64,
                 extend(convert(source, how), how->to.bits, how->to.kind == 's'));
    }
}
