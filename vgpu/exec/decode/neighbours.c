// What a decoded access can learn from the ones around it.
#include "exec/access.h"
#include "exec/decode/decoder.h"
#include "exec/variants.h"

// How far from an atomic a plain access can still belong to it.
enum { NEARBY = 32 };

static void mark_looks_before_atomics(vgpu_kernel *kernel) {
    const vgpu_site *atomic = NULL;
    for (uint32_t i = kernel->length, distance = 0; i--; distance++) {
        const vgpu_instruction *instruction = &kernel->code[i];
        vgpu_site *site = instruction->accesses_memory ? instruction->site : NULL;
        if (site && site->strength >= STRENGTH_COMBINE) {
            atomic = site;
            distance = 0;
        } else if (instruction->control == CONTROL_BARRIER || (site && site->kind != ACCESS_LOAD)) {
            atomic = NULL;
        } else if (site && atomic && distance <= NEARBY) {
            site->precedes_atomic = site->short_address == atomic->short_address;
        }
    }
}

// Such as `if (atomicAdd(&count, 1) >= CAPACITY) count = CAPACITY;`.
static void mark_stores_after_atomic(vgpu_kernel *kernel, uint32_t first) {
    const vgpu_instruction *atomic = &kernel->code[first];
    for (uint32_t i = first + 1; i < kernel->length && i <= first + NEARBY; i++) {
        const vgpu_instruction *at = &kernel->code[i];
        if (at->control == CONTROL_BARRIER)
            return;
        if (at->accesses_memory && at->site->kind == ACCESS_STORE &&
            at->operands[ADDRESS] == atomic->operands[ADDRESS] &&
            at->immediate == atomic->immediate && vgpu_is_preset(kernel, at->operands[0]))
            at->site->follows_atomic = true;
    }
}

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
           at->site->kind == ACCESS_LOAD && at->site->strength == STRENGTH_PLAIN &&
           at->site->size == 4 && at->site->elements == 1;
}

static bool may_set(const vgpu_instruction *at, uint32_t slot) {
    for (int i = 0; i < (at->accesses_memory ? at->site->elements : 1); i++)
        if (at->operands[i] == slot)
            return true;
    return false;
}

// Unrolled loops load from one register at many offsets.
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

void vgpu_relate_accesses(vgpu_decoder *d) {
    vgpu_kernel *kernel = d->kernel;
    const bool *is_target = find_targets(d);
    mark_looks_before_atomics(kernel);
    for (uint32_t i = 0; i < kernel->length; i++) {
        const vgpu_instruction *at = &kernel->code[i];
        if (is_plain_word_load(at) && !at->site->has_leader)
            find_followers(kernel, i, is_target);
        if (at->accesses_memory && at->site->strength == STRENGTH_ACCUMULATE &&
            !at->site->result_unused)
            mark_stores_after_atomic(kernel, i);
    }
}
