#include "exec/ops/formats.h"

#include "exec/ops/handlers.h"

static int fraction_bits(ptx_type type) {
    if (type.bits == 8)
        return type.kind == 'E' ? 3 : 2;
    return type.kind == 'B' ? 7 : type.bits == 16 ? 10 : type.bits == 32 ? 23 : 52;
}

static u64 sign_bit(ptx_type type) {
    return 1ULL << (type.bits - 1);
}

// e4m3 has no infinity: its one NaN follows its largest number.
static u64 infinity_bits(ptx_type type) {
    return sign_bit(type) - (type.kind == 'E' ? 1 : 1ULL << fraction_bits(type));
}

// The exponent of the smallest denormal.
static int lowest_exponent(ptx_type type) {
    return 2 - (1 << (type.bits - 2 - fraction_bits(type))) - fraction_bits(type);
}

u64 vgpu_flush_float(u64 bits, ptx_type type) {
    if ((bits & (sign_bit(type) - 1)) > infinity_bits(type))
        return sign_bit(type) - 1;
    return bits & infinity_bits(type) ? bits : bits & sign_bit(type);
}

u64 vgpu_convert_nan(u64 bits, ptx_type from, ptx_type to) {
    u64 payload = (bits << (64 - fraction_bits(from)) | 1ULL << 63) >> (64 - fraction_bits(to));
    return (bits & sign_bit(from) ? sign_bit(to) : 0) | infinity_bits(to) | payload;
}

double vgpu_decode_float(u64 bits, ptx_type type) {
    if (type.bits == 64)
        return f64_of_bits(bits);
    if (type.bits == 32 || type.kind == 'B')
        return f32_of_bits(bits << (32 - type.bits));
    // Placed in a double's fields, the bits are the value but for the difference in bias.
    const int fraction = fraction_bits(type);
    const u64 magnitude = bits & (sign_bit(type) - 1);
    const f64 unbias =
        f64_of_bits((u64)(1023 + 1074 - 52 + fraction + lowest_exponent(type)) << 52);
    f64 value = f64_of_bits(magnitude << (52 - fraction)) * unbias;
    if (magnitude >= infinity_bits(type))
        value = magnitude > infinity_bits(type) || type.kind == 'E' ? NAN : INFINITY;
    return bits & sign_bit(type) ? -value : value;
}

double vgpu_largest_float(ptx_type type) {
    return vgpu_decode_float(infinity_bits(type) - 1, type);
}

// Encodes significand * 2^exponent.
static u64 encode(bool negative, u64 significand, int exponent, ptx_type type,
                  vgpu_rounding rounding) {
    u64 sign = negative ? sign_bit(type) : 0;
    if (!significand)
        return sign;
    int spare = __builtin_clzll(significand), fraction = fraction_bits(type);
    int unit = GREATER(exponent + 63 - spare - fraction, lowest_exponent(type));
    int dropped = unit - exponent + spare;
    significand <<= spare;
    u64 kept = dropped < 64 ? significand >> dropped : 0;
    u64 rest = dropped <= 64 ? significand << (64 - dropped) : 1;
    bool outward = rounding == (negative ? ROUND_DOWN : ROUND_UP);
    kept += rounding == ROUND_NEAREST ? rest > (1ULL << 63) - (kept & 1) : outward && rest;
    // A carry out of the fraction lands in the exponent, where it belongs.
    u64 bits = ((u64)(unit - lowest_exponent(type)) << fraction) + kept;
    return sign | LESSER(bits, infinity_bits(type) - (rounding != ROUND_NEAREST && !outward));
}

u64 vgpu_encode_float(double value, ptx_type type, vgpu_rounding rounding) {
    u64 bits = bits_of_f64(value), fraction = bits << 12 >> 12;
    int exponent = (int)(bits >> 52 & 0x7FF);
    if (type.bits == 64)
        return bits;
    if (isnan(value))
        return sign_bit(type) - 1;
    if (isinf(value))
        return infinity_bits(type) | (value < 0 ? sign_bit(type) : 0);
    return encode(bits >> 63, exponent ? fraction | 1ULL << 52 : fraction,
                  GREATER(exponent, 1) - 1075, type, rounding);
}

u64 vgpu_encode_integer(u64 value, bool is_signed, ptx_type type, vgpu_rounding rounding) {
    bool negative = is_signed && value >> 63;
    return encode(negative, negative ? -value : value, 0, type, rounding);
}
