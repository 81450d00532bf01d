// A cluster's barrier as synchronisation, and the lifetime of distributed shared memory: a block's
// may be touched only after it is known to have started, and before it can exit. Races on that
// memory are found as on global memory.
#ifndef VGPU_CHECK_ASYNC_CLUSTERS_H
#define VGPU_CHECK_ASYNC_CLUSTERS_H

#include "exec/async/clusters.h"

// Whether a block of the warp's cluster was running at that time.
bool vgpu_ran_in_cluster(const vgpu_warp *warp, uint32_t time);

// These lanes touch the shared array at this address, which is another block's.
void vgpu_check_remote_access(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes,
                              uint64_t address);

// When the block's last thread has exited.
void vgpu_check_exit_from_cluster(const vgpu_block *block);

#endif
