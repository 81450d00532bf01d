// Finds the instructions that the dispatch loop has built in.
#include "exec/access.h"
#include "exec/decode/decoder.h"
#include "exec/variants.h"

static const vgpu_preset *constant_in(const vgpu_decoder *d, uint32_t slot) {
    const vgpu_preset *preset = vgpu_preset_in(d, slot);
    return preset && preset->kind == PRESET_CONSTANT ? preset : NULL;
}

static bool is_sync_threads(const vgpu_decoder *d, const vgpu_instruction *at) {
    if (at->control != CONTROL_BARRIER || at->immediate != BARRIER_SYNC)
        return false;
    const vgpu_preset *threads = constant_in(d, at->operands[BARRIER_THREADS]);
    return threads && !threads->value && constant_in(d, at->operands[BARRIER_ID]);
}

static vgpu_step step_of_access(const vgpu_decoder *d, const vgpu_instruction *at) {
    const vgpu_site *site = at->site;
    if (d->kernel->features & ASYNC_FEATURES || at->run != d->variant->access_handler(site) ||
        site->strength != STRENGTH_WEAK || site->is_hoisted || site->is_echo)
        return STEP_GENERAL;
    const bool loads = site->kind == ACCESS_LOAD;
    if (!is_plain_word(site))
        return site->short_address ? STEP_MOVE_SHARED : STEP_MOVE_GLOBAL;
    if (site->short_address)
        return loads ? STEP_LOAD_SHARED : STEP_STORE_SHARED;
    if (site->indexing.base)
        return loads ? STEP_LOAD_INDEXED : STEP_STORE_INDEXED;
    return loads ? STEP_LOAD_GENERIC : STEP_STORE_GENERIC;
}

vgpu_step vgpu_step_of(const vgpu_decoder *d, uint32_t number) {
    const vgpu_kernel *kernel = d->kernel;
    const vgpu_instruction *at = &kernel->code[number];
    if (at->control == CONTROL_BRANCH)
        return STEP_BRANCH;
    if (at->guard != ALWAYS || at->guard_flip)
        return at->control ? STEP_CONTROL : STEP_GENERAL;
    if (at->control == CONTROL_EXIT && kernel->sources[number].routine == kernel->main)
        return STEP_EXIT;
    if (at->control == CONTROL_COLLECTIVE)
        return STEP_COLLECTIVE;
    if (at->control)
        return is_sync_threads(d, at) ? STEP_SYNC_THREADS : STEP_CONTROL;
    if (at->accesses_memory)
        return step_of_access(d, at);
    const vgpu_built_in *known = d->variant->built_in;
    while (known->run && known->run != at->run)
        known++;
    return known->step;
}

void vgpu_choose_steps(vgpu_decoder *d) {
    for (uint32_t i = 0; i < d->kernel->length; i++)
        d->kernel->code[i].step = vgpu_step_of(d, i);
}
