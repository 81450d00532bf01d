// The memory that the program has allocated, and not yet freed.
#ifndef VGPU_DEVICE_ALLOCATIONS_H
#define VGPU_DEVICE_ALLOCATIONS_H

#include "base/map.h"
#include "device/device.h"

typedef struct {
    vgpu_map by_region;
    uint64_t device_bytes[VGPU_MOST_GPUS];
} vgpu_allocations;

// Whether it is from cuMemCreate.
bool vgpu_is_physical(const vgpu_device *device, const vgpu_region *region);

// Of the selected GPU, for cudaDeviceReset.
void vgpu_free_everything(vgpu_device *device);

void vgpu_report_leaked_memory(vgpu_device *device);

#endif
