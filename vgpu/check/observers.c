// Makes the observers' state, and passes on the events that several of them observe. Each defines
// the events that are its alone.
#include <stdlib.h>

#include "check/barriers.h"
#include "check/race_filter.h"

vgpu_checks *vgpu_create_checks(void) {
    vgpu_checks *checks = vgpu_needed(calloc(1, sizeof *checks));
    vgpu_create_history(&checks->history);
    vgpu_create_findings(&checks->findings);
    return checks;
}

void vgpu_destroy_checks(vgpu_checks *checks) {
    vgpu_destroy_history(&checks->history);
    vgpu_destroy_findings(&checks->findings);
    vgpu_arena_free(&checks->counters.arena);
    free(checks);
}

void vgpu_on_launch_created(vgpu_launch *launch) {
    launch->checks = vgpu_needed(
        calloc(1, sizeof *launch->checks + launch->kernel->site_count * sizeof(vgpu_site_checks)));
}

void vgpu_on_launch_started(vgpu_launch *launch) {
    vgpu_record_launch(&launch->gpu->checks->history, launch);
    vgpu_count_launch(launch);
}

void vgpu_on_launch_ended(vgpu_launch *launch) {
    vgpu_collect_tallies(launch);
}

void vgpu_on_launch_freed(vgpu_launch *launch) {
    free(launch->checks);
}

void vgpu_on_warp_created(vgpu_warp *warp) {
    warp->checks = vgpu_needed(calloc(1, sizeof *warp->checks));
    warp->checks->all = gpu_of(warp)->checks;
    warp->checks->sites = warp->block->launch->checks->sites;
}

void vgpu_on_warp_freed(vgpu_warp *warp) {
    free(warp->checks);
}

void vgpu_on_block_resumed(vgpu_block *block) {
    vgpu_checks *checks = block->launch->gpu->checks;
    vgpu_record_block_turn(&checks->history, block);
    checks->races.deferred.block = block;
}

void vgpu_on_block_started(vgpu_block *block) {
    vgpu_on_block_resumed(block);
    vgpu_order_block_start(block);
    for (uint32_t i = 0; i < block->shared_count; i++)
        vgpu_forget_writes(&block->shared[i]);
}

void vgpu_on_block_paused(vgpu_block *block) {
    vgpu_checks *checks = block->launch->gpu->checks;
    if (live_warps(block))
        record_deferred_reads(checks);
    checks->races.deferred.count = 0;
}

void vgpu_on_patterns_expiring(vgpu_gpu *gpu) {
    record_deferred_reads(gpu->checks);
}

void vgpu_on_barrier(vgpu_block *block, uint32_t waiting, uint32_t arrived) {
    vgpu_check_barrier(block, waiting);
    vgpu_order_barrier(block, waiting, arrived);
    if (waiting == live_warps(block))
        block->launch->gpu->checks->races.deferred.count = 0;
}
