// Copies of patterns that never expire, for what remembers accesses beyond a block. Each is kept
// once for a GPU and all its workers, so equal patterns have equal addresses.
#ifndef VGPU_EXEC_LASTING_PATTERNS_H
#define VGPU_EXEC_LASTING_PATTERNS_H

#include <pthread.h>

#include "exec/events.h"

// Starts as zeros, apart from the lock.
typedef struct vgpu_lasting_patterns {
    pthread_mutex_t lock;
    void *tree;
    size_t bytes;
    uint32_t allowance; // how many more the running launch may add
} vgpu_lasting_patterns;

// For a worker's access. It spoils the batch if the launch is too irregular for its allowance.
const vgpu_pattern *vgpu_make_lasting_pattern(const vgpu_warp *warp, const vgpu_pattern *pattern);

void vgpu_free_lasting_patterns(vgpu_lasting_patterns *all);

HOT const vgpu_pattern *lasting_pattern(const vgpu_access *access) {
    if (RARELY(!access->pattern->lasting))
        return vgpu_make_lasting_pattern(access->warp, access->pattern);
    return access->pattern->lasting;
}

#endif
