// The part of proofs.h that runs on every access to shared memory.
#ifndef VGPU_CHECK_PROOF_TRAIL_H
#define VGPU_CHECK_PROOF_TRAIL_H

#include "check/state.h"
#include "exec/addresses.h"

HOT vgpu_proof_trail *trail_of(const vgpu_access *access) {
    return &checks_of(access->warp)->races.trail;
}

HOT uint32_t ticks_to_warp_barrier(const vgpu_warp *warp) {
    const vgpu_order *order = order_of(warp);
    return order->warp_synced > order->block_synced ? order->warp_synced - order->block_synced : 0;
}

// The node that came next last time, if it is for this instruction of this warp; else NULL.
HOT vgpu_proof_node *expected_of(const vgpu_warp *warp, const vgpu_instruction *at) {
    const vgpu_proof_node *position = checks_of(warp)->races.trail.position;
    if (RARELY(!position))
        return NULL;
    vgpu_proof_node *next = position->next;
    if (RARELY(next->access.forecast.instruction != at) || RARELY(next->access.warp != warp->index) ||
        RARELY(next->access.warp_synced != ticks_to_warp_barrier(warp)))
        return NULL;
    return next;
}

HOT bool is_at_place(const vgpu_forecast *forecast, const vgpu_access *access) {
    return forecast->pattern == access->pattern && forecast->origin == access->origin &&
           forecast->array == shared_array_at(access->region->address);
}

HOT void move_along_trail(vgpu_checks *checks, vgpu_proof_node *next) {
    next->time = checks->history.now;
    checks->races.trail.position = next;
}

// Whether the access is the one that came next last time. If so, it needs no check for races.
HOT bool follow_trail(const vgpu_access *access) {
    vgpu_proof_node *next = expected_of(access->warp, access->instruction);
    if (!next || !is_at_place(&next->access.forecast, access))
        return false;
    move_along_trail(checks_of(access->warp), next);
    return true;
}

#endif
