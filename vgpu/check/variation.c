// Finds the values that are the same in every thread of a warp, a block or a launch.
#include <string.h>

#include "check/intent.h"

enum { VARIES_BY_THREAD = VARIES_BY_LANE | VARIES_BY_WARP };

static bool starts_with(const char *text, const char *start) {
    return !strncmp(text, start, strlen(start));
}

static uint8_t variation_of_special(const char *name) {
    if (starts_with(name, "%ntid") || starts_with(name, "%nctaid"))
        return 0;
    if (starts_with(name, "%tid") || starts_with(name, "%lane"))
        return VARIES_BY_THREAD;
    return starts_with(name, "%ctaid") ? VARIES_BY_BLOCK : VARIES_FULLY;
}

// What lies at a variable's address.
static uint8_t variation_of_variable(const ptx_function *function, const ptx_variable *variable) {
    if (variable->space == PTX_SHARED)
        return VARIES_BY_BLOCK;
    const bool is_kernel_parameter =
        function->is_kernel && variable->index < function->parameter_count;
    return variable->in_function && !is_kernel_parameter ? VARIES_FULLY : 0;
}

// Apart from the registers that it reads.
static uint8_t own_variation(const ptx_function *function, const ptx_instruction *instruction) {
    if (vgpu_ptx_is(instruction, "atom activemask elect alloca wmma mma ldmatrix movmatrix") ||
        vgpu_ptx_has(instruction, "relaxed acquire") ||
        (vgpu_ptx_has(instruction, "volatile") && !vgpu_ptx_has(instruction, "shared")))
        return VARIES_FULLY;
    uint8_t variation = 0;
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        const ptx_operand *operand = &instruction->operands[i];
        if (operand->kind == PTX_SPECIAL)
            variation |= variation_of_special(operand->name);
        else if (operand->kind == PTX_VARIABLE)
            variation |= variation_of_variable(function, operand->variable);
    }
    return variation;
}

static bool is_literal(const ptx_flow *flow, const ptx_operand *operand, uint64_t *value) {
    const ptx_value found = vgpu_ptx_value(flow, operand);
    *value = found.offset;
    return !found.base;
}

static bool are_equal(const ptx_flow *flow, const ptx_operand *a, const ptx_operand *b) {
    return vgpu_ptx_same_value(vgpu_ptx_value(flow, a), vgpu_ptx_value(flow, b));
}

// If it exchanges values between lanes whose numbers differ in one bit, that bit; else 0.
static uint8_t exchanged_bit(const ptx_flow *flow, const ptx_instruction *shuffle) {
    uint64_t bit;
    if (!shuffle || !vgpu_ptx_has(shuffle, "bfly") ||
        !is_literal(flow, vgpu_ptx_operand(shuffle, 2), &bit) || bit & (bit - 1))
        return 0;
    return bit & VARIES_BY_LANE;
}

// Whether `half` is set by a `mov.b64 {low, high}, whole`, as item number `which`.
static bool is_half_of(const ptx_flow *flow, const ptx_operand *half, uint32_t which,
                       const ptx_operand *whole) {
    const ptx_instruction *split = vgpu_ptx_definition(flow, half);
    if (!split || !vgpu_ptx_is(split, "mov"))
        return false;
    uint32_t count;
    const ptx_operand *halves = vgpu_ptx_items(vgpu_ptx_operand(split, 0), &count);
    return count == 2 && are_equal(flow, &halves[which], half) &&
           are_equal(flow, vgpu_ptx_operand(split, 1), whole);
}

// A value of 64 bits is split, shuffled as two halves, and joined again.
static uint8_t butterfly_bit_of_halves(const ptx_flow *flow, const ptx_operand *own,
                                       const ptx_operand halves[2]) {
    uint8_t common = VARIES_BY_LANE;
    for (uint32_t which = 0; which < 2; which++) {
        const ptx_instruction *shuffle = vgpu_ptx_definition(flow, &halves[which]);
        common &= exchanged_bit(flow, shuffle);
        if (!common || !is_half_of(flow, vgpu_ptx_operand(shuffle, 1), which, own))
            return 0;
    }
    return common;
}

