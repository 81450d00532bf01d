// The inside of batches, for the files of this folder.
#ifndef VGPU_BATCH_WORKER_H
#define VGPU_BATCH_WORKER_H

#include <stdatomic.h>

#include "batch/batches.h"
#include "batch/crew.h"
#include "check/footprints/log.h"

enum { PATTERNS_PER_KERNEL = 160 };

// What is kept for a kernel from launch to launch.
typedef struct vgpu_batch_plan {
    const vgpu_kernel *kernel; // the copy that workers run; NULL if they cannot
    bool in_place;             // its blocks read what they store (exec/held_stores.h)
    bool is_timeless;          // a block's logical time stands still from its start to its end
    uint32_t patterns_left;    // that it may make lasting before a run of its batches finishes
    double block_seconds;      // in its latest run of batches, or 0 if that was spoiled
    // So many more of its launches run one by one, unless they have more threads than this.
    uint32_t launches_to_skip, latest_skip;
    uint64_t skipped_threads;
} vgpu_batch_plan;

// Workers take blocks from it, a chunk at a time and in order, until it is closed.
typedef struct {
    vgpu_launch *launch;
    uint32_t threads;
    uint64_t chunk_blocks;
    double share_at, close_at; // by CLOCK_MONOTONIC
    size_t most_held_bytes;    // for each worker
    _Atomic uint64_t next_block;
    atomic_bool is_closed, is_spoiled;
} vgpu_batch;

// What one block has left, besides its counts.
typedef struct {
    uint32_t ticks, visit_count;
} vgpu_block_result;

typedef struct {
    const struct vgpu_worker *worker;
    uint64_t first_block, block_count;
    size_t first_result, first_visit;
    const uint8_t *stores, *stores_end;
    vgpu_place place; // of the latest long loop, if it had one
} vgpu_chunk_result;

// The hull of what a worker has read, or written, of some pinned or managed memory.
typedef struct {
    vgpu_region *region;
    bool writes;
    vgpu_byte_range bytes;
} vgpu_host_use;

typedef struct vgpu_worker {
    alignas(64) vgpu_batches *all;
    bool is_caller; // it runs on the thread that runs the launch
    struct vgpu_pattern_cache *patterns;
    vgpu_held_stores held;

    // These last for a run of batches. `launch` is NULL until the worker has taken part in it.
    vgpu_gpu gpu;
    vgpu_launch *launch;
    vgpu_block *block;
    vgpu_access_log log;
    void *notes; // of the hooks `in_batches`, or NULL

    // And these for one batch, in the order of their blocks.
    vgpu_chunk_result *chunks;
    vgpu_block_result *results;
    size_t chunk_count, chunk_room, result_count, result_room;
    vgpu_host_use host_uses[2 * MOST_LOGGED_REGIONS];
    uint32_t host_use_count;
    atomic_bool are_stores_taken; // by the thread that applies them
} vgpu_worker;

struct vgpu_batches {
    vgpu_batch_options options;
    vgpu_batch_totals totals;
    vgpu_arena plans;
    vgpu_lasting_patterns patterns;
    pthread_mutex_t footprints_lock;
    vgpu_crew *crew;
    vgpu_batch batch;
    vgpu_worker *workers; // the caller's comes first
};

// plan.c
vgpu_batch_plan *vgpu_plan_of(vgpu_batches *batches, vgpu_launch *launch);

// worker.c. The first is a job for the crew, and its context is a vgpu_batches.
void vgpu_work_on_batch(void *context, uint32_t number);
void vgpu_clear_results(vgpu_worker *worker);
void vgpu_dismiss_worker(vgpu_worker *worker); // at the end of a run; it drops what is uncommitted
void vgpu_free_worker(vgpu_worker *worker);

// commit.c: false if the batch's blocks must run again one by one.
bool vgpu_commit_batch(vgpu_batches *batches);

#endif
