// Spreads a slice's marks along data and control dependences, until nothing changes.
#include <stdlib.h>

#include "ptx/flow.h"

// Instructions whose inputs have gained marks, in the slice's arena.
typedef ptx_list worklist;

void vgpu_ptx_start_slice(ptx_slice *slice) {
    const ptx_function *function = slice->flow->function;
    slice->registers = vgpu_arena_take(&slice->arena, function->register_count, 1);
    slice->inputs = vgpu_arena_take(&slice->arena, function->instruction_count, 1);
    slice->controls = vgpu_arena_take(&slice->arena, function->instruction_count, 1);
}

uint8_t vgpu_ptx_marks(const ptx_slice *slice, const ptx_operand *operand) {
    uint8_t marks = 0;
    uint32_t count;
    const ptx_operand *items = vgpu_ptx_items(operand, &count);
    for (const ptx_operand *item = items; item < items + count; item++)
        if (item->kind == PTX_REGISTER)
            marks |= slice->registers[item->index];
    return marks;
}

static void mark_register(ptx_slice *slice, worklist *work, uint32_t r, uint8_t marks) {
    if (!(marks & ~slice->registers[r]))
        return;
    slice->registers[r] |= marks;
    FOR_EACH_ITEM (user, slice->flow->uses[r])
        *ARENA_PUSH(&slice->arena, work->items, work->count) = user;
}

static void mark_results(ptx_slice *slice, worklist *work, uint32_t i, uint8_t marks) {
    FOR_EACH_ITEM (r, slice->flow->results[i])
        mark_register(slice, work, r, marks);
}

static bool is_used_outside(const ptx_flow *flow, uint32_t r, const bool *inside) {
    FOR_EACH_ITEM (user, flow->uses[r])
        if (!inside[flow->graph.block_of[user]])
            return true;
    return false;
}

// A branch controls all that lies between it and where its ways meet again. It also decides the
// value of any register that is set there and used elsewhere.
static void mark_controlled(ptx_slice *slice, worklist *work, uint32_t branch, uint8_t marks) {
    const ptx_flow *flow = slice->flow;
    const ptx_block *blocks = flow->graph.blocks, *head = &blocks[flow->graph.block_of[branch]];
    bool *inside = vgpu_needed(calloc(flow->graph.count, sizeof *inside));
    ptx_list region = {vgpu_needed(calloc(flow->graph.count, sizeof(uint32_t))), 0};
    for (uint32_t done = 0; done <= region.count; done++) {
        const ptx_block *from = done ? &blocks[region.items[done - 1]] : head;
        FOR_EACH_ITEM (b, from->successors) {
            if (b != head->post_dominator && !inside[b])
                region.items[region.count++] = b;
            inside[b] = b != head->post_dominator;
        }
    }
    FOR_EACH_ITEM (b, region) {
        for (uint32_t i = blocks[b].start; i < blocks[b].end; i++) {
            slice->controls[i] |= marks;
            FOR_EACH_ITEM (r, flow->results[i])
                if (marks & ~slice->registers[r] && is_used_outside(flow, r, inside))
                    mark_register(slice, work, r, marks);
        }
    }
    free(region.items);
    free(inside);
}

static void mark_later_loads(ptx_slice *slice, worklist *work, uint32_t store, uint8_t marks) {
    const ptx_function *function = slice->flow->function;
    const ptx_operand *address = vgpu_ptx_operand(&function->instructions[store], 0);
    const ptx_variable *variable = vgpu_ptx_value(slice->flow, address).variable;
    if (!variable || variable->space != PTX_SHARED)
        return;
    for (uint32_t i = 0; i < function->instruction_count; i++)
        if (vgpu_ptx_same_address(slice->flow, store, i))
            mark_results(slice, work, i, slice->through_data(slice, i, marks));
}

static void visit(ptx_slice *slice, worklist *work, uint32_t i) {
    const ptx_instruction *instruction = &slice->flow->function->instructions[i];
    const uint8_t guard = instruction->guard ? vgpu_ptx_marks(slice, instruction->guard) : 0;
    uint8_t inputs = 0;
    FOR_EACH_ITEM (r, slice->flow->sources[i])
        inputs |= slice->registers[r];
    if (vgpu_ptx_is(instruction, "bra brx ret exit")) {
        if ((inputs | guard) & ~slice->inputs[i])
            mark_controlled(slice, work, i, slice->through_control(inputs | guard));
        slice->inputs[i] |= inputs | guard;
        return;
    }
    if (guard) {
        slice->controls[i] |= slice->through_control(guard);
        mark_results(slice, work, i, slice->through_control(guard));
    }
    if (inputs)
        mark_results(slice, work, i, slice->through_data(slice, i, inputs));
    if (inputs & ~slice->inputs[i] && vgpu_ptx_is(instruction, "st"))
        mark_later_loads(slice, work, i, inputs);
    slice->inputs[i] |= inputs;
}

void vgpu_ptx_spread(ptx_slice *slice, uint32_t instruction, uint8_t marks) {
    worklist work = {0};
    if (vgpu_ptx_is(&slice->flow->function->instructions[instruction], "bra brx ret exit"))
        mark_controlled(slice, &work, instruction, slice->through_control(marks));
    mark_results(slice, &work, instruction, marks);
    FOR_EACH_ITEM (i, work)
        visit(slice, &work, i);
}
