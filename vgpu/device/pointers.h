// What a pointer from the program points into, and how to say so.
#ifndef VGPU_DEVICE_POINTERS_H
#define VGPU_DEVICE_POINTERS_H

#include "check/phrases.h"
#include "device/state.h"

// The region that the address is in or just beside, freed or not; NULL for ordinary host memory.
vgpu_region *vgpu_region_of(vgpu_device *device, uint64_t address);

// The live region that holds all of these bytes, or NULL.
vgpu_region *vgpu_region_holding(vgpu_device *device, uint64_t address, uint64_t size);

static inline uint8_t *vgpu_bytes_in(const vgpu_region *region, uint64_t address) {
    return region->bytes + (address - region->address);
}

// NULL stands for ordinary host memory.
static inline enum cudaMemoryType vgpu_memory_type_of(const vgpu_region *region) {
    if (!region)
        return cudaMemoryTypeUnregistered;
    if (region->kind == REGION_PINNED)
        return cudaMemoryTypeHost;
    return region->kind == REGION_MANAGED ? cudaMemoryTypeManaged : cudaMemoryTypeDevice;
}

// Such as "is a null pointer" or "points 8 bytes into `a` (400 bytes, allocated at line 9)".
vgpu_phrase vgpu_describe_pointer(vgpu_device *device, uint64_t address);

// For bytes that begin in or beside a live region but do not fit in it.
vgpu_phrase vgpu_describe_overrun(const vgpu_region *region, uint64_t start, uint64_t size);

#endif
