#include "ptx/flow.h"

static void append(vgpu_arena *arena, ptx_list *list, uint32_t item) {
    *ARENA_PUSH(arena, list->items, list->count) = item;
}

static void note_registers(vgpu_arena *arena, ptx_flow *flow, uint32_t i) {
    const ptx_instruction *instruction = &flow->function->instructions[i];
    if (instruction->guard)
        append(arena, &flow->uses[instruction->guard->index], i);
    for (uint32_t n = 0; n < instruction->operand_count; n++) {
        const bool is_result = n == 0 && vgpu_ptx_has_result(instruction);
        uint32_t count;
        const ptx_operand *items = vgpu_ptx_items(&instruction->operands[n], &count);
        for (const ptx_operand *item = items; item < items + count; item++) {
            if (item->kind != PTX_REGISTER)
                continue;
            append(arena, is_result ? &flow->sets[item->index] : &flow->uses[item->index], i);
            append(arena, is_result ? &flow->results[i] : &flow->sources[i], item->index);
        }
    }
}

// A value number is a hash of the expression. It is never 0.
static uint64_t mix(uint64_t hash, uint64_t more) {
    hash = (hash ^ hash >> 31 ^ more) * 0x9E3779B97F4A7C15;
    return (hash ^ hash >> 29) | 1ULL << 63;
}

static uint64_t mix_text(uint64_t hash, const char *text) {
    while (*text)
        hash = mix(hash, (uint8_t)*text++);
    return hash;
}

ptx_value vgpu_ptx_value(const ptx_flow *flow, const ptx_operand *operand) {
    switch (operand->kind) {
    case PTX_REGISTER: {
        ptx_value value = flow->values[operand->index];
        value.offset += operand->value;
        return value;
    }
    case PTX_INTEGER:
    case PTX_SINGLE:
    case PTX_DOUBLE:
        return (ptx_value){.offset = operand->value};
    case PTX_VARIABLE:
        return (ptx_value){mix(0, (uintptr_t)operand->variable), operand->value, operand->variable};
    case PTX_SPECIAL:
        return (ptx_value){.base = mix_text(0, operand->name)};
    default:
        return (ptx_value){.base = mix(0, (uintptr_t)operand)};
    }
}

bool vgpu_ptx_same_value(ptx_value a, ptx_value b) {
    return a.base == b.base && a.offset == b.offset;
}

// A weak load counts as a function of its address, since a pointer that the compiler has to load
// again is still the same pointer.
static ptx_value value_of_result(const ptx_flow *flow, const ptx_instruction *instruction) {
    const ptx_value a = vgpu_ptx_value(flow, vgpu_ptx_operand(instruction, 1));
    const ptx_value b = vgpu_ptx_value(flow, vgpu_ptx_operand(instruction, 2));
    if (vgpu_ptx_is(instruction, "mov cvta"))
        return a;
    if (vgpu_ptx_is(instruction, "add") && vgpu_ptx_operand(instruction, 2)->kind == PTX_INTEGER)
        return (ptx_value){a.base, a.offset + b.offset, a.variable};
    uint64_t hash = mix_text(0, instruction->mnemonic);
    for (uint32_t i = 1; i < instruction->operand_count; i++) {
        const ptx_value source = vgpu_ptx_value(flow, &instruction->operands[i]);
        hash = mix(mix(hash, source.base), source.offset);
    }
    return (ptx_value){.base = hash};
}

static void number_values(ptx_flow *flow) {
    for (uint32_t r = 0; r < flow->function->register_count; r++)
        flow->values[r].base = mix(1, r);
    for (uint32_t n = flow->graph.postorder.count; n--;) {
        const ptx_block *block = &flow->graph.blocks[flow->graph.postorder.items[n]];
        for (uint32_t i = block->start; i < block->end; i++) {
            const ptx_instruction *instruction = &flow->function->instructions[i];
            const ptx_operand *result = vgpu_ptx_operand(instruction, 0);
            if (vgpu_ptx_definition(flow, result) == instruction &&
                !vgpu_ptx_is(instruction, "atom mbarrier") &&
                !vgpu_ptx_has(instruction, "volatile relaxed acquire"))
                flow->values[result->index] = value_of_result(flow, instruction);
        }
    }
}

ptx_flow vgpu_ptx_flow(vgpu_arena *arena, const ptx_function *function) {
    const uint32_t registers = function->register_count, length = function->instruction_count;
    ptx_flow flow = {.function = function,
                     .graph = vgpu_ptx_graph(arena, function),
                     .sets = vgpu_arena_take(arena, registers, sizeof(ptx_list)),
                     .uses = vgpu_arena_take(arena, registers, sizeof(ptx_list)),
                     .results = vgpu_arena_take(arena, length, sizeof(ptx_list)),
                     .sources = vgpu_arena_take(arena, length, sizeof(ptx_list)),
                     .values = vgpu_arena_take(arena, registers, sizeof(ptx_value))};
    for (uint32_t i = 0; i < length; i++)
        note_registers(arena, &flow, i);
    number_values(&flow);
    return flow;
}

bool vgpu_ptx_same_address(const ptx_flow *flow, uint32_t a, uint32_t b) {
    const ptx_operand *first = vgpu_ptx_address(&flow->function->instructions[a]);
    const ptx_operand *second = vgpu_ptx_address(&flow->function->instructions[b]);
    return first && second &&
           vgpu_ptx_same_value(vgpu_ptx_value(flow, first), vgpu_ptx_value(flow, second));
}

const ptx_instruction *vgpu_ptx_definition(const ptx_flow *flow, const ptx_operand *operand) {
    if (operand->kind != PTX_REGISTER || flow->sets[operand->index].count != 1)
        return NULL;
    return &flow->function->instructions[flow->sets[operand->index].items[0]];
}

bool vgpu_ptx_has_effect(const ptx_instruction *instruction) {
    return vgpu_ptx_is(instruction, "st stmatrix sust sured atom red cp call trap") ||
           vgpu_ptx_has(instruction, "store");
}
