// What a block keeps when its kernel has asynchronous copies, mbarriers or cluster barriers.
#ifndef VGPU_EXEC_ASYNC_STATE_H
#define VGPU_EXEC_ASYNC_STATE_H

#include "exec/warp.h"

// How a thread learns that a copy is complete. The first two have separate groups.
typedef enum { BY_GROUP, BY_BULK_GROUP, BY_MBARRIER } vgpu_completion;

typedef struct {
    struct vgpu_copy *first, *last; // in flight, in the order of issue
    uint32_t in_flight;
    uint64_t issued;
    uint32_t committed[BY_MBARRIER][LANES]; // how many groups each thread has
    // At the cluster's barrier: lanes that have arrived in this phase, and those whose phase is
    // complete and that have yet to pass.
    uint32_t arrived, released;
} vgpu_async_warp;

typedef struct vgpu_async_block {
    struct vgpu_mbarrier *mbarriers;
    uint32_t mbarriers_made;
    bool has_news; // something that a path may wait for has happened since they last looked
    const vgpu_instruction *arrival;  // the latest at the cluster's barrier in this phase, or NULL
    struct vgpu_async_checks *checks; // the observers' own
    vgpu_async_warp warps[MOST_WARPS];
} vgpu_async_block;

static inline vgpu_async_warp *async_of(const vgpu_warp *warp) {
    return &warp->block->async->warps[warp->index];
}

// These do nothing for other kernels.
void vgpu_start_async_block(vgpu_block *block);
void vgpu_free_async_block(vgpu_block *block);

// A CONTROL_WAIT's `immediate` is this, or else the flags of an mbarrier's wait.
enum { WAIT_FOR_CLUSTER = 1 << 8 };

// A CONTROL_WAIT. The lanes that can go on do so, and the others become PATH_WAITING.
void vgpu_wait(vgpu_warp *warp, vgpu_path path);

// Lets waiting paths look again, if anything has happened. Returns whether there were any.
bool vgpu_wake_waiting_paths(vgpu_block *block);

// If a path of the block is waiting, stops the launch as deadlocked there.
void vgpu_stop_if_waiting(const vgpu_block *block);

// For the observers.
void vgpu_on_async_block_started(vgpu_block *block);
void vgpu_on_async_block_exited(vgpu_block *block);
void vgpu_on_async_block_cleared(vgpu_block *block);

#endif
