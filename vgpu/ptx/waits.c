#include "ptx/waits.h"

#include <stdlib.h>

enum { LONGEST_CHAIN = 16 };

// The compiler may repeat a wait, as when it peels a loop.
static bool is_same_wait(const ptx_flow *flow, const ptx_instruction *a, const ptx_instruction *b) {
    if (!vgpu_ptx_is(b, "mbarrier") || !vgpu_ptx_has(b, "test_wait try_wait") || b->guard)
        return false;
    for (uint32_t i = 1; i <= 2; i++)
        if (!vgpu_ptx_same_value(vgpu_ptx_value(flow, vgpu_ptx_operand(a, i)),
                                 vgpu_ptx_value(flow, vgpu_ptx_operand(b, i))))
            return false;
    return true;
}

// The value that an operand has when the wait fails, if that alone decides it.
static bool value_on_failure(const ptx_flow *flow, const ptx_instruction *wait,
                             const ptx_operand *operand, int depth, uint64_t *value) {
    if (operand->kind == PTX_INTEGER) {
        *value = operand->value;
        return true;
    }
    const ptx_instruction *set = vgpu_ptx_definition(flow, operand);
    if (!set || set->guard || set->operand_count > 4 || depth == LONGEST_CHAIN)
        return false;
    if (is_same_wait(flow, wait, set)) {
        *value = operand->negated;
        return true;
    }
    const bool is_test = vgpu_ptx_is(set, "setp") && vgpu_ptx_has(set, "eq ne") &&
                         set->operand_count == 3 && set->operands[0].kind == PTX_REGISTER;
    const bool negates = vgpu_ptx_is(set, "not") && vgpu_ptx_has(set, "pred");
    if (!is_test && !negates && !vgpu_ptx_is(set, "mov cvt selp and xor"))
        return false;
    uint64_t sources[4] = {0};
    for (uint32_t i = 1; i < set->operand_count; i++)
        if (!value_on_failure(flow, wait, &set->operands[i], depth + 1, &sources[i]) ||
            sources[i] > 1)
            return false;
    if (is_test)
        *value = (sources[1] == sources[2]) == vgpu_ptx_has(set, "eq");
    else if (vgpu_ptx_is(set, "selp"))
        *value = sources[3] ? sources[1] : sources[2];
    else if (vgpu_ptx_is(set, "and"))
        *value = sources[1] & sources[2];
    else
        *value = sources[1] ^ sources[2] ^ negates;
    *value ^= operand->negated;
    return true;
}

// What a loop that waits is made of: it counts its tries, reads the clock and sleeps.
static bool only_passes_time(const ptx_instruction *instruction) {
    return vgpu_ptx_is(instruction, "mov cvt cvta selp setp and or xor not add sub mul div shl shr "
                                    "min max nanosleep");
}

bool vgpu_ptx_waits_until_passed(const ptx_flow *flow, uint32_t wait) {
    const ptx_function *function = flow->function;
    const ptx_instruction *original = &function->instructions[wait];
    bool *seen = vgpu_needed(calloc(function->instruction_count + 1, sizeof *seen));
    uint32_t *stack = vgpu_needed(calloc(2 * function->instruction_count + 2, sizeof *stack));
    uint32_t depth = 0;
    bool is_closed = true;
    stack[depth++] = wait + 1;
    while (depth && is_closed) {
        const uint32_t i = stack[--depth];
        is_closed = i < function->instruction_count;
        if (seen[i] || !is_closed)
            continue;
        seen[i] = true;
        const ptx_instruction *at = &function->instructions[i];
        const ptx_operand *target = vgpu_ptx_operand(at, 0);
        if (!vgpu_ptx_is(at, "bra") || target->kind != PTX_LABEL) {
            is_closed = only_passes_time(at) || is_same_wait(flow, original, at);
            stack[depth++] = i + 1;
            continue;
        }
        uint64_t taken = true;
        const bool is_known = !at->guard || value_on_failure(flow, original, at->guard, 0, &taken);
        if (!is_known || taken)
            stack[depth++] = target->index;
        if (!is_known || !taken)
            stack[depth++] = i + 1;
    }
    free(seen);
    free(stack);
    return is_closed;
}
