// Decodes a kernel and every function that it reaches.
#include <stdlib.h>

#include "base/numbers.h"
#include "exec/addresses.h"
#include "exec/decode/decoder.h"
#include "exec/decode/layout.h"
#include "exec/names.h"
#include "ptx/liveness.h"

enum { WIDEST_LOAD = 16 };

static uint32_t place_variable(vgpu_routine *routine, uint32_t index, uint32_t used) {
    const ptx_variable *variable = routine->function->variables[index];
    routine->variables[index] =
        (vgpu_extent){vgpu_round_up(used, variable->alignment), variable->size};
    return routine->variables[index].offset + variable->size;
}

// Local arrays come last, so that running past their end is running past the stack's.
static void lay_out_frame(vgpu_decoder *d, vgpu_routine *routine) {
    const ptx_function *function = routine->function;
    const uint32_t first = function->is_kernel ? function->parameter_count : 0;
    routine->variables = vgpu_arena_take(d->arena, function->variable_count, sizeof(vgpu_extent));
    for (uint32_t i = first; i < function->variable_count; i++)
        if (function->variables[i]->space != PTX_LOCAL)
            routine->frame_bytes = place_variable(routine, i, routine->frame_bytes);
    for (uint32_t i = first; i < function->variable_count; i++) {
        if (function->variables[i]->space == PTX_LOCAL) {
            routine->frame_bytes = place_variable(routine, i, routine->frame_bytes);
            routine->local_bytes += function->variables[i]->size;
        }
    }
}

vgpu_routine *vgpu_reach(vgpu_decoder *d, const ptx_function *function) {
    vgpu_routine *routine = &d->kernel->routines[function->index];
    if (!routine->function) {
        routine->function = function;
        lay_out_frame(d, routine);
        *ARENA_PUSH(&d->scratch, d->reached, d->reached_count) = function;
    }
    return routine;
}

// Every `extern __shared__` array is the same memory.
uint32_t vgpu_shared_address(vgpu_decoder *d, const ptx_variable *variable) {
    vgpu_kernel *kernel = d->kernel;
    uint32_t *number =
        &d->shared_indices[variable->size ? variable->index : d->ptx->variable_count];
    if (!*number) {
        *ARENA_PUSH(d->arena, kernel->shared_arrays, kernel->shared_array_count) =
            (vgpu_shared_array){vgpu_demangle(d->ptx, variable->name), variable->size,
                                .dynamic = !variable->size};
        *number = kernel->shared_array_count;
        if (variable->size)
            kernel->facts.shared_bytes =
                vgpu_round_up(kernel->facts.shared_bytes, variable->alignment) + variable->size;
    }
    d->refused |= *number > MOST_SHARED_ARRAYS;
    return shared_array_address(*number - 1);
}

static void decode_jump(vgpu_decoder *d, uint32_t target) {
    ptx_operand label = {.kind = PTX_LABEL, .index = target};
    ptx_instruction jump = {"bra", NULL, &label, 1, d->instruction->location};
    const ptx_instruction *previous = d->instruction;
    vgpu_decode_instruction(d, &jump);
    d->instruction = previous;
}

static void resolve_targets(vgpu_kernel *kernel, uint32_t entry, const uint32_t *positions) {
    for (vgpu_instruction *at = kernel->code + entry; at < kernel->code + kernel->length; at++) {
        if (at->control == CONTROL_BRANCH)
            at->target = positions[at->target];
        for (uint32_t i = 0; at->control == CONTROL_SWITCH && i < at->immediate; i++)
            at->targets[i] = positions[at->targets[i]];
    }
}

static void decode_block(vgpu_decoder *d, const ptx_block *block) {
    for (uint32_t i = block->start; i < block->end; i++) {
        for (const vgpu_echo *echo = d->hints[i].echoes; echo; echo = echo->next)
            vgpu_decode_echo(d, echo);
        d->source = (vgpu_ptx_source){d->routine, i, .is_echo = false};
        if (d->instructions[i].mnemonic)
            vgpu_decode_instruction(d, &d->instructions[i]);
    }
    d->source.routine = NULL;
}

