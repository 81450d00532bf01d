// The memory that kernels can address: allocations, module variables and mapped host memory.
#ifndef VGPU_EXEC_MEMORY_H
#define VGPU_EXEC_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "protocol/findings.h"
#include "protocol/gpus.h"
#include "protocol/texture.h"

typedef struct vgpu_gpu vgpu_gpu;

typedef enum {
    REGION_DEVICE,   // cudaMalloc
    REGION_HEAP,     // malloc in a kernel
    REGION_VARIABLE, // __device__
    REGION_CONSTANT, // __constant__
    REGION_MANAGED,  // this and REGION_PINNED lie at host addresses, and are not the GPU's own
    REGION_PINNED,
    REGION_SHARED,
    REGION_LOCAL,
    REGION_PARAMETERS,
} vgpu_region_kind;

static inline bool vgpu_is_host_visible(vgpu_region_kind kind) {
    return kind == REGION_PINNED || kind == REGION_MANAGED;
}

typedef struct vgpu_region {
    uint64_t address;
    uint64_t size;
    uint8_t *bytes;                     // NULL once freed
    struct vgpu_shadow *shadow;         // the observers' own
    struct vgpu_watched_array *watched; // the watch's own
    vgpu_region_kind kind;
    const char *name; // as the source spells it, or NULL
    vgpu_place allocated_at;
    vgpu_place freed_at;
    uint32_t ordinal; // of the GPU that allocated it
    // The GPUs that may reach it, where that is set for its pool or mapping. NULL for memory that
    // follows peer access.
    const vgpu_gpu_set *granted;
    bool is_reserved;    // a graph allocates it at each launch, so its addresses go to no other
    bool freed_by_reset; // cudaDeviceReset, and not the program's own call to free it
    uint64_t unmapped_address; // where it was allocated, while it is mapped elsewhere; else 0
    const vgpu_image *image;   // of a CUDA array that a texture or surface was made over
} vgpu_region;

// The device's own regions.
typedef struct {
    vgpu_region **granules; // the region that each holds, or last held
    vgpu_region **mapped;   // by page of protocol/mappings.h; NULL until there is any
    uint64_t next_granule, granules_used;
    uint64_t heap_bytes[VGPU_MOST_GPUS]; // in use by REGION_HEAP
    vgpu_arena records;
} vgpu_address_space;

void vgpu_create_address_space(vgpu_gpu *gpu);
void vgpu_destroy_address_space(vgpu_gpu *gpu);

// Zeroed device memory, aligned to 512 bytes; NULL when the host has no more.
vgpu_region *vgpu_allocate(vgpu_gpu *gpu, vgpu_region_kind kind, uint64_t size, vgpu_place place);

// The region stays known, so that a later use of it can be explained.
void vgpu_release(vgpu_gpu *gpu, vgpu_region *region, vgpu_place place);

// Gives a released region fresh memory at its old address. False when the host has no more.
bool vgpu_allocate_again(vgpu_gpu *gpu, vgpu_region *region);

// Moves a live region to free pages in the window of protocol/mappings.h, or returns false.
bool vgpu_map_region(vgpu_gpu *gpu, vgpu_region *region, uint64_t address);
void vgpu_unmap_region(vgpu_gpu *gpu, vgpu_region *region);

// The region that holds the address or whose surrounding gap does, freed or not; else NULL.
vgpu_region *vgpu_any_region_near(const vgpu_gpu *gpu, uint64_t address);

// Likewise, but while the GPU is confined, it finds no region that is out of its reach.
vgpu_region *vgpu_region_near(const vgpu_gpu *gpu, uint64_t address);

// For a region in device memory, from a GPU that has been given access to those peers.
static inline bool vgpu_can_reach(uint32_t ordinal, vgpu_gpu_set peers, const vgpu_region *region) {
    if (region->ordinal == ordinal)
        return true;
    return region->granted ? *region->granted & vgpu_only_gpu(ordinal)
                           : peers & vgpu_only_gpu(region->ordinal);
}

// Visits each of the device's own regions that has not been released. The visitor may release it,
// unless it is a variable, a constant or a launch's parameters.
void vgpu_each_region(vgpu_gpu *gpu, void (*visit)(vgpu_region *region, void *context),
                      void *context);

// For the observers. Whoever owns a pinned or managed region calls these for it.
void vgpu_on_region_created(vgpu_gpu *gpu, vgpu_region *region);
void vgpu_on_region_released(vgpu_gpu *gpu, vgpu_region *region);

// Whole pages of zeros, for munmap() to free; NULL when the host has no more.
void *vgpu_map_zeros(uint64_t size);

// Zeros that cost nothing until they are touched; NULL when the host has no more.
void *vgpu_zeroed_bytes(uint64_t size);
// Likewise, for a table that most programs use little of. It takes small pages, not huge ones.
void *vgpu_zeroed_table(uint64_t size);
void vgpu_free_bytes(void *bytes, uint64_t size);

// Freed or not.
static inline bool vgpu_region_spans(const vgpu_region *region, uint64_t address, uint64_t size) {
    uint64_t offset = address - region->address;
    return offset <= region->size && size <= region->size - offset;
}

static inline bool vgpu_region_holds(const vgpu_region *region, uint64_t address, uint64_t size) {
    return region->bytes && vgpu_region_spans(region, address, size);
}

#endif
