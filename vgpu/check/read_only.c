#include "check/read_only.h"

#include <sys/param.h>

// Where the pointers come from that a kernel writes through.
typedef struct vgpu_write_targets {
    bool are_known;
    ptx_list parameters; // offsets in the launch's
    ptx_list variables;  // indices in the module
} write_targets;

// Works back from one function's written addresses to their pointers.
typedef struct {
    write_targets *targets;
    vgpu_arena *kept, scratch;
    const vgpu_routine *routine;
    ptx_list registers; // that hold a part of such an address
    bool *is_listed;
} search;

// NULL unless it calls a function that the program does not define.
static const char *external_callee(const ptx_instruction *instruction) {
    for (uint32_t i = 0; i < instruction->operand_count; i++) {
        const ptx_operand *operand = &instruction->operands[i];
        if (operand->kind == PTX_FUNCTION && !operand->function->defined)
            return operand->function->name;
    }
    return NULL;
}

bool vgpu_has_plain_effects(const ptx_instruction *instruction) {
    if (vgpu_ptx_is(instruction, "call"))
        return !external_callee(instruction);
    if (vgpu_ptx_is(instruction, "cp"))
        return !vgpu_ptx_has(instruction, "bulk mbarrier"); // it only loads from global memory
    if (vgpu_ptx_has(instruction, "cluster async"))
        return false;
    if (vgpu_ptx_address(instruction))
        return vgpu_ptx_is(instruction,
                           "ld ldu st atom red wmma ldmatrix stmatrix prefetch tex tld4 txq");
    if (vgpu_ptx_has_result(instruction))
        return instruction->operands[0].kind != PTX_INTEGER;
    return vgpu_ptx_is(instruction,
                       "bra brx ret exit trap bar barrier fence membar nanosleep stackrestore");
}

static void follow_operand(search *s, const ptx_operand *operand) {
    if (operand->kind == PTX_LIST) {
        s->targets->are_known = false; // a pointer may have travelled in halves
    } else if (operand->kind == PTX_VARIABLE && !operand->variable->in_function) {
        ptx_list *variables = &s->targets->variables;
        *ARENA_PUSH(s->kept, variables->items, variables->count) = operand->variable->index;
    } else if (operand->kind == PTX_REGISTER && operand->bits == 64 &&
               !s->is_listed[operand->index]) {
        s->is_listed[operand->index] = true;
        *ARENA_PUSH(&s->scratch, s->registers.items, s->registers.count) = operand->index;
    }
}

static void follow_load(search *s, const ptx_instruction *load) {
    const ptx_function *function = s->routine->function;
    const ptx_operand *address = vgpu_ptx_operand(load, 1);
    if (vgpu_ptx_has(load, "u8 s8 b8 u16 s16 b16 u32 s32 b32"))
        return; // an index
    if (!function->is_kernel || address->kind != PTX_VARIABLE || !address->variable->in_function ||
        address->variable->index >= function->parameter_count) {
        s->targets->are_known = false;
        return;
    }
    ptx_list *parameters = &s->targets->parameters;
    uint32_t count;
    vgpu_ptx_items(vgpu_ptx_operand(load, 0), &count);
    for (uint32_t i = 0; i < count; i++)
        *ARENA_PUSH(s->kept, parameters->items, parameters->count) =
            s->routine->variables[address->variable->index].offset + address->value + 8UL * i;
}

// A product is an offset, and never a pointer.
static void follow_definition(search *s, const ptx_instruction *definition) {
    const ptx_operand *second = vgpu_ptx_operand(definition, 2);
    const bool makes_upper_half =
        vgpu_ptx_is(definition, "shl") && second->kind == PTX_INTEGER && second->value >= 32;
    if (vgpu_ptx_is(definition, "ld"))
        follow_load(s, definition);
    else if (vgpu_ptx_is(definition, "mad"))
        follow_operand(s, vgpu_ptx_operand(definition, 3));
    else if (!makes_upper_half &&
             vgpu_ptx_is(definition,
                         "mov cvta cvt add sub selp and or xor not neg shl shr min max div rem"))
        for (uint32_t i = 1; i < definition->operand_count; i++)
            follow_operand(s, &definition->operands[i]);
    else if (!vgpu_ptx_is(definition, "mul"))
        s->targets->are_known = false;
}

static bool may_write_global_memory(const ptx_instruction *instruction) {
    return (vgpu_ptx_is(instruction, "st atom red") ||
            (vgpu_ptx_is(instruction, "wmma") && vgpu_ptx_has(instruction, "store"))) &&
           !vgpu_ptx_has(instruction, "shared local param");
}

static bool only_prints(const ptx_instruction *instruction) {
    const char *name = vgpu_ptx_is(instruction, "call") ? external_callee(instruction) : NULL;
    return name && (!strcmp(name, "vprintf") || !strcmp(name, "__assertfail"));
}

static void search_routine(write_targets *targets, vgpu_arena *kept, const vgpu_routine *routine) {
    const ptx_function *function = routine->function;
    search s = {.targets = targets, .kept = kept, .routine = routine};
    const ptx_flow flow = vgpu_ptx_flow(&s.scratch, function);
    s.is_listed = vgpu_arena_take(&s.scratch, function->register_count, sizeof *s.is_listed);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const ptx_instruction *instruction = &function->instructions[i];
        targets->are_known &= vgpu_has_plain_effects(instruction) || only_prints(instruction);
        if (may_write_global_memory(instruction) && vgpu_ptx_address(instruction))
            follow_operand(&s, vgpu_ptx_address(instruction));
    }
    for (uint32_t done = 0; done < s.registers.count; done++)
        FOR_EACH_ITEM (i, flow.sets[s.registers.items[done]])
            follow_definition(&s, &function->instructions[i]);
    vgpu_arena_free(&s.scratch);
}

static const write_targets *targets_of(vgpu_launch *launch) {
    if (launch->checks->write_targets)
        return launch->checks->write_targets;
    const vgpu_kernel *kernel = launch->kernel;
    vgpu_arena *arena = &launch->gpu->checks->flows.arena;
    write_targets *targets = vgpu_arena_take(arena, 1, sizeof *targets);
    targets->are_known = true;
    for (uint32_t i = 0; i < kernel->module->ptx->function_count && targets->are_known; i++)
        if (kernel->routines[i].function)
            search_routine(targets, arena, &kernel->routines[i]);
    return launch->checks->write_targets = targets;
}

static void mark_writable(const vgpu_region *region, uint32_t time) {
    if (region && region->shadow)
        region->shadow->writable_at = MAX(region->shadow->writable_at, time);
}

void vgpu_find_writable_regions(vgpu_launch *launch) {
    vgpu_history *history = &launch->gpu->checks->history;
    // A cooperative launch also has a pointer that is no parameter.
    if (!history->is_sealed || launch->request.cooperative || !targets_of(launch)->are_known)
        return;
    const write_targets *targets = targets_of(launch);
    FOR_EACH_ITEM (offset, targets->parameters) {
        uint64_t pointer = 0;
        if (offset + sizeof pointer <= launch->parameters->size)
            memcpy(&pointer, launch->parameters->bytes + offset, sizeof pointer);
        mark_writable(vgpu_region_near(launch->gpu, pointer), history->launched);
    }
    FOR_EACH_ITEM (index, targets->variables)
        mark_writable(launch->kernel->module->variables[index], history->launched);
    history->unrecorded_before = history->launched;
}
