// What each atomic operation stores, given the old value and its operands.
#include "exec/access.h"
#include "exec/ops/handlers.h"
#include "exec/ops/special.h"

// Of the lowest 16 bits of each. `kind` is a ptx_type's.
static u64 on_halves(f64 (*operation)(f64, f64), char kind, u64 a, u64 b) {
    const ptx_type type = {kind, 16, false};
    const f64 exact = operation(vgpu_decode_float((u16)a, type), vgpu_decode_float((u16)b, type));
    return vgpu_encode_float(exact, type, ROUND_NEAREST);
}

static f64 sum(f64 a, f64 b) {
    return a + b;
}

// Unlike fmin and fmax, these put -0 below +0.
static f64 lesser(f64 a, f64 b) {
    return a == b && signbit(a) ? a : a < b || isnan(b) ? a : b;
}

static f64 greater(f64 a, f64 b) {
    return -lesser(-a, -b);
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
#define ON_HALVES(name, operation, kind)                                                           \
    UPDATE(name, on_halves(operation, kind, old, b))                                               \
    UPDATE(name##x2, name(old, b, 0) | name(old >> 16, b >> 16, 0) << 16)
ON_HALVES(add_f16, sum, 'f')
ON_HALVES(min_f16, lesser, 'f')
ON_HALVES(max_f16, greater, 'f')
ON_HALVES(add_bf16, sum, 'B')
ON_HALVES(min_bf16, lesser, 'B')
ON_HALVES(max_bf16, greater, 'B')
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
    {"add", "bf16", ATOMIC_ACCUMULATE, add_bf16, NULL},
    {"add", "bf16x2", ATOMIC_ACCUMULATE, add_bf16x2, NULL},
    {"min", "f16", ATOMIC_MIN, min_f16, NULL},
    {"min", "f16x2", ATOMIC_MIN, min_f16x2, NULL},
    {"min", "bf16", ATOMIC_MIN, min_bf16, NULL},
    {"min", "bf16x2", ATOMIC_MIN, min_bf16x2, NULL},
    {"max", "f16", ATOMIC_MAX, max_f16, NULL},
    {"max", "f16x2", ATOMIC_MAX, max_f16x2, NULL},
    {"max", "bf16", ATOMIC_MAX, max_bf16, NULL},
    {"max", "bf16x2", ATOMIC_MAX, max_bf16x2, NULL},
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

uint32_t vgpu_update_128_bits(const vgpu_access *access, uint32_t mask) {
    u64 *results = double_words_of(access->warp, access->instruction, 0);
    const u64 *b = double_words_of(access->warp, access->instruction, 1);
    const u64 *c = double_words_of(access->warp, access->instruction, 2);
    const bool compares = access->site->operation == ATOMIC_COMPARE_AND_SWAP;
    uint32_t changed = 0;
    FOR_EACH_LANE (lane, mask) {
        u64 *halves =
            (u64 *)(access->region->bytes + access->origin + access->pattern->offsets[lane]);
        const u64 lower = results[lane] = halves[0], upper = results[LANES + lane] = halves[1];
        if (compares && (lower != b[lane] || upper != b[LANES + lane]))
            continue;
        halves[0] = c[lane];
        halves[1] = c[LANES + lane];
        changed |= (uint32_t)(lower != c[lane] || upper != c[LANES + lane]) << lane;
    }
    return changed;
}
