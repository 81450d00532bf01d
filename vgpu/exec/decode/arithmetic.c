// Instructions that are a row of the tables, with rounding, .ftz and .sat composed around it.
#include <stdio.h>

#include "exec/decode/decoder.h"
#include "exec/variants.h"

static const vgpu_operation *find_in(const vgpu_operation *table, const char *name) {
    for (; table->run; table++)
        if (table->name[0] == name[0] && !strcmp(table->name, name))
            return table;
    return NULL;
}

static const vgpu_operation *find_operation(const vgpu_decoder *d, const char *name) {
    const vgpu_operation *common = find_in(d->variant->operations, name);
    return common ? common : find_in(vgpu_rare_operations, name);
}

uint32_t vgpu_apply(vgpu_decoder *d, const char *name, uint32_t result, uint32_t a, uint32_t b,
                    uint32_t c) {
    const vgpu_operation *operation = find_operation(d, name);
    d->refused |= !operation;
    memcpy(vgpu_emit_computation(d, operation ? operation->run : NULL)->operands,
           (uint32_t[]){result, a, b, c}, 4 * sizeof result);
    return result;
}

uint32_t vgpu_apply_sized(vgpu_decoder *d, const char *stem, uint32_t bits, uint32_t result,
                          uint32_t a, uint32_t b, uint32_t c) {
    char name[NAME_ROOM];
    snprintf(name, sizeof name, bits == 1 ? "%s_pred" : "%s_b%u", stem, bits);
    return vgpu_apply(d, name, result, a, b, c);
}

static bool is_type(const char *word) {
    return vgpu_ptx_type(word, strlen(word)).kind != 0;
}

// The row named by the opcode and the modifiers that are left: other words first, then types. With
// `as_bits`, its first type is the b type of that size, unless the row computes with floats.
static const vgpu_operation *find_spelled(const vgpu_decoder *d, const char *opcode, bool as_bits) {
    char name[NAME_ROOM];
    size_t length = snprintf(name, sizeof name, "%s", opcode);
    for (uint32_t i = 0; i < d->modifier_count && length < sizeof name; i++)
        if (d->modifiers[i] && !is_type(d->modifiers[i]))
            length += snprintf(name + length, sizeof name - length, "_%s", d->modifiers[i]);
    for (uint32_t i = 0; i < d->modifier_count && length < sizeof name; i++) {
        const char *type = d->modifiers[i];
        if (!type || !is_type(type))
            continue;
        const bool only_moves = type[0] != 'f' || vgpu_opcode_is(d, "selp slct");
        const int kind = as_bits && only_moves ? 'b' : type[0];
        length += snprintf(name + length, sizeof name - length, "_%c%s", kind, type + 1);
        as_bits = false;
    }
    return find_operation(d, name);
}

static const vgpu_operation *find_row(const vgpu_decoder *d, const char *opcode) {
    const vgpu_operation *exact = find_spelled(d, opcode, false);
    return exact ? exact : find_spelled(d, opcode, true);
}

static ptx_type type_in(const vgpu_operation *row, int position) {
    return vgpu_ptx_type(row->types[position], strlen(row->types[position]));
}

static bool is_single(ptx_type type) {
    return type.kind == 'f' && type.bits == 32;
}

static uint8_t flops_of(const vgpu_operation *row) {
    static const char COUNTED[] = "add sub mul div rcp sqrt rsqrt sin cos lg2 ex2 tanh";
    const size_t opcode_length = strcspn(row->name, "_");
    if (vgpu_ptx_position(row->name, opcode_length, "fma") >= 0)
        return 2;
    const bool is_counted = vgpu_ptx_position(row->name, opcode_length, COUNTED) >= 0;
    return is_counted && type_in(row, 0).kind == 'f' ? 1 : 0;
}

