// Makes the observers' state, and passes on the events that several of them observe. Each defines
// the events that are its alone.
#include <stdlib.h>

#include "check/async/copies.h"
#include "check/barriers.h"
#include "check/race_filter.h"
#include "check/read_only.h"

vgpu_checks *vgpu_create_checks(void) {
    vgpu_checks *checks = vgpu_needed(calloc(1, sizeof *checks));
    vgpu_create_history(&checks->history);
    vgpu_create_findings(&checks->findings);
    return checks;
}

vgpu_checks *vgpu_create_workers_checks(const vgpu_checks *launchs_checks) {
    vgpu_checks *checks = vgpu_needed(calloc(1, sizeof *checks));
    vgpu_create_workers_history(&checks->history, &launchs_checks->history);
    vgpu_create_findings(&checks->findings);
    return checks;
}

void vgpu_destroy_checks(vgpu_checks *checks) {
    vgpu_destroy_history(&checks->history);
    vgpu_destroy_findings(&checks->findings);
    vgpu_arena_free(&checks->counters.arena);
    vgpu_arena_free(&checks->races.arena);
    vgpu_arena_free(&checks->origins.arena);
    vgpu_destroy_flows(&checks->flows);
    free(checks);
}

static vgpu_launch_checks *new_launch_checks(const vgpu_kernel *kernel) {
    return vgpu_needed(
        calloc(1, sizeof(vgpu_launch_checks) + kernel->site_count * sizeof(vgpu_site_checks)));
}

void vgpu_on_launch_created(vgpu_launch *launch) {
    launch->checks = new_launch_checks(launch->kernel);
    launch->checks->order = vgpu_study_ordering(launch->gpu->checks, launch->kernel);
    vgpu_create_samples(launch);
}

void vgpu_on_launch_started(vgpu_launch *launch) {
    vgpu_record_launch(&launch->gpu->checks->history, launch);
    vgpu_count_launch(launch);
    vgpu_find_writable_regions(launch);
}

void vgpu_on_launch_copied(vgpu_launch *copy, const vgpu_launch *launch) {
    copy->checks = new_launch_checks(copy->kernel);
    copy->checks->order = launch->checks->order;
    vgpu_create_workers_samples(copy, launch);
}

void vgpu_on_counts_merged(vgpu_launch *launch, vgpu_launch *copy) {
    for (uint32_t i = 0; i < launch->kernel->site_count; i++)
        vgpu_move_traffic(launch->checks->sites[i].traffic, copy->checks->sites[i].traffic);
    vgpu_merge_samples(launch, copy);
}

void vgpu_on_launch_ended(vgpu_launch *launch) {
    vgpu_estimate_launch(launch, vgpu_estimate_of_kernel(launch));
    vgpu_clear_samples(launch);
    vgpu_collect_tallies(launch);
}

void vgpu_on_launch_freed(vgpu_launch *launch) {
    vgpu_free_proofs(&launch->checks->proofs);
    vgpu_free_samples(launch);
    free(launch->checks);
}

void vgpu_on_warp_created(vgpu_warp *warp) {
    warp->checks = vgpu_needed(calloc(1, sizeof *warp->checks));
    warp->checks->all = gpu_of(warp)->checks;
    warp->checks->sites = warp->block->launch->checks->sites;
}

void vgpu_on_warp_freed(vgpu_warp *warp) {
    vgpu_forget_undefined(warp);
    free(order_of(warp)->threads);
    free(warp->checks);
}

void vgpu_on_block_created(vgpu_block *block) {
    block->checks = vgpu_needed(calloc(1, sizeof *block->checks));
}

void vgpu_on_block_freed(vgpu_block *block) {
    vgpu_forget_proofs(&block->launch->checks->proofs);
    vgpu_forget_block_order(block);
    free(block_order_of(block)->arrivals);
    free(block->checks);
}

void vgpu_on_block_started(vgpu_block *block) {
    vgpu_order_block_turn(block, true);
    vgpu_start_sampling_block(block);
    block->launch->gpu->checks->races.deferred.block = block;
    block->checks->has_passed_barrier = block->checks->some_returned_early = false;
    for (uint32_t i = 0; i < block->shared_count; i++) {
        vgpu_forget_writes(&block->shared[i]);
        if (block->launch->kernel->features & FEATURE_DISTRIBUTED)
            vgpu_forget_accesses(&block->shared[i]);
        if (block->launch->kernel->shared_arrays[i].is_reserved)
            vgpu_assume_written(&block->shared[i]);
    }
    FOR_EACH_WARP (warp, block->warps, block->warp_count)
        if (RARELY(warp->is_traced || warp->checks->undefined))
            vgpu_forget_undefined(warp);
    vgpu_start_trail(block, NULL);
}

void vgpu_on_block_resumed(vgpu_block *block) {
    vgpu_order_block_turn(block, false);
    block->launch->gpu->checks->races.deferred.block = block;
}

void vgpu_on_block_paused(vgpu_block *block) {
    vgpu_checks *checks = block->launch->gpu->checks;
    if (live_warps(block)) {
        vgpu_leave_trail(checks);
        record_deferred_reads(checks);
    } else {
        vgpu_finish_sampling_block(block);
    }
    checks->races.trail.position = NULL;
    checks->races.deferred.count = 0;
}

void vgpu_on_patterns_expiring(vgpu_gpu *gpu) {
    vgpu_leave_trail(gpu->checks);
    gpu->checks->races.trail.pattern_expiries++;
    record_deferred_reads(gpu->checks);
}

void vgpu_on_barrier(vgpu_block *block, uint32_t id, uint32_t waiting, bool is_whole,
                     bool is_common) {
    if (!is_common || !block->checks->has_passed_barrier)
        vgpu_check_barrier(block, waiting);
    vgpu_order_barrier(block, id, waiting, is_whole);
    if (is_whole && block->async)
        vgpu_forget_ordered_copies(block);
    if (is_whole) {
        block->launch->gpu->checks->races.deferred.count = 0;
        vgpu_start_trail(block, block->warps[first_lane(waiting)]->paths->at);
    }
}
