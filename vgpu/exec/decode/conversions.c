// mov, cvt, and arithmetic on halves and bfloats, which is done in a wider type and rounded once.
#include <stdio.h>

#include "exec/decode/decoder.h"

static void pack(vgpu_decoder *d, uint32_t result, uint32_t bits, const ptx_operand *items,
                 uint32_t count) {
    uint32_t halves[2];
    for (size_t i = 0; i < 2; i++) {
        halves[i] = count == 2 ? vgpu_source(d, &items[i], BITS_TYPE(bits / 2))
                               : vgpu_temporary(d, bits / 2);
        if (count == 4)
            pack(d, halves[i], bits / 2, items + 2 * i, 2);
    }
    vgpu_apply_sized(d, "pack", bits, result, halves[0], halves[1], 0);
}

static void unpack(vgpu_decoder *d, uint32_t whole, uint32_t bits, const ptx_operand *items,
                   uint32_t count) {
    for (size_t i = 0; i < 2; i++) {
        uint32_t half = count == 2 ? vgpu_target(d, &items[i], BITS_TYPE(bits / 2))
                                   : vgpu_temporary(d, bits / 2);
        vgpu_apply_sized(d, i ? "high" : "low", bits, half, whole, 0, 0);
        if (count == 4)
            unpack(d, half, bits / 2, items + 2 * i, 2);
    }
}

static bool is_vector(const ptx_operand *operand) {
    return operand->kind == PTX_LIST && (operand->index == 2 || operand->index == 4);
}

// Each side is a pair of 64-bit registers, or a vector of four words.
static void move_128_bits(vgpu_decoder *d, const ptx_operand *to, const ptx_operand *from) {
    d->refused |= !is_vector(to) || !is_vector(from);
    for (size_t i = 0; i < 2 && !d->refused; i++) {
        const uint32_t half = from->index == 2 ? vgpu_source(d, &from->items[i], BITS_TYPE(64))
                                               : vgpu_temporary(d, 64);
        if (from->index == 4)
            pack(d, half, 64, from->items + 2 * i, 2);
        if (to->index == 4)
            unpack(d, half, 64, to->items + 2 * i, 2);
        else
            vgpu_emit_move(d, &to->items[i], BITS_TYPE(64), half);
    }
}

void vgpu_decode_mov(vgpu_decoder *d) {
    if (vgpu_take(d, "b128")) {
        move_128_bits(d, vgpu_operand(d, 0), vgpu_operand(d, 1));
        return;
    }
    ptx_type type = vgpu_take_type(d);
    const ptx_operand *to = vgpu_operand(d, 0), *from = vgpu_operand(d, 1);
    if (is_vector(from)) {
        pack(d, vgpu_target(d, to, type), type.bits, from->items, from->index);
        return;
    }
    uint32_t value = vgpu_source(d, from, type);
    if (is_vector(to))
        unpack(d, value, type.bits, to->items, to->index);
    else
        vgpu_emit_move(d, to, type, value);
}

uint32_t vgpu_emit_conversion(vgpu_decoder *d, vgpu_conversion how, uint32_t result,
                              uint32_t from) {
    vgpu_instruction *emitted = vgpu_emit_computation(d, vgpu_convert);
    emitted->operands[0] = result;
    emitted->operands[1] = from;
    emitted->detail = vgpu_arena_copy(d->arena, &how, 1, sizeof how);
    return result;
}

static ptx_type half_of(ptx_type pair) {
    return (ptx_type){pair.kind, pair.bits / 2, false};
}

// To a pair, from another pair or from two singles, of which the first becomes the upper half.
static void convert_to_pair(vgpu_decoder *d, vgpu_conversion how) {
    const ptx_type to = how.to, from = how.from;
    how.to = half_of(to);
    how.from = from.packed ? half_of(from) : from;
    uint32_t halves[2];
    for (uint32_t which = 0; which < 2; which++) {
        uint32_t source = vgpu_source(d, vgpu_operand(d, from.packed ? 1 : 2 - which), from);
        if (from.packed)
            source = vgpu_apply_sized(d, which ? "high" : "low", from.bits, vgpu_temporary(d, 16),
                                      source, 0, 0);
        halves[which] = vgpu_emit_conversion(d, how, vgpu_temporary(d, 16), source);
    }
    vgpu_apply_sized(d, "pack", to.bits, vgpu_target(d, vgpu_operand(d, 0), to), halves[0],
                     halves[1], 0);
}

