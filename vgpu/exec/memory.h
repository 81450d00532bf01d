// The memory that kernels can address: allocations, module variables and mapped host memory.
#ifndef VGPU_EXEC_MEMORY_H
#define VGPU_EXEC_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "protocol/findings.h"

typedef enum {
    REGION_DEVICE,   // cudaMalloc
    REGION_HEAP,     // malloc in a kernel
    REGION_VARIABLE, // __device__
    REGION_CONSTANT, // __constant__
    REGION_MANAGED,  // from here to REGION_PINNED, the address is a host address too
    REGION_PINNED,
    REGION_SHARED,
    REGION_LOCAL,
    REGION_PARAMETERS,
} vgpu_region_kind;

typedef struct vgpu_region {
    uint64_t address;
    uint64_t size;
    uint8_t *bytes;             // NULL once freed
    struct vgpu_shadow *shadow; // the observers' own
    vgpu_region_kind kind;
    const char *name; // as the source spells it, or NULL
    vgpu_place allocated_at;
    vgpu_place freed_at;
} vgpu_region;

// Zeroed memory of kind DEVICE to PINNED, aligned to 512 bytes; NULL when the host has no more.
vgpu_region *vgpu_allocate(vgpu_region_kind kind, uint64_t size, vgpu_place place);

// Lets kernels address memory that the host owns (cudaHostRegister), as REGION_PINNED.
vgpu_region *vgpu_map_host(void *bytes, uint64_t size, vgpu_place place);

// The region stays known, so that a later use of it can be explained.
void vgpu_release(vgpu_region *region, vgpu_place place);

// The region that holds the address or whose surrounding gap does, freed or not; else NULL.
vgpu_region *vgpu_region_near(uint64_t address);

// Visits every region that has not been released. The visitor may release it.
void vgpu_each_region(void (*visit)(vgpu_region *region, void *context), void *context);

uint64_t vgpu_heap_bytes_in_use(void);

// Zeros that cost nothing until they are touched; NULL when the host has no more.
void *vgpu_zeroed_bytes(uint64_t size);
void vgpu_free_bytes(void *bytes, uint64_t size);

// Called, unless NULL, before a kernel touches managed or pinned memory.
extern void (*vgpu_on_host_memory_access)(vgpu_region *region, bool writes);

static inline bool vgpu_region_holds(const vgpu_region *region, uint64_t address, uint64_t size) {
    uint64_t offset = address - region->address;
    return region->bytes && offset <= region->size && size <= region->size - offset;
}

#endif
