// Unrolled loops load from one register at many offsets. The first such load leads the others,
// which then need not find their pattern again.
#include "exec/access.h"
#include "exec/decode/decoder.h"
#include "exec/variants.h"

static bool *find_targets(vgpu_decoder *d) {
    const vgpu_kernel *kernel = d->kernel;
    bool *is_target = vgpu_arena_take(&d->scratch, kernel->length, sizeof *is_target);
    for (const vgpu_instruction *at = kernel->code; at < kernel->code + kernel->length; at++) {
        if (at->control == CONTROL_BRANCH)
            is_target[at->target] = true;
        for (uint32_t i = 0; at->control == CONTROL_SWITCH && i < at->immediate; i++)
            is_target[at->targets[i]] = true;
    }
    return is_target;
}

static bool is_plain_word_load(const vgpu_instruction *at) {
    return at->accesses_memory && at->guard == ALWAYS && at->run != vgpu_access_local &&
           at->site->kind == ACCESS_LOAD && is_plain_word(at->site);
}

static bool may_set(const vgpu_instruction *at, uint32_t slot) {
    for (int i = 0; i < (at->accesses_memory ? at->site->elements : 1); i++)
        if (at->operands[i] == slot)
            return true;
    return false;
}

static void find_followers(vgpu_kernel *kernel, uint32_t first, const bool *is_target) {
    const vgpu_instruction *leader = &kernel->code[first];
    const uint32_t base = leader->operands[ADDRESS];
    for (uint32_t i = first + 1; !may_set(&kernel->code[i - 1], base); i++) {
        vgpu_instruction *at = &kernel->code[i];
        if (at->control || is_target[i])
            return;
        if (is_plain_word_load(at) && at->operands[ADDRESS] == base &&
            (at->immediate - leader->immediate) % 4 == 0) {
            at->site->leader = leader->operands[SITE_NUMBER];
            at->site->has_leader = true;
            at->run = kernel->module->gpu->variant->access_handler(at->site);
        }
    }
}

// Special registers are the only presets that differ between lanes.
static bool is_uniform(const vgpu_kernel *kernel, uint32_t slot) {
    for (uint32_t i = 0; i < kernel->preset_count; i++)
        if (kernel->presets[i].slot.offset == slot)
            return kernel->presets[i].kind != PRESET_SPECIAL;
    return false;
}

void vgpu_find_leading_loads(vgpu_decoder *d) {
    vgpu_kernel *kernel = d->kernel;
    const bool *is_target = find_targets(d);
    for (uint32_t i = 0; i < kernel->length; i++) {
        const vgpu_instruction *at = &kernel->code[i];
        if (at->accesses_memory)
            at->site->is_uniform = is_uniform(kernel, at->operands[ADDRESS]);
        if (is_plain_word_load(at) && !at->site->has_leader)
            find_followers(kernel, i, is_target);
    }
}
