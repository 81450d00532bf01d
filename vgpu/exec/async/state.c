#include "exec/async/state.h"

#include <stdlib.h>

#include "exec/async/clusters.h"
#include "exec/async/copies.h"
#include "exec/async/mbarriers.h"

static void clear(vgpu_block *block) {
    vgpu_drop_copies(block);
    vgpu_drop_mbarriers(block);
    vgpu_on_async_block_cleared(block);
}

void vgpu_start_async_block(vgpu_block *block) {
    if (!(block->launch->kernel->features & ASYNC_FEATURES))
        return;
    if (block->async)
        clear(block);
    else
        block->async = vgpu_needed(calloc(1, sizeof *block->async));
    block->async->arrival = NULL;
    for (uint32_t i = 0; i < block->warp_count; i++)
        block->async->warps[i].arrived = block->async->warps[i].released = 0;
    vgpu_on_async_block_started(block);
}

void vgpu_free_async_block(vgpu_block *block) {
    if (block->async)
        clear(block);
    free(block->async);
}

void vgpu_wait(vgpu_warp *warp, vgpu_path path) {
    const uint32_t ready = path.at->immediate == WAIT_FOR_CLUSTER
                               ? path.lanes & async_of(warp)->released
                               : vgpu_lanes_past_phase(warp, path.at, path.lanes);
    vgpu_add_path(warp, (vgpu_path){path.at + 1, ready, path.depth, PATH_READY});
    vgpu_add_path(warp, (vgpu_path){path.at, path.lanes & ~ready, path.depth, PATH_WAITING});
}

bool vgpu_wake_waiting_paths(vgpu_block *block) {
    if (!block->async->has_news)
        return false;
    block->async->has_news = false;
    bool woke = false;
    for (uint32_t i = 0; i < block->warp_count; i++)
        woke |= vgpu_wake_paths(block->warps[i], PATH_WAITING);
    return woke;
}

static void stop_at_wait(const vgpu_block *block, bool even_after_arriving) {
    for (uint32_t i = 0; i < block->warp_count; i++) {
        const vgpu_warp *warp = block->warps[i];
        for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            const uint32_t lanes =
                path->lanes & ~(even_after_arriving ? 0 : async_of(warp)->arrived);
            if (path->state != PATH_WAITING || !lanes)
                continue;
            const uint32_t lane = first_lane(lanes);
            if (path->at->immediate == WAIT_FOR_CLUSTER)
                vgpu_on_endless_cluster_barrier(warp, path->at, lane);
            else
                vgpu_on_endless_phase(warp, path->at, lane, vgpu_mbarrier_of(warp, path->at, lane));
            vgpu_note_place(warp, path->at, path->lanes);
            vgpu_stop(warp, VGPU_DEADLOCK);
        }
    }
}

// Threads that have arrived at the cluster's barrier have done their part, so they are named last.
void vgpu_stop_if_waiting(const vgpu_block *block) {
    if (!block->async)
        return;
    stop_at_wait(block, false);
    stop_at_wait(block, true);
}
