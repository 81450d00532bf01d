// Unrolled loops load from one register at many offsets, and a[i] = b[i] has one index for two
// arrays. The first such access leads the others, which then need not find their pattern again.
#include "exec/access.h"
#include "exec/decode/decoder.h"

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

static bool can_share_pattern(const vgpu_instruction *at) {
    return at->accesses_memory && at->guard == ALWAYS && at->run != vgpu_access_local &&
           is_plain_word(at->site);
}

static bool has_same_distances(const vgpu_instruction *a, const vgpu_instruction *b) {
    return a->operands[ADDRESS] == b->operands[ADDRESS] &&
           a->site->short_address == b->site->short_address &&
           a->site->indexing.shift == b->site->indexing.shift &&
           a->site->indexing.is_signed == b->site->indexing.is_signed;
}

static bool may_set(const vgpu_instruction *at, uint32_t slot) {
    for (int i = 0; i < (at->accesses_memory ? at->site->elements : 1); i++)
        if (at->operands[i] == slot)
            return true;
    return false;
}

static void find_followers(vgpu_kernel *kernel, uint32_t first, const bool *is_target) {
    const vgpu_instruction *leader = &kernel->code[first], *first_neighbour = leader;
    const uint32_t base = leader->operands[ADDRESS];
    bool has_stored = leader->site->kind != ACCESS_LOAD;
    for (uint32_t i = first + 1; !may_set(&kernel->code[i - 1], base); i++) {
        vgpu_instruction *at = &kernel->code[i];
        if (at->control || is_target[i])
            return;
        has_stored |= at->accesses_memory && at->site->kind != ACCESS_LOAD;
        if (!can_share_pattern(at) || !has_same_distances(leader, at))
            continue;
        at->site->leader = leader->operands[SITE_NUMBER];
        at->site->has_leader = true;
        if (!has_stored && at->immediate - first_neighbour->immediate < QUAD_BYTES)
            first_neighbour->site->has_neighbours = at->site->is_neighbour = true;
        else
            first_neighbour = at;
    }
}

// As in x[columns[i]]. `setter` is the latest instruction that set the access's address operand.
static void note_index_source(const vgpu_instruction *at, const vgpu_instruction *setter,
                              vgpu_site *const *sites) {
    if (!setter || !at->site->indexing.base || !can_share_pattern(setter))
        return;
    const uint32_t source =
        setter->site->has_leader ? setter->site->leader : setter->operands[SITE_NUMBER];
    at->site->index_source = source;
    at->site->has_index_source = sites[source]->gives_indices = true;
}

static void find_index_sources(vgpu_decoder *d) {
    const vgpu_kernel *kernel = d->kernel;
    vgpu_site **sites = vgpu_arena_take(&d->scratch, kernel->site_count, sizeof(vgpu_site *));
    const vgpu_instruction **setters = // by the slot's first word
        vgpu_arena_take(&d->scratch, kernel->warp_bytes / 4, sizeof(vgpu_instruction *));
    for (const vgpu_instruction *at = kernel->code; at < kernel->code + kernel->length; at++) {
        if (at->accesses_memory) {
            sites[at->operands[SITE_NUMBER]] = at->site;
            note_index_source(at, setters[at->operands[ADDRESS] / 4], sites);
        }
        if (at->only_computes || (at->accesses_memory && at->site->kind == ACCESS_LOAD))
            setters[at->operands[0] / 4] = at;
    }
}

void vgpu_find_leading_accesses(vgpu_decoder *d) {
    vgpu_kernel *kernel = d->kernel;
    const bool *is_target = find_targets(d);
    for (uint32_t i = 0; i < kernel->length; i++) {
        const vgpu_instruction *at = &kernel->code[i];
        // Special registers are the only presets that differ between lanes.
        const vgpu_preset *address =
            at->accesses_memory ? vgpu_preset_in(d, at->operands[ADDRESS]) : NULL;
        if (address)
            at->site->is_uniform = address->kind != PRESET_SPECIAL;
        if (can_share_pattern(at) && !at->site->has_leader)
            find_followers(kernel, i, is_target);
    }
    find_index_sources(d);
}
