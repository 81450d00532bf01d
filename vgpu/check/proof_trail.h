// The part of proofs.h that runs on every access to shared memory.
#ifndef VGPU_CHECK_PROOF_TRAIL_H
#define VGPU_CHECK_PROOF_TRAIL_H

#include "check/state.h"

HOT vgpu_proof_trail *trail_of(const vgpu_access *access) {
    return &checks_of(access->warp)->races.trail;
}

HOT vgpu_shared_access shared_access_of(const vgpu_access *access) {
    const vgpu_order *order = order_of(access->warp);
    return (vgpu_shared_access){
        access->pattern, access->region->address + access->origin,
        access->instruction->operands[SITE_NUMBER] * MOST_WARPS + access->warp->index,
        order->warp_synced > order->block_synced ? order->warp_synced - order->block_synced : 0};
}

HOT bool is_same_access(vgpu_shared_access a, vgpu_shared_access b) {
    return a.pattern == b.pattern && a.address == b.address && a.site_warp == b.site_warp &&
           a.warp_synced == b.warp_synced;
}

// Whether the access is the one that came next last time. If so, it needs no check for races.
HOT bool follow_trail(const vgpu_access *access) {
    vgpu_proof_trail *trail = trail_of(access);
    if (!trail->position)
        return false;
    vgpu_proof_node *next = trail->position + trail->position->next;
    if (RARELY(!is_same_access(next->access, shared_access_of(access))))
        return false;
    next->time = checks_of(access->warp)->history.now;
    trail->position = next;
    return true;
}

#endif
