// What each atomic operation stores, given the old value and its operands.
#include "exec/access.h"
#include "exec/ops/handlers.h"
#include "exec/ops/special.h"

static u64 half_sum(u64 a, u64 b) {
    const ptx_type half = {'f', 16, false};
    f64 sum = vgpu_decode_float((u16)a, half) + vgpu_decode_float((u16)b, half);
    return vgpu_encode_float(sum, half, ROUND_NEAREST);
}

static u64 double_sum(u64 a, u64 b) {
    return bits_of_f64(
        propagate(f64_of_bits(a) + f64_of_bits(b), f64_of_bits(a), f64_of_bits(b), 0));
}

static f32 flushed(u64 bits) {
    return flush_denormal(f32_of_bits(bits));
}

uint64_t vgpu_atomic_add(uint64_t old, uint64_t b, uint64_t c) {
    (void)c;
    return old + b;
}

#define UPDATE(name, expression)                                                                   \
    static u64 name(u64 old, u64 b, u64 c) {                                                       \
        (void)old, (void)c;                                                                        \
        return expression;                                                                         \
    }

UPDATE(add_f32, bits_of_f32(single(f32_of_bits(old) + f32_of_bits(b))))
UPDATE(add_f32_flushing, bits_of_f32(single(flush_denormal(flushed(old) + flushed(b)))))
UPDATE(add_f64, double_sum(old, b))
UPDATE(add_f64_keeping_nans, isnan(f64_of_bits(b))     ? b
                             : isnan(f64_of_bits(old)) ? old
                                                       : double_sum(old, b))
UPDATE(add_f16, half_sum(old, b))
UPDATE(add_f16x2, half_sum(old, b) | half_sum(old >> 16, b >> 16) << 16)
UPDATE(increment, old >= b ? 0 : old + 1)
UPDATE(decrement, old == 0 || old > b ? b : old - 1)
UPDATE(min_unsigned, LESSER(old, b))
UPDATE(max_unsigned, GREATER(old, b))
UPDATE(min_s32, LESSER((s32)old, (s32)b))
UPDATE(max_s32, GREATER((s32)old, (s32)b))
UPDATE(min_s64, LESSER((s64)old, (s64)b))
UPDATE(max_s64, GREATER((s64)old, (s64)b))
UPDATE(bit_and, (old & b))
UPDATE(bit_or, old | b)
UPDATE(bit_xor, old ^ b)
UPDATE(exchange, b)
UPDATE(compare_and_swap, old == b ? c : old)

const vgpu_atomic vgpu_atomics[] = {
    {"add", "u32 s32 u64 s64", ATOMIC_ACCUMULATE, vgpu_atomic_add, NULL},
    {"add", "f32", ATOMIC_ACCUMULATE, add_f32_flushing, add_f32},
    {"add", "f64", ATOMIC_ACCUMULATE, add_f64_keeping_nans, add_f64},
    {"add", "f16", ATOMIC_ACCUMULATE, add_f16, NULL},
    {"add", "f16x2", ATOMIC_ACCUMULATE, add_f16x2, NULL},
    {"inc", "u32", ATOMIC_ACCUMULATE, increment, NULL},
    {"dec", "u32", ATOMIC_ACCUMULATE, decrement, NULL},
    {"xor", "b32 b64", ATOMIC_ACCUMULATE, bit_xor, NULL},
    {"min", "u32 u64", ATOMIC_MIN, min_unsigned, NULL},
    {"max", "u32 u64", ATOMIC_MAX, max_unsigned, NULL},
    {"min", "s32", ATOMIC_MIN, min_s32, NULL},
    {"max", "s32", ATOMIC_MAX, max_s32, NULL},
    {"min", "s64", ATOMIC_MIN, min_s64, NULL},
    {"max", "s64", ATOMIC_MAX, max_s64, NULL},
    {"and", "b32 b64", ATOMIC_AND, bit_and, NULL},
    {"or", "b32 b64", ATOMIC_OR, bit_or, NULL},
    {"exch", "b32 b64", ATOMIC_EXCHANGE, exchange, NULL},
    {"cas", "b16 b32 b64", ATOMIC_COMPARE_AND_SWAP, compare_and_swap, NULL},
    {.name = NULL},
};

uint64_t vgpu_update_host_memory(uint8_t *bytes, uint32_t size, vgpu_update *update, uint64_t b,
                                 uint64_t c) {
    for (;;) {
        const u64 old = read_element(bytes, size), new = update(old, b, c);
        if (size == 8   ? __sync_bool_compare_and_swap((u64 *)bytes, old, new)
            : size == 4 ? __sync_bool_compare_and_swap((u32 *)bytes, (u32)old, (u32) new)
                        : __sync_bool_compare_and_swap((u16 *)bytes, (u16)old, (u16) new))
            return old;
    }
}
