// Thread block clusters. The blocks of a cluster start together and keep their shared memory until
// all have exited. For the grid they are one unit, for which the block of rank 0 stands.
//
// Only kernels with FEATURE_CLUSTERS need that. To others a cluster is a few special registers.
#ifndef VGPU_EXEC_ASYNC_CLUSTERS_H
#define VGPU_EXEC_ASYNC_CLUSTERS_H

#include "exec/addresses.h"
#include "exec/async/state.h"

typedef struct vgpu_cluster {
    vgpu_block *blocks[MOST_CLUSTER_BLOCKS]; // by rank
    uint32_t size;
    uint32_t running, stalled;          // ranks. A stalled block can go on only by another's doing
    uint32_t phase;                     // of the cluster's barrier
    struct vgpu_cluster_checks *checks; // the observers' own
} vgpu_cluster;

// The launch's clusters along an axis, in blocks. It is 1 if the launch gave none.
static inline uint32_t cluster_extent(const vgpu_launch *launch, uint32_t axis) {
    return launch->request.cluster[axis] ?: 1;
}

static inline uint32_t cluster_size(const vgpu_launch *launch) {
    return cluster_extent(launch, 0) * cluster_extent(launch, 1) * cluster_extent(launch, 2);
}

// Whose shared memory an address is in. A wrong one counts as the block's own.
static inline vgpu_block *block_holding(vgpu_block *block, uint64_t address) {
    const uint32_t rank = rank_at(address);
    if (!(block->launch->kernel->features & FEATURE_DISTRIBUTED) || rank >= block->cluster->size)
        return block;
    return block->cluster->blocks[rank];
}

// As the functions of block.c, for a whole cluster. `first_block` counts blocks in their order of
// starting.
void vgpu_prepare_cluster(vgpu_block *leader);
void vgpu_start_cluster(vgpu_block *leader, uint64_t first_block);
bool vgpu_advance_cluster(vgpu_block *leader);
void vgpu_free_cluster(vgpu_block *leader); // all but the leader

// barrier.cluster. An arrival's `immediate` says whether it releases.
vgpu_handler vgpu_arrive_in_cluster;
vgpu_handler vgpu_pass_cluster_barrier;

// Operand 1 is an address of 64 bits.
vgpu_handler vgpu_map_to_rank; // the rank is operand 2
vgpu_handler vgpu_rank_of_address;
vgpu_handler vgpu_test_cluster_space;

// For the observers.
void vgpu_on_cluster_started(vgpu_cluster *cluster);
void vgpu_on_cluster_cleared(vgpu_cluster *cluster);
void vgpu_on_cluster_arrival(const vgpu_warp *warp, uint32_t lanes, bool releases);
void vgpu_on_cluster_phase_completed(vgpu_cluster *cluster);
void vgpu_on_cluster_barrier_passed(const vgpu_warp *warp, uint32_t lanes);
void vgpu_on_endless_cluster_barrier(const vgpu_warp *warp, const vgpu_instruction *wait,
                                     uint32_t lane);

#endif
