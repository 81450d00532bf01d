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

// If `other` is `own` from the lane whose number differs in one bit, that bit; else 0.
static uint8_t butterfly_bit(const ptx_flow *flow, const ptx_operand *own,
                             const ptx_operand *other) {
    const ptx_instruction *shuffle = vgpu_ptx_definition(flow, other);
    if (shuffle && vgpu_ptx_is(shuffle, "mov"))
        shuffle = vgpu_ptx_definition(flow, vgpu_ptx_operand(shuffle, 1));
    uint64_t bit;
    if (!shuffle || !vgpu_ptx_has(shuffle, "bfly") ||
        !is_literal(flow, vgpu_ptx_operand(shuffle, 2), &bit) || bit & (bit - 1))
        return 0;
    const ptx_value sent = vgpu_ptx_value(flow, vgpu_ptx_operand(shuffle, 1));
    return vgpu_ptx_same_value(sent, vgpu_ptx_value(flow, own)) ? bit & VARIES_BY_LANE : 0;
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
    if (vgpu_ptx_is(instruction, "add mul min max and or xor"))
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
