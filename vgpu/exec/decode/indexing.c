// Most global addresses are a[i]: a parameter plus a 32-bit index times a power of two. PTX spells
// that out in 64-bit arithmetic, which costs more than the access. Here the access takes the index
// itself as its address operand, and the arithmetic that nothing else needs is dropped.
#include <string.h>

#include "exec/decode/decoder.h"

enum { WIDEST_SHIFT = 12, MOST_COPIES = 8 };

typedef struct {
    vgpu_decoder *d;
    const ptx_flow *flow;
    const bool *is_live_at_entry;
    uint32_t *uses_left; // by register
} rewriter;

// An offset in bytes, and the instruction at which its index was read.
typedef struct {
    const ptx_operand *index; // NULL if it has no such form
    const ptx_instruction *read_by;
    uint32_t shift;
    bool is_signed;
} scaled_index;

static bool is_spelled(const ptx_instruction *instruction, const char *mnemonics,
                       uint32_t operands) {
    return instruction && instruction->operand_count == operands &&
           vgpu_ptx_position(instruction->mnemonic, strlen(instruction->mnemonic), mnemonics) >= 0;
}

// The one instruction that sets a register, if it is sure to have run before each use.
static const ptx_instruction *sure_definition(const rewriter *w, const ptx_operand *operand) {
    const ptx_instruction *definition = vgpu_ptx_definition(w->flow, operand);
    return definition && !w->is_live_at_entry[operand->index] ? definition : NULL;
}

static bool is_pointer_parameter(const ptx_function *function, const ptx_operand *operand) {
    const ptx_variable *variable = operand->kind == PTX_VARIABLE ? operand->variable : NULL;
    return variable && function->is_kernel && variable->in_function &&
           variable->index < function->parameter_count && operand->value < variable->size &&
           operand->value + sizeof(uint64_t) <= variable->size;
}

static bool is_module_variable(const ptx_operand *operand) {
    const ptx_variable *variable = operand->kind == PTX_VARIABLE ? operand->variable : NULL;
    return variable && !variable->in_function && !operand->value &&
           (variable->space == PTX_GLOBAL || variable->space == PTX_CONSTANT);
}

// The parameter in brackets, or the variable, that a register holds for the whole launch; or NULL.
static const ptx_operand *constant_base(const rewriter *w, const ptx_operand *operand) {
    static const char COPIES[] =
        "mov.u64 mov.b64 cvta.to.global.u64 cvta.global.u64 cvta.const.u64";
    for (int copies = 0; copies < MOST_COPIES && operand->bits == 64 && !operand->value; copies++) {
        const ptx_instruction *definition = sure_definition(w, operand);
        const bool loads = is_spelled(definition, "ld.param.u64 ld.param.b64", 2);
        if (!loads && !is_spelled(definition, COPIES, 2))
            return NULL;
        operand = &definition->operands[1];
        if (loads)
            return is_pointer_parameter(w->flow->function, operand) ? operand : NULL;
        if (is_module_variable(operand))
            return operand;
    }
    return NULL;
}

static scaled_index scaled_index_of(const rewriter *w, const ptx_operand *offset) {
    const ptx_instruction *definition = offset->bits == 64 ? sure_definition(w, offset) : NULL;
    uint64_t shift = 0;
    if (is_spelled(definition, "shl.b64", 3) && definition->operands[2].kind == PTX_INTEGER) {
        shift = definition->operands[2].value;
        definition = sure_definition(w, &definition->operands[1]);
    }
    if (!definition || shift > WIDEST_SHIFT)
        return (scaled_index){0};
    if (is_spelled(definition, "mul.wide.s32 mul.wide.u32", 3)) {
        const ptx_operand *factor = &definition->operands[2];
        if (factor->kind != PTX_INTEGER || __builtin_popcountll(factor->value) != 1)
            return (scaled_index){0};
        shift += __builtin_ctzll(factor->value);
    } else if (!is_spelled(definition, "cvt.s64.s32 cvt.u64.u32", 2)) {
        return (scaled_index){0};
    }
    const ptx_operand *index = &definition->operands[1];
    if (shift > WIDEST_SHIFT || index->kind != PTX_REGISTER || index->bits != 32 || index->value)
        return (scaled_index){0};
    return (scaled_index){index, definition, shift, vgpu_ptx_has(definition, "s32")};
}

