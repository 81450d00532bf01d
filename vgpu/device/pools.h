// Memory pools. Each allocation is still a region of its own, with gaps around it, so a pool only
// keeps accounts and says which GPUs may reach its memory.
#ifndef VGPU_DEVICE_POOLS_H
#define VGPU_DEVICE_POOLS_H

#include "device/device.h"
#include "protocol/status.h"

typedef struct vgpu_pool {
    uint64_t handle;
    uint32_t ordinal;
    vgpu_gpu_set granted; // other GPUs
    bool is_destroyed;
    uint64_t most_bytes; // 0 for no limit
    uint64_t attributes[cudaMemPoolAttrUsedMemHigh + 1];
    uint64_t waits_seen;
} vgpu_pool;

typedef struct {
    vgpu_pool **all; // in the order of their handles
    uint32_t count;
    // Each is made when it is first needed.
    vgpu_pool *defaults[VGPU_MOST_GPUS], *current[VGPU_MOST_GPUS], *of_graphs[VGPU_MOST_GPUS];
    uint64_t waits; // by the host, at each of which pools give back what they do not use
} vgpu_pools;

cudaError_t vgpu_find_pool(vgpu_device *device, uint64_t handle, vgpu_pool **pool);

// The one that cudaMallocAsync uses, and the one that counts what graphs allocate.
vgpu_pool *vgpu_current_pool(vgpu_device *device, uint32_t ordinal);
vgpu_pool *vgpu_pool_of_graphs(vgpu_device *device, uint32_t ordinal);

// As on a card, the accounts change when a call is made, and not when its stream gets there.
cudaError_t vgpu_check_pool_room(vgpu_device *device, const vgpu_pool *pool, uint64_t size);
void vgpu_take_from_pool(vgpu_device *device, vgpu_pool *pool, uint64_t size);
void vgpu_return_to_pool(vgpu_device *device, vgpu_pool *pool, uint64_t size);

// Of the selected GPU.
void vgpu_reset_pools(vgpu_device *device);

#endif