static void emit_row(vgpu_decoder *d, const vgpu_operation *row, int rounding, bool flush,
                     bool saturate) {
    uint32_t operands[OPERANDS] = {0}, count = 1;
    for (; count <= MOST_SOURCES && row->types[count][0]; count++) {
        ptx_type type = type_in(row, (int)count);
        const ptx_operand *operand = vgpu_operand(d, count);
        operands[count] = vgpu_source(d, operand, type);
        if (flush && is_single(type))
            operands[count] =
                vgpu_apply(d, "flush_f32", vgpu_temporary(d, 32), operands[count], 0, 0);
    }
    d->refused |= count != d->instruction->operand_count;
    operands[0] = vgpu_target(d, vgpu_operand(d, 0), type_in(row, 0));
    vgpu_instruction *emitted =
        vgpu_emit_computation(d, rounding > ROUND_NEAREST ? vgpu_run_rounded : row->run);
    memcpy(emitted->operands, operands, sizeof operands);
    emitted->inner = row->run;
    emitted->immediate = rounding;
    emitted->flops = flops_of(row);
    if (flush && is_single(type_in(row, 0)))
        vgpu_apply(d, "flush_f32", operands[0], operands[0], 0, 0);
    if (saturate)
        vgpu_apply(d, "saturate_f32", operands[0], operands[0], 0, 0);
}

void vgpu_decode_arithmetic(vgpu_decoder *d) {
    bool single = vgpu_ptx_has(d->instruction, "f32");
    int rounding = vgpu_take_one_of(d, "rn rz rm rp");
    bool flush = single && vgpu_ptx_has(d->instruction, "ftz");
    bool saturate = single && vgpu_take(d, "sat");
    // Only the oldest PTX leaves out the rounding of a mad on floats, which today is fused too.
    const bool is_fused = vgpu_opcode_is(d, "mad") && vgpu_ptx_has(d->instruction, "f32 f64");
    const char *opcode = is_fused ? "fma" : d->opcode;
    const vgpu_operation *row = find_row(d, opcode);
    if (!row && flush && vgpu_take(d, "ftz"))
        row = find_row(d, opcode);
    d->modifier_count = 0;
    d->refused |= !row;
    if (row)
        emit_row(d, row, rounding, flush, saturate);
}

const vgpu_operation *vgpu_find_spelled_operation(const vgpu_decoder *d) {
    char name[NAME_ROOM];
    snprintf(name, sizeof name, "%s", d->instruction->mnemonic);
    for (char *dot = name; (dot = strchr(dot, '.'));)
        *dot = '_';
    return find_operation(d, name);
}

void vgpu_decode_spelled(vgpu_decoder *d) {
    const vgpu_operation *row = vgpu_find_spelled_operation(d);
    d->modifier_count = 0;
    d->refused |= !row;
    if (row)
        emit_row(d, row, ROUND_NEAREST, false, false);
}

// add.cc, addc, sub.cc, subc, mad.cc and madc.
void vgpu_decode_carrying(vgpu_decoder *d) {
    bool multiplies = vgpu_opcode_is(d, "mad madc");
    ptx_type type = vgpu_take_type(d);
    uint32_t a = vgpu_source(d, vgpu_operand(d, 1), type);
    uint32_t b = vgpu_source(d, vgpu_operand(d, 2), type);
    if (multiplies) {
        char name[NAME_ROOM];
        bool high = vgpu_need_one_of(d, "hi lo") == 0;
        snprintf(name, sizeof name, "mul_%s_%c%u", high ? "hi" : "lo", high ? type.kind : 'b',
                 type.bits);
        a = vgpu_apply(d, name, vgpu_temporary(d, type.bits), a, b, 0);
        b = vgpu_source(d, vgpu_operand(d, 3), type);
    }
    uint32_t operands[] = {vgpu_target(d, vgpu_operand(d, 0), type), a, b};
    vgpu_instruction *emitted = vgpu_emit_computation(d, vgpu_add_with_carry);
    memcpy(emitted->operands, operands, sizeof operands);
    if (vgpu_opcode_is(d, "addc subc madc"))
        emitted->immediate |= CARRY_IN;
    if (vgpu_take(d, "cc"))
        emitted->immediate |= CARRY_OUT;
    if (vgpu_opcode_is(d, "sub subc"))
        emitted->immediate |= CARRY_SUBTRACT;
    if (type.bits == 64)
        emitted->immediate |= CARRY_64_BITS;
}