void vgpu_decode_cvt(vgpu_decoder *d) {
    if (vgpu_ptx_has(d->instruction, "tf32 pack")) {
        vgpu_decode_spelled(d);
        return;
    }
    vgpu_conversion how = {.to = vgpu_take_type(d)};
    how.from = vgpu_take_type(d);
    int rounding = vgpu_take_one_of(d, "rni rzi rmi rpi");
    how.to_whole_number = rounding >= 0;
    if (!how.to_whole_number)
        rounding = vgpu_take_one_of(d, "rn rz rm rp");
    how.rounding = rounding < 0 ? ROUND_NEAREST : rounding;
    how.saturate = vgpu_take(d, "sat");
    bool flush = vgpu_take(d, "ftz");
    how.flush_source = flush && how.from.bits == 32 && !(how.to.kind == 'f' && how.to.bits == 16);
    how.keeps_nan = !how.saturate && (how.to.kind == 'f' || how.to.kind == 'B') &&
                    (how.from.bits == 64 || how.to.bits == 64);
    how.flush_result = flush && how.to.bits == 32;
    how.rectify = vgpu_take(d, "relu");
    how.keeps_finite = vgpu_take(d, "satfinite");
    d->refused |= how.from.packed > how.to.packed || how.to.bits == 1 || how.from.bits == 1;
    if (how.to.packed) {
        convert_to_pair(d, how);
        return;
    }

    uint32_t from = vgpu_source(d, vgpu_operand(d, 1), how.from);
    uint32_t to = vgpu_target(d, vgpu_operand(d, 0), how.to);
    const vgpu_operation *row = vgpu_find_spelled_operation(d);
    if (row)
        vgpu_apply(d, row->name, to, from, 0, 0);
    else
        vgpu_emit_conversion(d, how, to, from);
}

uint32_t vgpu_widen_half(vgpu_decoder *d, uint32_t halves, ptx_type type, uint32_t which,
                         uint32_t bits, bool flush) {
    if (type.packed && which)
        halves = vgpu_apply(d, "high_b32", vgpu_temporary(d, 16), halves, 0, 0);
    vgpu_conversion how = {
        FLOAT_TYPE(bits), {type.kind, 16, false}, .flush_source = flush, .keeps_nan = true};
    return vgpu_emit_conversion(d, how, vgpu_temporary(d, bits), halves);
}

// Names the operation on wider numbers that gives the same result, and returns their width.
static uint32_t take_wider_operation(vgpu_decoder *d, char name[NAME_ROOM]) {
    if (vgpu_take(d, "approx")) {
        snprintf(name, NAME_ROOM, "%s_approx_f32", d->opcode);
        return 32;
    }
    if (vgpu_opcode_is(d, "min max")) {
        const bool any_nan = vgpu_take(d, "NaN"),
                   xor_sign = vgpu_take(d, "xorsign") && vgpu_take(d, "abs");
        snprintf(name, NAME_ROOM, "%s%s%s_f32", d->opcode, any_nan ? "_NaN" : "",
                 xor_sign ? "_xorsign_abs" : "");
        return 32;
    }
    snprintf(name, NAME_ROOM, "%s%s_f64", d->opcode, vgpu_opcode_is(d, "fma") ? "_to_odd" : "");
    return 64;
}

static uint32_t flops_of_half(const vgpu_decoder *d) {
    if (vgpu_opcode_is(d, "fma"))
        return 2;
    return vgpu_opcode_is(d, "add sub mul ex2 tanh") ? 1 : 0;
}

void vgpu_decode_half(vgpu_decoder *d) {
    const ptx_type type = vgpu_take_type(d);
    const bool flush = vgpu_take(d, "ftz");
    char name[NAME_ROOM];
    const uint32_t bits = take_wider_operation(d, name), count = d->instruction->operand_count;
    const vgpu_conversion narrowing = {{type.kind, 16, false},
                                       FLOAT_TYPE(bits),
                                       .flush_result = flush,
                                       .saturate = vgpu_take(d, "sat"),
                                       .rectify = vgpu_take(d, "relu")};
    vgpu_take(d, "rn");
    // Flushing a source would lose the sign of a NaN, which .xorsign uses.
    const bool flush_sources = flush && !vgpu_opcode_is(d, "min max");
    uint32_t result = vgpu_target(d, vgpu_operand(d, 0), type), halves[2] = {result};
    for (uint32_t which = 0; which < (type.packed ? 2 : 1); which++) {
        uint32_t sources[4] = {0};
        for (uint32_t i = 1; i < count && i < COUNT_OF(sources); i++)
            sources[i] = vgpu_widen_half(d, vgpu_source(d, vgpu_operand(d, i), type), type, which,
                                         bits, flush_sources);
        uint32_t exact =
            vgpu_apply(d, name, vgpu_temporary(d, bits), sources[1], sources[2], sources[3]);
        d->kernel->code[d->kernel->length - 1].flops = flops_of_half(d);
        halves[which] =
            vgpu_emit_conversion(d, narrowing, type.packed ? vgpu_temporary(d, 16) : result, exact);
    }
    if (type.packed)
        vgpu_apply(d, "pack_b32", result, halves[0], halves[1], 0);
}
