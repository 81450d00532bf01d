// Managed and pinned memory, whose addresses are the host's own. For memory.c alone.
#ifndef VGPU_EXEC_HOST_REGIONS_H
#define VGPU_EXEC_HOST_REGIONS_H

#include "exec/memory.h"

// With NULL for `bytes`, maps fresh memory with a gap on each side.
vgpu_region *vgpu_add_host_region(void *bytes, uint64_t size);
void vgpu_release_host_region(vgpu_region *region);
vgpu_region *vgpu_host_region_near(uint64_t address);
void vgpu_each_host_region(void (*visit)(vgpu_region *region, void *context), void *context);

#endif