// If `other` is `own` from the lane whose number differs in one bit, that bit; else 0.
static uint8_t butterfly_bit(const ptx_flow *flow, const ptx_operand *own,
                             const ptx_operand *other) {
    const ptx_instruction *source = vgpu_ptx_definition(flow, other);
    if (source && vgpu_ptx_is(source, "mov")) {
        uint32_t count;
        const ptx_operand *moved = vgpu_ptx_items(vgpu_ptx_operand(source, 1), &count);
        if (count == 2)
            return butterfly_bit_of_halves(flow, own, moved);
        source = count == 1 ? vgpu_ptx_definition(flow, moved) : NULL;
    }
    const uint8_t bit = exchanged_bit(flow, source);
    return bit && are_equal(flow, vgpu_ptx_operand(source, 1), own) ? bit : 0;
}

// Whether it is `a < b ? a : b` or the like: a minimum or a maximum, spelled out.
static bool selects_extreme(const ptx_flow *flow, const ptx_instruction *instruction) {
    if (!vgpu_ptx_is(instruction, "selp"))
        return false;
    const ptx_instruction *test = vgpu_ptx_definition(flow, vgpu_ptx_operand(instruction, 3));
    if (!test || !vgpu_ptx_is(test, "setp") || test->operand_count != 3 ||
        !vgpu_ptx_has(test, "lt le gt ge lo ls hi hs ltu leu gtu geu"))
        return false;
    const ptx_operand *a = vgpu_ptx_operand(instruction, 1), *b = vgpu_ptx_operand(instruction, 2);
    const ptx_operand *left = &test->operands[1], *right = &test->operands[2];
    return (are_equal(flow, a, left) && are_equal(flow, b, right)) ||
           (are_equal(flow, a, right) && are_equal(flow, b, left));
}

static uint8_t through_data(const ptx_slice *slice, uint32_t i, uint8_t sources) {
    const ptx_flow *flow = slice->flow;
    const ptx_instruction *instruction = &flow->function->instructions[i];
    const ptx_operand *a = vgpu_ptx_operand(instruction, 1), *b = vgpu_ptx_operand(instruction, 2);
    uint64_t clamp;
    if (vgpu_ptx_is(instruction, "ld"))
        return vgpu_ptx_marks(slice, a);
    if (vgpu_ptx_is(instruction, "bar barrier"))
        return sources & VARIES_BY_BLOCK;
    if (vgpu_ptx_is(instruction, "vote redux"))
        return (sources & ~VARIES_BY_LANE) | vgpu_ptx_marks(slice, b);
    if (vgpu_ptx_is(instruction, "shfl") && vgpu_ptx_has(instruction, "idx") &&
        is_literal(flow, vgpu_ptx_operand(instruction, 3), &clamp) && clamp == VARIES_BY_LANE)
        return (sources & ~VARIES_BY_LANE) | vgpu_ptx_marks(slice, b);
    // Two lanes that combine each other's values, by an operation that commutes, get one result.
    if (vgpu_ptx_is(instruction, "add mul min max and or xor") ||
        selects_extreme(flow, instruction))
        return sources & ~(butterfly_bit(flow, a, b) | butterfly_bit(flow, b, a));
    return sources;
}

static uint8_t through_control(uint8_t condition) {
    return condition;
}

uint8_t vgpu_variation_of(vgpu_function_flow *function, const ptx_operand *operand) {
    ptx_slice *slice = &function->variation;
    const ptx_function *ptx = function->flow.function;
    if (!slice->flow) {
        *slice = (ptx_slice){&function->flow, through_data, .through_control = through_control};
        vgpu_ptx_start_slice(slice);
        for (uint32_t i = 0; i < ptx->instruction_count; i++)
            if (function->flow.results[i].count)
                vgpu_ptx_spread(slice, i, own_variation(ptx, &ptx->instructions[i]));
    }
    return vgpu_ptx_marks(slice, operand) |
           (operand->kind == PTX_SPECIAL ? variation_of_special(operand->name) : 0);
}
