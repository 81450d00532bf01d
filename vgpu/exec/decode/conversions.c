// mov, cvt, and half precision, which is computed in double precision and rounded once.
#include <stdio.h>

#include "exec/decode/decoder.h"

enum { NAME_ROOM = 300 };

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

void vgpu_decode_mov(vgpu_decoder *d) {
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
    vgpu_instruction *emitted = vgpu_emit(d, vgpu_convert);
    emitted->operands[0] = result;
    emitted->operands[1] = from;
    emitted->detail = vgpu_arena_copy(d->arena, &how, 1, sizeof how);
    return result;
}

void vgpu_decode_cvt(vgpu_decoder *d) {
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
    how.keeps_nan =
        !how.saturate && how.to.kind == 'f' && (how.from.bits == 64 || how.to.bits == 64);
    how.flush_result = flush && how.to.bits == 32;
    d->refused |= how.to.packed || how.from.packed || how.to.bits == 1 || how.from.bits == 1;

    uint32_t from = vgpu_source(d, vgpu_operand(d, 1), how.from);
    uint32_t to = vgpu_target(d, vgpu_operand(d, 0), how.to);
    char name[NAME_ROOM];
    snprintf(name, sizeof name, "%s", d->instruction->mnemonic);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    if (vgpu_find_operation(d, name))
        vgpu_apply(d, name, to, from, 0, 0);
    else
        vgpu_emit_conversion(d, how, to, from);
}

uint32_t vgpu_widen_half(vgpu_decoder *d, uint32_t halves, ptx_type type, uint32_t which,
                         uint32_t bits, bool flush) {
    if (type.packed && which)
        halves = vgpu_apply(d, "high_b32", vgpu_temporary(d, 16), halves, 0, 0);
    vgpu_conversion how = {FLOAT_TYPE(bits), {type.kind, 16, false}, .flush_source = flush};
    return vgpu_emit_conversion(d, how, vgpu_temporary(d, bits), halves);
}

void vgpu_decode_half(vgpu_decoder *d) {
    const ptx_type type = vgpu_take_type(d);
    bool approximate = vgpu_take(d, "approx"), flush = vgpu_take(d, "ftz");
    const uint32_t bits = approximate ? 32 : 64, count = d->instruction->operand_count;
    vgpu_conversion narrowing = {FLOAT_TYPE(16), FLOAT_TYPE(bits), .flush_result = flush,
                                 .saturate = vgpu_take(d, "sat")};
    char name[NAME_ROOM];
    snprintf(name, sizeof name, approximate ? "%s_approx_f32" : "%s_f64", d->opcode);
    vgpu_take(d, "rn");
    // One less than it has sources: 2 for fma, 1 for add, none for neg.
    const uint32_t flops = approximate ? 1 : count - 2;
    uint32_t result = vgpu_target(d, vgpu_operand(d, 0), type), halves[2] = {result};
    for (uint32_t which = 0; which < (type.packed ? 2 : 1); which++) {
        uint32_t sources[4] = {0};
        for (uint32_t i = 1; i < count && i < COUNT_OF(sources); i++)
            sources[i] = vgpu_widen_half(d, vgpu_source(d, vgpu_operand(d, i), type), type, which,
                                         bits, flush);
        uint32_t exact =
            vgpu_apply(d, name, vgpu_temporary(d, bits), sources[1], sources[2], sources[3]);
        d->kernel->code[d->kernel->length - 1].flops = flops;
        halves[which] =
            vgpu_emit_conversion(d, narrowing, type.packed ? vgpu_temporary(d, 16) : result, exact);
    }
    if (type.packed)
        vgpu_apply(d, "pack_b32", result, halves[0], halves[1], 0);
}