// Whether the index is still what it was when it was read, at the access.
static bool is_unchanged(const rewriter *w, scaled_index scaled, const ptx_instruction *sum,
                         uint32_t access) {
    if (sure_definition(w, scaled.index))
        return true;
    const uint32_t read = scaled.read_by - w->flow->function->instructions;
    const uint32_t added = sum - w->flow->function->instructions;
    const uint32_t *block_of = w->flow->graph.block_of;
    if (block_of[read] != block_of[access] || added < read || added > access)
        return false;
    FOR_EACH_ITEM (set, w->flow->sets[scaled.index->index])
        if (set > read && set <= access)
            return false;
    return true;
}

// Drops the register's definition once nothing reads it. The index's own is never reached.
static void drop_use(rewriter *w, const ptx_operand *operand) {
    if (operand->kind != PTX_REGISTER || operand->bits != 64 || --w->uses_left[operand->index])
        return;
    const ptx_instruction *definition = sure_definition(w, operand);
    if (!is_spelled(definition, "add.s64 shl.b64 mul.wide.s32 mul.wide.u32", 3) &&
        !is_spelled(definition, "cvt.s64.s32 cvt.u64.u32", 2))
        return;
    w->d->instructions[definition - w->flow->function->instructions] =
        (ptx_instruction){.location = definition->location};
    for (uint32_t i = 1; i < definition->operand_count; i++)
        drop_use(w, &definition->operands[i]);
}

static uint32_t base_slot(vgpu_decoder *d, const ptx_operand *base) {
    const ptx_variable *variable = base->variable;
    if (!variable->in_function)
        return vgpu_constant(d, d->kernel->module->variables[variable->index]->address, 64);
    const uint64_t offset = d->routine->variables[variable->index].offset + base->value;
    return vgpu_preset_slot(d,
                            (vgpu_preset){PRESET_PARAMETER, 8, .value = offset, .slot.bits = 64});
}

static void rewrite_access(rewriter *w, uint32_t number) {
    const ptx_instruction *access = &w->flow->function->instructions[number];
    const ptx_operand *address = vgpu_ptx_address(access);
    const ptx_instruction *sum = address ? sure_definition(w, address) : NULL;
    if (!is_spelled(sum, "add.s64", 3))
        return;
    const ptx_operand *first = constant_base(w, &sum->operands[1]);
    const ptx_operand *base = first ? first : constant_base(w, &sum->operands[2]);
    const scaled_index scaled = scaled_index_of(w, &sum->operands[first ? 2 : 1]);
    if (!base || !scaled.index || !is_unchanged(w, scaled, sum, number))
        return;
    ptx_operand *operands =
        vgpu_arena_copy(&w->d->scratch, access->operands, access->operand_count, sizeof *operands);
    operands[address - access->operands].index = scaled.index->index;
    operands[address - access->operands].bits = 32;
    w->d->instructions[number].operands = operands;
    w->d->indexings[number] =
        (vgpu_indexing){base_slot(w->d, base), scaled.shift, scaled.is_signed};
    drop_use(w, address);
}

void vgpu_find_indexed_addresses(vgpu_decoder *d, const ptx_flow *flow,
                                 const bool *is_live_at_entry) {
    const ptx_function *function = flow->function;
    const uint32_t length = function->instruction_count;
    rewriter w = {d, flow, is_live_at_entry,
                  vgpu_arena_take(&d->scratch, function->register_count, sizeof *w.uses_left)};
    d->instructions =
        vgpu_arena_copy(&d->scratch, function->instructions, length, sizeof *d->instructions);
    d->indexings = vgpu_arena_take(&d->scratch, length, sizeof *d->indexings);
    for (uint32_t r = 0; r < function->register_count; r++)
        w.uses_left[r] = flow->uses[r].count;
    for (uint32_t i = 0; i < length; i++) {
        const ptx_instruction *instruction = &function->instructions[i];
        if (vgpu_ptx_is(instruction, "ld st atom red") &&
            vgpu_ptx_has(instruction, "global const") && !vgpu_ptx_has(instruction, "async"))
            rewrite_access(&w, i);
    }
}
