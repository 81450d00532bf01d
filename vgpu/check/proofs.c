#include <stdlib.h>

#include "check/proof_trail.h"
#include "check/race_filter.h"
#include "check/unwritten.h"

// A kernel gains nothing if it makes more accesses than this before it repeats itself, or has more
// ways to go on from one place.
enum { MOST_NODES = 1 << 16, MOST_SIBLINGS = 64 };

// The first is no node, and the numbers of the next few stand for what has been written.
enum { BLANK, NONE_WRITTEN, ALL_WRITTEN, UNKNOWN_WRITTEN, FIRST_NODE };

void vgpu_free_proofs(vgpu_proofs *proofs) {
    vgpu_free_bytes(proofs->nodes, MOST_NODES * sizeof *proofs->nodes);
    free(proofs->roots);
}

void vgpu_forget_proofs(vgpu_proofs *proofs) {
    proofs->count = 0;
}

// A forecast access is also taken to be inside its array, so the arrays must be as they were.
static bool clear_if_stale(vgpu_proof_trail *trail, const vgpu_launch *launch) {
    vgpu_proofs *proofs = trail->proofs;
    if (proofs->count && proofs->count < MOST_NODES &&
        proofs->pattern_expiries == trail->pattern_expiries &&
        proofs->dynamic_shared_bytes == launch->request.dynamic_shared_bytes)
        return false;
    if (!proofs->nodes)
        proofs->nodes = vgpu_needed(vgpu_zeroed_table(MOST_NODES * sizeof *proofs->nodes));
    free(proofs->roots);
    proofs->roots = vgpu_needed(calloc(launch->kernel->length + 1, sizeof *proofs->roots));
    proofs->count = FIRST_NODE;
    proofs->pattern_expiries = trail->pattern_expiries;
    proofs->dynamic_shared_bytes = launch->request.dynamic_shared_bytes;
    return true;
}

// On the trail, marks are only ever set, so the same count means the same marks.
static void note_what_is_written(vgpu_proof_trail *trail, const vgpu_block *block, bool is_new) {
    uint64_t unwritten = 0;
    for (uint32_t i = 0; i < block->shared_count; i++)
        unwritten += block->shared[i].shadow->unwritten_bytes;
    if (!unwritten)
        trail->written = ALL_WRITTEN;
    else if (is_new)
        trail->written = NONE_WRITTEN;
    else if (!trail->position)
        trail->written = UNKNOWN_WRITTEN;
    else if (unwritten != trail->unwritten_bytes && trail->written != UNKNOWN_WRITTEN)
        trail->written = trail->position - trail->proofs->nodes;
    trail->unwritten_bytes = unwritten;
}

// Each block that is resident has arrays of its own, and so roots of its own. NULL for too many.
static vgpu_proof_node *find_root(vgpu_proofs *proofs, uint32_t *list, const vgpu_block *block,
                                  uint32_t written) {
    uint8_t *arrays = block->shared->bytes;
    uint32_t siblings = 0;
    for (uint32_t number = *list; number; number = proofs->nodes[number].sibling, siblings++) {
        vgpu_proof_node *root = &proofs->nodes[number];
        if (root->forecast.origin == arrays && root->written == written)
            return root;
    }
    if (siblings == MOST_SIBLINGS)
        return NULL;
    proofs->nodes[proofs->count] = (vgpu_proof_node){
        {.origin = arrays}, .next = &proofs->nodes[BLANK], .sibling = *list, .written = written};
    *list = proofs->count++;
    return &proofs->nodes[*list];
}

void vgpu_start_trail(const vgpu_block *block, const vgpu_instruction *barrier) {
    const vgpu_launch *launch = block->launch;
    const vgpu_kernel *kernel = launch->kernel;
    vgpu_proof_trail *trail = &launch->gpu->checks->races.trail;
    // Order that does not come from the block's barriers is no part of a proof.
    if (!block->shared_count || kernel->features & (FEATURE_MBARRIERS | FEATURE_CLUSTERS)) {
        trail->position = NULL;
        return;
    }
    vgpu_proofs *proofs = trail->proofs = &launch->checks->proofs;
    if (clear_if_stale(trail, launch))
        trail->position = NULL;
    note_what_is_written(trail, block, !barrier);
    uint32_t *list = &proofs->roots[barrier ? barrier - kernel->code : kernel->length];
    trail->position = trail->recorded = find_root(proofs, list, block, trail->written);
}

