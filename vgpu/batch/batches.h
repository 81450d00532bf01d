// Runs a launch's blocks in batches, on as many threads as it may use.
//
// In a batch, each worker runs blocks on its own copy of the launch and of the checkers. Global
// memory does not change meanwhile: stores are held back (exec/held_stores.h) and accesses are
// logged (check/footprints/log.h). The batch is then committed in the order of its blocks, which
// leaves everything just as running them one by one would have.
//
// That holds only for blocks that keep to themselves and have no findings. Anything else spoils
// the batch: it is thrown away, and its blocks run one by one. So no result depends on the number
// of threads, on their timing, or on whether there were batches at all.
#ifndef VGPU_BATCH_BATCHES_H
#define VGPU_BATCH_BATCHES_H

#include "exec/gpu.h"

typedef struct vgpu_batches vgpu_batches;

typedef struct {
    uint32_t threads; // the caller's own included
    // NULL, or how many jobs share those threads' cores at the moment, this one included.
    const _Atomic uint32_t *sharers;
    bool is_eager; // for tests: use batches and threads even where they cannot pay
} vgpu_batch_options;

// For `gpu->batches`. Threads start when they are first needed. Destroy it after the GPU.
vgpu_batches *vgpu_create_batches(vgpu_batch_options options);
void vgpu_destroy_batches(vgpu_batches *batches);

typedef struct {
    uint64_t committed_blocks, helpers_blocks; // of which, on other threads than the caller's
    uint64_t spoiled_batches;
} vgpu_batch_totals;

vgpu_batch_totals vgpu_total_of_batches(const vgpu_batches *batches);

#endif
