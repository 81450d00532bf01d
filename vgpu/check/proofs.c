#include "check/proof_trail.h"
#include "check/race_filter.h"

// A kernel that makes more accesses than this before it repeats itself gains nothing.
enum { MOST_NODES = 1 << 16, BRANCH_BITS = 12 };
enum { BLANK, ROOT, FIRST_NODE };

enum {
    NODE_BYTES = MOST_NODES * sizeof(vgpu_proof_node),
    TREE_BYTES = NODE_BYTES + (sizeof(uint32_t) << BRANCH_BITS),
};

void vgpu_free_proofs(vgpu_proofs *proofs) {
    vgpu_free_bytes(proofs->nodes, TREE_BYTES);
}

static void clear_tree(vgpu_proofs *proofs) {
    if (!proofs->nodes) {
        proofs->nodes = vgpu_needed(vgpu_zeroed_bytes(TREE_BYTES));
        proofs->branches = (uint32_t *)(proofs->nodes + MOST_NODES);
    }
    proofs->nodes[ROOT].next = &proofs->nodes[BLANK];
    proofs->count = FIRST_NODE;
}

void vgpu_start_trail(const vgpu_block *block) {
    vgpu_proof_trail *trail = &block->launch->gpu->checks->races.trail;
    vgpu_proofs *proofs = trail->proofs = &block->launch->checks->proofs;
    trail->position = NULL;
    // Order that does not come from the block's barriers is no part of a proof.
    if (!block->shared_count ||
        block->launch->kernel->features & (FEATURE_MBARRIERS | FEATURE_CLUSTERS))
        return;
    // A forecast access is also taken to be inside its array.
    const uint32_t dynamic_shared_bytes = block->launch->request.dynamic_shared_bytes;
    if (!proofs->nodes || proofs->count == MOST_NODES ||
        proofs->pattern_expiries != trail->pattern_expiries ||
        proofs->dynamic_shared_bytes != dynamic_shared_bytes) {
        clear_tree(proofs);
        proofs->pattern_expiries = trail->pattern_expiries;
        proofs->dynamic_shared_bytes = dynamic_shared_bytes;
    }
    trail->position = trail->recorded = &proofs->nodes[ROOT];
}

static void record_node(vgpu_checks *checks, const vgpu_proof_node *node) {
    const vgpu_forecast *access = &node->access.forecast;
    const vgpu_block *block = checks->races.deferred.block;
    const vgpu_warp *warp = block->warps[node->access.warp];
    const vgpu_site_checks *site = &warp->checks->sites[access->instruction->operands[SITE_NUMBER]];
    const vgpu_region *array = &block->shared[access->array];
    const uint32_t who = site->who | warp->index * LANES;
    if (site->class == CLASS_LOADS) {
        if (checks->races.deferred.count == MOST_DEFERRED_READS)
            record_deferred_reads(checks);
        defer_read(
            checks, array->shadow,
            (vgpu_deferred_read){access->pattern, array->address + access->origin, who, node->time});
        return;
    }
    const vgpu_view view = view_of(warp, true, false, who, node->time);
    note_write(checks, &view, array->shadow);
    record_stores(&view, array->shadow, access->origin, access->pattern);
}

// Each node's `next` is the child that the block took.
static void catch_up(vgpu_checks *checks) {
    vgpu_proof_trail *trail = &checks->races.trail;
    while (trail->recorded != trail->position) {
        trail->recorded = trail->recorded->next;
        record_node(checks, trail->recorded);
    }
}

static vgpu_shared_access describe(const vgpu_access *access) {
    const vgpu_warp *warp = access->warp;
    const vgpu_site *site = access->site;
    const uint32_t mask = pattern_lanes(access->pattern);
    const vgpu_forecast forecast = {
        .instruction = access->instruction,
        .pattern = access->pattern,
        .mask = mask,
        .first = words_of(warp, access->instruction, ADDRESS)[first_lane(mask)],
        .origin = access->origin,
        .array = shared_array_at(access->region->address),
        .is_implied =
            site->has_leader && warp->site_caches[site->leader].found_pattern == access->pattern};
    return (vgpu_shared_access){forecast, warp->index, ticks_to_warp_barrier(warp)};
}

static uint32_t *branch_slot(const vgpu_proofs *proofs, uint32_t parent,
                             const vgpu_shared_access *access) {
    const uint64_t parts[] = {access->forecast.instruction->operands[SITE_NUMBER],
                              (uintptr_t)access->forecast.pattern, access->forecast.origin,
                              (uint64_t)access->warp_synced * MOST_WARPS + access->warp};
    uint64_t hash = parent * 0x9E3779B97F4A7C15;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = (hash ^ hash >> 32 ^ parts[i]) * 0x9E3779B97F4A7C15;
    return &proofs->branches[hash >> (64 - BRANCH_BITS)];
}

// The child that it replaces as the one expected can still be found in the table.
static void move_to_child(vgpu_checks *checks, vgpu_proof_node *child) {
    vgpu_proof_trail *trail = &checks->races.trail;
    const vgpu_proof_node *nodes = trail->proofs->nodes, *sibling = trail->position->next;
    if (sibling != &nodes[BLANK])
        *branch_slot(trail->proofs, sibling->parent, &sibling->access) = sibling - nodes;
    trail->position->next = child;
    move_along_trail(checks, child);
}

bool vgpu_find_proof(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    const vgpu_proofs *proofs = checks->races.trail.proofs;
    const vgpu_shared_access wanted = describe(access);
    const uint32_t parent = checks->races.trail.position - proofs->nodes;
    // The table is never cleared, so it may name any node.
    const uint32_t number = *branch_slot(proofs, parent, &wanted);
    vgpu_proof_node *found = &proofs->nodes[number];
    if (number < proofs->count && found->parent == parent &&
        found->access.forecast.instruction == access->instruction &&
        found->access.warp == wanted.warp && found->access.warp_synced == wanted.warp_synced &&
        is_at_place(&found->access.forecast, access)) {
        move_to_child(checks, found);
        return true;
    }
    catch_up(checks);
    return false;
}

void vgpu_extend_proof(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    vgpu_proof_trail *trail = &checks->races.trail;
    vgpu_proofs *proofs = trail->proofs;
    if (proofs->count == MOST_NODES) {
        trail->position = NULL;
        return;
    }
    vgpu_proof_node *node = &proofs->nodes[proofs->count++];
    *node = (vgpu_proof_node){describe(access), &proofs->nodes[BLANK],
                              .parent = trail->position - proofs->nodes};
    move_to_child(checks, node);
    trail->recorded = node;
}

void vgpu_leave_trail(vgpu_checks *checks) {
    if (checks->races.trail.position)
        catch_up(checks);
    checks->races.trail.position = NULL;
}
