// The part of proofs.h that runs on every access to shared memory.
#ifndef VGPU_CHECK_PROOF_TRAIL_H
#define VGPU_CHECK_PROOF_TRAIL_H

#include "check/state.h"

HOT vgpu_proof_trail *trail_of(const vgpu_access *access) {
    return &checks_of(access->warp)->races.trail;
}

HOT uint32_t ticks_to_warp_barrier(const vgpu_warp *warp) {
    const vgpu_order *order = order_of(warp);
    return order->warp_synced > order->block_synced ? order->warp_synced - order->block_synced : 0;
}

HOT bool is_by(const vgpu_proof_node *node, const vgpu_warp *warp, const vgpu_instruction *at) {
    return !RARELY(node->forecast.instruction != at) &&
           !RARELY(node->forecast.warp != warp->index) &&
           !RARELY(node->warp_synced != ticks_to_warp_barrier(warp));
}

HOT bool is_at_place(const vgpu_proof_node *node, const vgpu_access *access) {
    return node->forecast.pattern == access->pattern &&
           node->forecast.origin == access->region->bytes + access->origin;
}

HOT void move_along_trail(vgpu_checks *checks, vgpu_proof_node *next) {
    next->time = checks->history.now;
    checks->races.trail.position = next;
}

// Whether the access is the one that came next last time. If so, it needs no check for races.
HOT bool follow_trail(const vgpu_access *access) {
    vgpu_proof_node *next = trail_of(access)->position->next;
    if (!is_by(next, access->warp, access->instruction) || !is_at_place(next, access))
        return false;
    move_along_trail(checks_of(access->warp), next);
    return true;
}

#endif
