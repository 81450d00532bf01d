// Passes on the events that several checkers observe. Each defines those that are its alone.
#include "check/barriers.h"
#include "check/counters.h"
#include "check/race_filter.h"

vgpu_deferred_reads vgpu_deferred;

void vgpu_on_launch(const vgpu_run *run) {
    vgpu_record_launch(run);
    vgpu_count_launch(run);
}

void vgpu_on_block_resumed(vgpu_block *block) {
    vgpu_record_block_turn(block);
    vgpu_deferred.block = block;
}

void vgpu_on_block_started(vgpu_block *block) {
    vgpu_on_block_resumed(block);
    vgpu_order_block_start(block);
    for (uint32_t i = 0; i < block->shared_count; i++)
        vgpu_forget_writes(&block->shared[i]);
}

void vgpu_on_block_paused(vgpu_block *block) {
    if (live_warps(block))
        record_deferred_reads();
    vgpu_deferred.count = 0;
}

void vgpu_on_patterns_expiring(void) {
    record_deferred_reads();
}

void vgpu_on_barrier(vgpu_block *block, uint32_t waiting, uint32_t arrived) {
    vgpu_check_barrier(block, waiting);
    vgpu_count_barrier(block, block->warps[first_lane(waiting)]->paths->at);
    vgpu_order_barrier(block, waiting, arrived);
    if (waiting == live_warps(block))
        vgpu_deferred.count = 0;
}
