#include "exec/async/clusters.h"

#include <stdlib.h>

#include "exec/access.h"

// As for a block's barriers, a loop round the cluster's may be polling.
enum { ROUNDS_PER_TURN = 5040 };

vgpu_region *vgpu_array_in_cluster(const vgpu_block *block, uint32_t address) {
    const uint32_t rank = rank_at(address);
    const uint32_t index = shared_array_at(address) % MOST_DISTRIBUTED_ARRAYS;
    if (!(block->launch->kernel->features & FEATURE_DISTRIBUTED) || rank >= block->cluster->size ||
        index >= block->shared_count)
        return NULL;
    return &block->cluster->blocks[rank]->shared[index];
}

void vgpu_prepare_cluster(vgpu_block *leader) {
    if (!leader->cluster) {
        leader->cluster = vgpu_needed(calloc(1, sizeof *leader->cluster));
        leader->cluster->blocks[0] = leader;
    }
    vgpu_cluster *cluster = leader->cluster;
    cluster->size = cluster_size(leader->launch);
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        if (!cluster->blocks[rank]) {
            cluster->blocks[rank] = vgpu_new_block(leader->launch);
            cluster->blocks[rank]->cluster = cluster;
            cluster->blocks[rank]->rank = rank;
        }
        vgpu_prepare_block(cluster->blocks[rank]);
    }
}

void vgpu_free_cluster(vgpu_block *leader) {
    vgpu_cluster *cluster = leader->cluster;
    vgpu_on_cluster_cleared(cluster);
    for (uint32_t rank = 1; rank < MOST_CLUSTER_BLOCKS && cluster->blocks[rank]; rank++)
        vgpu_free_block(cluster->blocks[rank]);
    free(cluster);
    leader->cluster = NULL;
}

// Clusters tile the grid, and both they and their blocks are counted with x fastest.
static uint64_t index_of_block(const vgpu_launch *launch, uint64_t cluster, uint32_t rank) {
    uint64_t index = 0, stride = 1;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t extent = cluster_extent(launch, axis);
        const uint32_t clusters = launch->request.grid[axis] / extent;
        index += (cluster % clusters * extent + rank % extent) * stride;
        cluster /= clusters;
        rank /= extent;
        stride *= launch->request.grid[axis];
    }
    return index;
}

void vgpu_start_cluster(vgpu_block *leader, uint64_t first_block) {
    vgpu_cluster *cluster = leader->cluster;
    cluster->running = (1U << cluster->size) - 1;
    cluster->stalled = cluster->phase = 0;
    vgpu_on_cluster_cleared(cluster);
    vgpu_on_cluster_started(cluster);
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        vgpu_block *block = cluster->blocks[rank];
        vgpu_start_block(block, index_of_block(leader->launch, first_block / cluster->size, rank));
        vgpu_on_block_paused(block);
    }
}

// Threads that have exited count as having arrived.
static void complete_barrier_if_full(vgpu_cluster *cluster) {
    uint32_t any = 0;
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        const vgpu_block *block = cluster->blocks[rank];
        for (uint32_t i = 0; i < block->warp_count; i++) {
            if (block->warps[i]->live & ~async_of(block->warps[i])->arrived)
                return;
            any |= async_of(block->warps[i])->arrived;
        }
    }
    if (!any)
        return;
    vgpu_on_cluster_phase_completed(cluster);
    cluster->phase++;
    cluster->blocks[0]->launch->effects++;
    for (uint32_t rank = 0; rank < cluster->size; rank++) {
        const vgpu_block *block = cluster->blocks[rank];
        block->async->has_news = true;
        if (block->async->arrival)
            block->launch->tallies[block->async->arrival - block->launch->kernel->code].releases++;
        block->async->arrival = NULL;
        for (uint32_t i = 0; i < block->warp_count; i++) {
            vgpu_async_warp *own = async_of(block->warps[i]);
            own->released |= own->arrived;
            own->arrived = 0;
        }
    }
}

static uint32_t blocks_that_can_run(vgpu_cluster *cluster) {
    FOR_EACH_LANE (rank, cluster->stalled)
        if (cluster->blocks[rank]->async->has_news)
            cluster->stalled &= ~(1U << rank);
    return cluster->running & ~cluster->stalled;
}

// A wait at the cluster's barrier is mostly for a block that is stuck elsewhere, so that one is
// named.
static _Noreturn void stop_deadlocked(const vgpu_cluster *cluster) {
    FOR_EACH_LANE (rank, cluster->running) {
        const vgpu_block *block = cluster->blocks[rank];
        for (uint32_t i = 0; i < block->warp_count; i++)
            if (block->warps[i]->live & ~async_of(block->warps[i])->arrived)
                vgpu_stop_deadlocked_block(block);
    }
    vgpu_stop_deadlocked_block(cluster->blocks[first_lane(cluster->running)]);
}

bool vgpu_advance_cluster(vgpu_block *leader) {
    vgpu_cluster *cluster = leader->cluster;
    const vgpu_hooks *hooks = &leader->launch->gpu->hooks;
    for (uint32_t round = 0; round < ROUNDS_PER_TURN; round++) {
        const uint32_t ready = blocks_that_can_run(cluster);
        if (!ready)
            stop_deadlocked(cluster);
        FOR_EACH_LANE (rank, ready) {
            vgpu_block *block = cluster->blocks[rank];
            vgpu_on_block_resumed(block);
            if (vgpu_advance_block(block))
                cluster->running &= ~(1U << rank);
            vgpu_on_block_paused(block);
        }
        if (!cluster->running)
            return true;
        const bool is_spinning = cluster->running & ~cluster->stalled;
        complete_barrier_if_full(cluster);
        if (is_spinning || !hooks->carry_on(hooks->context))
            break;
    }
    return false;
}

void vgpu_arrive_in_cluster(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    async_of(warp)->arrived |= mask;
    warp->block->async->arrival = instruction;
    vgpu_on_cluster_arrival(warp, mask, instruction->immediate);
}

void vgpu_pass_cluster_barrier(vgpu_warp *warp, const vgpu_instruction *instruction,
                               uint32_t mask) {
    (void)instruction;
    async_of(warp)->released &= ~mask;
    vgpu_on_cluster_barrier_passed(warp, mask);
}

void vgpu_map_to_rank(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask)
        double_words_of(warp, instruction, 0)[lane] = in_block_of_rank(
            double_words_of(warp, instruction, 1)[lane], words_of(warp, instruction, 2)[lane]);
}

void vgpu_rank_of_address(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask)
        words_of(warp, instruction, 0)[lane] = rank_at(double_words_of(warp, instruction, 1)[lane]);
}

void vgpu_test_cluster_space(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    uint32_t inside = 0;
    FOR_EACH_LANE (lane, mask)
        if (in_window(double_words_of(warp, instruction, 1)[lane], SHARED_WINDOW))
            inside |= 1U << lane;
    put_predicate(words_of(warp, instruction, 0), inside, mask);
}