static void record_node(vgpu_checks *checks, const vgpu_proof_node *node) {
    const vgpu_forecast *access = &node->forecast;
    const vgpu_block *block = checks->races.deferred.block;
    const vgpu_warp *warp = block->warps[access->warp];
    const vgpu_site_checks *site = &warp->checks->sites[access->instruction->operands[SITE_NUMBER]];
    const vgpu_region *array = &block->shared[access->array];
    const uint32_t who = site->who | warp->index * LANES, origin = access->origin - array->bytes;
    if (site->class == CLASS_LOADS) {
        if (checks->races.deferred.count == MOST_DEFERRED_READS)
            record_deferred_reads(checks);
        defer_read(checks, array->shadow,
                   (vgpu_deferred_read){access->pattern, array->address + origin, who, node->time});
        return;
    }
    const vgpu_view view = view_of(warp, true, false, who, node->time);
    note_write(checks, &view, array->shadow);
    record_stores(&view, array->shadow, origin, access->pattern);
}

// Each node's `next` is the child that the block took.
static void catch_up(vgpu_checks *checks) {
    vgpu_proof_trail *trail = &checks->races.trail;
    while (trail->recorded != trail->position) {
        trail->recorded = trail->recorded->next;
        record_node(checks, trail->recorded);
    }
}

// Puts it first among the position's children, and moves on to it.
static void move_to_child(vgpu_checks *checks, vgpu_proof_node *child) {
    vgpu_proof_trail *trail = &checks->races.trail;
    child->sibling = trail->position->next - trail->proofs->nodes;
    trail->position->next = child;
    move_along_trail(checks, child);
}

bool vgpu_find_proof(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    vgpu_proof_trail *trail = &checks->races.trail;
    vgpu_proof_node *nodes = trail->proofs->nodes;
    uint32_t siblings = 0;
    for (vgpu_proof_node *node = trail->position->next; node->sibling; siblings++) {
        vgpu_proof_node *before = node;
        node = &nodes[node->sibling];
        if (is_by(node, access->warp, access->instruction) && is_at_place(node, access)) {
            before->sibling = node->sibling;
            move_to_child(checks, node);
            return true;
        }
    }
    catch_up(checks);
    if (siblings == MOST_SIBLINGS)
        trail->position = NULL;
    return false;
}

void vgpu_extend_proof(const vgpu_access *access) {
    const vgpu_warp *warp = access->warp;
    const vgpu_site *site = access->site;
    vgpu_checks *checks = checks_of(warp);
    vgpu_proof_trail *trail = &checks->races.trail;
    vgpu_proofs *proofs = trail->proofs;
    if (proofs->count == MOST_NODES) {
        trail->position = NULL;
        return;
    }
    const uint32_t mask = pattern_lanes(access->pattern);
    const bool needs_marks = trail->written == UNKNOWN_WRITTEN || touches_unwritten(access);
    const vgpu_forecast forecast = {
        .instruction = access->instruction,
        .pattern = access->pattern,
        .origin = access->region->bytes + access->origin,
        .mask = needs_marks ? 0 : mask,
        .first = words_of(warp, access->instruction, ADDRESS)[first_lane(mask)],
        .array = shared_array_at(access->region->address),
        .warp = warp->index,
        .is_implied =
            site->has_leader && warp->site_caches[site->leader].found_pattern == access->pattern};
    vgpu_proof_node *node = &proofs->nodes[proofs->count++];
    *node = (vgpu_proof_node){forecast, &site_checks_of(access)->traffic[TRAFFIC_SHARED],
                              &proofs->nodes[BLANK], .warp_synced = ticks_to_warp_barrier(warp)};
    move_to_child(checks, node);
    trail->recorded = node;
}

void vgpu_leave_trail(vgpu_checks *checks) {
    if (checks->races.trail.position)
        catch_up(checks);
    checks->races.trail.position = NULL;
}
