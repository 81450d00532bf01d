// The memory that the program has allocated, and not yet freed.
#ifndef VGPU_DEVICE_ALLOCATIONS_H
#define VGPU_DEVICE_ALLOCATIONS_H

#include "base/map.h"
#include "device/device.h"

typedef struct {
    vgpu_map by_region;
    uint64_t device_bytes[VGPU_MOST_GPUS];
    bool was_reset;
} vgpu_allocations;

// Of the selected GPU.
// Whether it is from cuMemCreate.
bool vgpu_is_physical(const vgpu_device *device, const vgpu_region *region);

void vgpu_free_everything(vgpu_device *device);
void vgpu_report_leaked_memory(vgpu_device *device);

#endif
