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

static void clear_tree(vgpu_proofs *proofs, uint32_t pattern_expiries) {
    if (!proofs->nodes) {
        proofs->nodes = vgpu_needed(vgpu_zeroed_bytes(TREE_BYTES));
        proofs->branches = (uint32_t *)(proofs->nodes + MOST_NODES);
    }
    proofs->nodes[ROOT].next = BLANK - ROOT;
    proofs->count = FIRST_NODE;
    proofs->pattern_expiries = pattern_expiries;
}

void vgpu_start_trail(const vgpu_block *block) {
    vgpu_proof_trail *trail = &block->launch->gpu->checks->races.trail;
    vgpu_proofs *proofs = trail->proofs = &block->launch->checks->proofs;
    trail->position = NULL;
    // Order that does not come from the block's barriers is no part of a proof.
    if (!block->shared_count ||
        block->launch->kernel->features & (FEATURE_MBARRIERS | FEATURE_CLUSTERS))
        return;
    if (!proofs->nodes || proofs->count == MOST_NODES ||
        proofs->pattern_expiries != trail->pattern_expiries)
        clear_tree(proofs, trail->pattern_expiries);
    trail->position = trail->recorded = &proofs->nodes[ROOT];
}

static void record_node(vgpu_checks *checks, const vgpu_proof_node *node) {
    const vgpu_block *block = checks->races.deferred.block;
    const vgpu_warp *warp = block->warps[node->access.site_warp % MOST_WARPS];
    const vgpu_site_checks *site = &warp->checks->sites[node->access.site_warp / MOST_WARPS];
    const vgpu_region *array = &block->shared[shared_array_at(node->access.address)];
    const uint32_t who = site->who | warp->index * LANES;
    if (site->class == CLASS_LOADS) {
        if (checks->races.deferred.count == MOST_DEFERRED_READS)
            record_deferred_reads(checks);
        defer_read(
            checks, array->shadow,
            (vgpu_deferred_read){node->access.pattern, node->access.address, who, node->time});
        return;
    }
    const vgpu_view view = view_of(warp, true, false, who, node->time);
    note_write(checks, &view, array->shadow);
    record_stores(&view, array->shadow, node->access.address - (uint32_t)array->address,
                  node->access.pattern);
}

// Each node's `next` is the child that the block took.
static void catch_up(vgpu_checks *checks) {
    vgpu_proof_trail *trail = &checks->races.trail;
    while (trail->recorded != trail->position) {
        trail->recorded += trail->recorded->next;
        record_node(checks, trail->recorded);
    }
}

static uint32_t *branch_slot(const vgpu_proofs *proofs, uint32_t parent,
                             const vgpu_shared_access *access) {
    uint64_t hash = (uintptr_t)access->pattern;
    const uint32_t parts[] = {parent, access->address, access->site_warp, access->warp_synced};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = (hash ^ hash >> 32 ^ parts[i]) * 0x9E3779B97F4A7C15;
    return &proofs->branches[hash >> (64 - BRANCH_BITS)];
}

// The child that it replaces as the one expected can still be found in the table.
static void move_to_child(vgpu_proof_trail *trail, vgpu_proof_node *child, uint32_t now) {
    const vgpu_proof_node *nodes = trail->proofs->nodes;
    const vgpu_proof_node *sibling = trail->position + trail->position->next;
    if (sibling != &nodes[BLANK])
        *branch_slot(trail->proofs, sibling->parent, &sibling->access) = sibling - nodes;
    trail->position->next = (int32_t)(child - trail->position);
    trail->position = child;
    child->time = now;
}

bool vgpu_find_proof(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    vgpu_proof_trail *trail = &checks->races.trail;
    const vgpu_proofs *proofs = trail->proofs;
    const vgpu_shared_access wanted = shared_access_of(access);
    const uint32_t parent = trail->position - proofs->nodes;
    // The table is never cleared, so it may name any node.
    const uint32_t number = *branch_slot(proofs, parent, &wanted);
    vgpu_proof_node *found = &proofs->nodes[number];
    if (number < proofs->count && found->parent == parent &&
        is_same_access(found->access, wanted)) {
        move_to_child(trail, found, checks->history.now);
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
    vgpu_proof_node *node = &proofs->nodes[proofs->count];
    *node = (vgpu_proof_node){shared_access_of(access), .parent = trail->position - proofs->nodes,
                              .next = BLANK - (int32_t)proofs->count++};
    move_to_child(trail, node, checks->history.now);
    trail->recorded = node;
}

void vgpu_leave_trail(vgpu_checks *checks) {
    if (checks->races.trail.position)
        catch_up(checks);
    checks->races.trail.position = NULL;
}
