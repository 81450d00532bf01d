// A block's warps and shared arrays. One set serves block after block.
#include <stdlib.h>

#include "exec/addresses.h"
#include "exec/async/clusters.h"
#include "exec/events.h"
#include "exec/variants.h"

// A loop round a barrier may be polling with plain loads, so a block gives way after this many.
// With so many divisors, such a loop is at the same barrier each time, and is seen to be stuck.
enum { BARRIERS_PER_TURN = 5040 };

static void free_shared_array(const vgpu_block *block, vgpu_region *array) {
    if (array->bytes)
        vgpu_on_region_released(block->launch->gpu, array);
    free(array->bytes);
}

static void prepare_shared_array(vgpu_block *block, uint32_t index) {
    const vgpu_shared_array *declared = &block->launch->kernel->shared_arrays[index];
    uint32_t size =
        declared->dynamic ? block->launch->request.dynamic_shared_bytes : declared->size;
    vgpu_region *array = &block->shared[index];
    if (array->bytes && array->size == size)
        return;
    free_shared_array(block, array);
    uint64_t address = SHARED_WINDOW + shared_array_address(index);
    if (block->launch->kernel->features & FEATURE_DISTRIBUTED)
        address = in_block_of_rank(address, block->rank);
    *array = (vgpu_region){.address = address,
                           .size = size,
                           .bytes = vgpu_needed(aligned_alloc(64, (size / 64 + 1) * 64UL)),
                           .kind = REGION_SHARED,
                           .name = declared->name};
    vgpu_on_region_created(block->launch->gpu, array);
}

static vgpu_warp *new_warp(vgpu_block *block, uint32_t index) {
    uint32_t bytes = block->launch->kernel->warp_bytes;
    vgpu_warp *warp = memset(vgpu_needed(aligned_alloc(64, bytes)), 0, bytes);
    warp->block = block;
    warp->site_caches = block->launch->site_caches;
    warp->index = index;
    warp->always = ALL_LANES;
    vgpu_on_warp_created(warp);
    return warp;
}

vgpu_block *vgpu_new_block(vgpu_launch *launch) {
    vgpu_block *block = vgpu_needed(calloc(1, sizeof *block));
    block->launch = launch;
    vgpu_on_block_created(block);
    block->shared_count = launch->kernel->shared_array_count;
    block->shared = vgpu_needed(calloc(block->shared_count + 1, sizeof *block->shared));
    return block;
}

void vgpu_prepare_block(vgpu_block *block) {
    block->warp_count = (block->launch->block_threads + LANES - 1) / LANES;
    for (uint32_t i = 0; i < block->shared_count; i++)
        prepare_shared_array(block, i);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        if (!block->warps[i])
            block->warps[i] = new_warp(block, i);
        vgpu_reset_stacks(block->warps[i], block->launch->kernel->main);
        vgpu_fill_launch_presets(block->warps[i]);
    }
}

void vgpu_free_block(vgpu_block *block) {
    if (block->cluster && block->rank == 0)
        vgpu_free_cluster(block);
    vgpu_free_async_block(block);
    vgpu_on_block_freed(block);
    for (uint32_t i = 0; i < block->shared_count; i++)
        free_shared_array(block, &block->shared[i]);
    for (uint32_t i = 0; i < MOST_WARPS && block->warps[i]; i++) {
        vgpu_on_warp_freed(block->warps[i]);
        vgpu_unwind(block->warps[i], ALL_LANES);
        free(block->warps[i]->stacks);
        free(block->warps[i]);
    }
    if (block->watched)
        vgpu_on_watched_block_freed(block);
    free(block->shared);
    free(block);
}

// What a thread reads before it has set it must not depend on the blocks that ran here before.
static void forget_values(vgpu_warp *warp, const vgpu_kernel *kernel, uint8_t junk) {
    for (uint32_t i = 0; i < kernel->unset_slot_count; i++) {
        const vgpu_slot slot = kernel->unset_slots[i];
        const uint32_t words = slot.bits == 1 ? 1 : slot.bits == 64 ? 2 * LANES : LANES;
        memset(register_at(warp, slot.offset), junk, words * sizeof(uint32_t));
    }
    if (warp->stack_bytes)
        vgpu_clear_stacks(warp);
}

void vgpu_start_block(vgpu_block *block, uint64_t index) {
    const vgpu_launch *launch = block->launch;
    block->index = index;
    memset(block->arrivals, 0, sizeof block->arrivals);
    for (uint32_t i = 0; i < block->shared_count; i++)
        memset(block->shared[i].bytes, launch->gpu->shared_junk, block->shared[i].size);
    const vgpu_path start = {launch->kernel->code, ALL_LANES, 0, PATH_READY};
    const bool has_unset_slots = launch->kernel->unset_slot_count;
    FOR_EACH_WARP (warp, block->warps, block->warp_count) {
        warp->live = ALL_LANES;
        warp->paths[0] = start;
        warp->path_count = 1;
        warp->polls = warp->outside_polls = warp->laps = warp->carry = 0;
        warp->preempted = false;
        if (has_unset_slots || warp->stack_bytes)
            forget_values(warp, launch->kernel, launch->gpu->shared_junk);
    }
    vgpu_warp *last = block->warps[block->warp_count - 1];
    last->live = last->paths->lanes = existing_lanes(last);
    vgpu_fill_block_presets(block);
    vgpu_on_block_started(block);
    vgpu_start_async_block(block);
    if (launch->gpu->watch)
        vgpu_on_watched_block_started(block);
}

_Noreturn void vgpu_stop_deadlocked_block(const vgpu_block *block) {
    vgpu_stop_if_waiting(block);
    vgpu_warp *const *warp = block->warps;
    while (!(*warp)->live)
        warp++;
    vgpu_on_deadlock(*warp);
    vgpu_note_place(*warp, (*warp)->paths->at, (*warp)->paths->lanes);
    vgpu_stop(*warp, VGPU_DEADLOCK);
}

bool vgpu_advance_block(vgpu_block *block) {
    for (uint32_t barriers = 1;; barriers++) {
        const vgpu_standing standing = block->launch->gpu->variant->run_warps(block);
        if (!standing.live && !block->async)
            return true;
        if (standing.barrier && !block->async && vgpu_release_common_barrier(block, &standing)) {
            if (barriers == BARRIERS_PER_TURN)
                return false;
            continue;
        }
        bool live = false, spinning = false;
        for (uint32_t i = 0; i < block->warp_count; i++) {
            vgpu_warp *warp = block->warps[i];
            spinning |=
                (warp->path_count && vgpu_wake_paths(warp, PATH_YIELDED)) || warp->preempted;
            warp->preempted = false;
            live |= warp->live != 0;
        }
        if (!live && block->async)
            vgpu_on_async_block_exited(block);
        if (!live)
            return true;
        bool released = vgpu_release_barriers(block);
        if (block->async)
            released |= vgpu_wake_waiting_paths(block);
        if (spinning)
            return false;
        if (!released && block->cluster) {
            block->cluster->stalled |= 1U << block->rank;
            return false;
        }
        if (!released)
            vgpu_stop_deadlocked_block(block);
        if (barriers == BARRIERS_PER_TURN)
            return false;
    }
}