static void decode_routine(vgpu_decoder *d, vgpu_routine *routine) {
    static const ptx_instruction RETURN = {.mnemonic = "ret"};
    const ptx_function *function = routine->function;
    const ptx_flow flow = vgpu_ptx_flow(&d->scratch, function);
    const ptx_list layout = vgpu_lay_out(&d->scratch, &flow.graph);
    uint32_t *positions =
        vgpu_arena_take(&d->scratch, function->instruction_count + 1, sizeof *positions);
    d->routine = routine;
    d->flow = &flow;
    routine->entry = d->kernel->length;
    const bool *is_live_at_entry = vgpu_ptx_live_at_entry(&d->scratch, &flow);
    vgpu_find_indexed_addresses(d, &flow, is_live_at_entry);
    if (routine == d->kernel->main)
        vgpu_tell_local_arrays_apart(d);
    vgpu_study_registers(d, flow.graph.is_target);
    vgpu_find_hoisted_loads(d, &flow);
    if (function->error) {
        d->instruction = &RETURN;
        d->guard = ALWAYS;
        d->guard_flip = 0;
        vgpu_emit_unsupported(d, "PTX that cannot be read at its ", function->error);
    }
    for (uint32_t n = 0; n < layout.count; n++) {
        const ptx_block *block = &flow.graph.blocks[layout.items[n]];
        positions[block->start] = d->kernel->length;
        if (block->start == block->end)
            vgpu_decode_instruction(d, &RETURN);
        decode_block(d, block);
        vgpu_find_gather_loop(d, block, positions[block->start]);
        bool next_follows = n + 1 < layout.count && layout.items[n + 1] == layout.items[n] + 1;
        if (block->falls_through && !next_follows)
            decode_jump(d, block->end);
    }
    resolve_targets(d->kernel, routine->entry, positions);
    vgpu_list_unset_registers(d, is_live_at_entry);
}

static void lay_out_parameters(vgpu_decoder *d, vgpu_routine *main) {
    const uint32_t count = main->function->parameter_count;
    uint32_t *sizes = vgpu_arena_take(d->arena, count, sizeof *sizes), used = 0;
    uint32_t *offsets = vgpu_arena_take(d->arena, count, sizeof *offsets);
    for (uint32_t i = 0; i < count; i++) {
        used = place_variable(main, i, used);
        sizes[i] = main->variables[i].size;
        offsets[i] = main->variables[i].offset;
    }
    d->kernel->facts.parameter_sizes = sizes;
    d->kernel->facts.parameter_offsets = offsets;
    d->kernel->parameter_bytes = vgpu_round_up(used, WIDEST_LOAD);
}

// A kernel may inline code from anywhere, so it is the outermost line that tells whose it is.
static bool is_library_kernel(const ptx_module *ptx, const ptx_function *function) {
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const ptx_location *location = function->instructions[i].location;
        while (location && location->inlined_at)
            location = location->inlined_at;
        if (location && location->line)
            return vgpu_in_library(ptx, location);
    }
    return false;
}

static void gather_facts(vgpu_kernel *kernel, const ptx_function *function) {
    ptx_module *ptx = kernel->module->ptx;
    kernel->facts.name = vgpu_demangle(ptx, function->name);
    kernel->facts.parameter_count = function->parameter_count;
    kernel->facts.in_library = is_library_kernel(ptx, function);
    kernel->facts.target = function->target;
    kernel->facts.max_threads = function->max_threads;
    memcpy(kernel->facts.block, function->block, sizeof function->block);
    memcpy(kernel->facts.cluster, function->cluster, sizeof function->cluster);
    kernel->facts.max_cluster_blocks = function->max_cluster_blocks;
    kernel->facts.needs_cluster = function->needs_cluster;
    kernel->facts.grid_counts_clusters = function->grid_counts_clusters;
    kernel->facts.local_bytes = kernel->main->local_bytes;
    for (uint32_t i = 0; i < ptx->variable_count; i++)
        if (ptx->variables[i]->space == PTX_CONSTANT)
            kernel->facts.constant_bytes += ptx->variables[i]->size;
}

static vgpu_kernel *decode(vgpu_module *module, const ptx_function *function, bool is_distributed) {
    ptx_module *ptx = module->ptx;
    vgpu_kernel *kernel = vgpu_arena_take(&ptx->arena, 1, sizeof *kernel);
    vgpu_decoder d = {
        .kernel = kernel, .ptx = ptx, .variant = module->gpu->variant, .arena = &ptx->arena};
    d.is_distributed = is_distributed;
    d.shared_indices = vgpu_arena_take(&d.scratch, ptx->variable_count + 1, sizeof(uint32_t));
    kernel->module = module;
    kernel->warp_bytes = sizeof(vgpu_warp);
    kernel->routines = vgpu_arena_take(d.arena, ptx->function_count, sizeof *kernel->routines);
    vgpu_routine *main = vgpu_reach(&d, function);
    kernel->main = main;
    lay_out_parameters(&d, main);
    for (uint32_t i = 0; i < d.reached_count; i++)
        decode_routine(&d, &kernel->routines[d.reached[i]->index]);
    vgpu_find_leading_accesses(&d);
    vgpu_choose_steps(&d);
    vgpu_map_clear(&d.presets_by_slot);
    vgpu_map_clear(&d.presets_by_value);
    vgpu_arena_free(&d.scratch);
    gather_facts(kernel, function);
    return kernel;
}

// Only decoding shows whether a kernel has distributed shared memory, which changes all addresses.
vgpu_kernel *vgpu_decode_kernel(vgpu_module *module, const ptx_function *function) {
    vgpu_kernel *kernel = decode(module, function, false);
    if (!(kernel->features & FEATURE_DISTRIBUTED))
        return kernel;
    free(kernel->code);
    free(kernel->places);
    free(kernel->sources);
    return decode(module, function, true);
}
