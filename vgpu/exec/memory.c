// Device addresses are handed out in granules so large that a table of them finds any region at
// once, and that every region has half a granule of nothing on each side.
#include "exec/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "exec/addresses.h"
#include "exec/gpu.h"
#include "protocol/mappings.h"

enum { GRANULE_BITS = 26, HUGE_PAGE = 2 << 20 };
#define GRANULES ((DEVICE_WINDOW_END - DEVICE_WINDOW) >> GRANULE_BITS)
#define MAPPED_PAGES (VGPU_MAPPED_WINDOW_BYTES / VGPU_MAPPED_PAGE)

void *vgpu_map_zeros(uint64_t size) {
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

static void *zeroed_pages(uint64_t size, int advice) {
    if (size < HUGE_PAGE)
        return calloc(size + 1, 1);
    void *bytes = vgpu_map_zeros(size);
    if (bytes)
        madvise(bytes, size, advice);
    return bytes;
}

void *vgpu_zeroed_bytes(uint64_t size) {
    return zeroed_pages(size, MADV_HUGEPAGE);
}

void *vgpu_zeroed_table(uint64_t size) {
    return zeroed_pages(size, MADV_NOHUGEPAGE);
}

void vgpu_free_bytes(void *bytes, uint64_t size) {
    if (size < HUGE_PAGE)
        free(bytes);
    else if (bytes)
        munmap(bytes, size);
}

void vgpu_create_address_space(vgpu_gpu *gpu) {
    gpu->memory.granules = vgpu_needed(vgpu_zeroed_table(GRANULES * sizeof(vgpu_region *)));
}

static void release_visited(vgpu_region *region, void *gpu) {
    vgpu_release(gpu, region, (vgpu_place){0});
}

void vgpu_destroy_address_space(vgpu_gpu *gpu) {
    vgpu_each_region(gpu, release_visited, gpu);
    vgpu_arena_free(&gpu->memory.records);
    vgpu_free_bytes(gpu->memory.granules, GRANULES * sizeof(vgpu_region *));
    vgpu_free_bytes(gpu->memory.mapped, MAPPED_PAGES * sizeof(vgpu_region *));
}

// Addresses are reused only after all have been tried, so that a freed one stays recognisable.
static uint64_t find_free_granules(vgpu_address_space *space, uint64_t count) {
    uint64_t run = 0;
    for (uint64_t tried = 0; tried < 2 * GRANULES; tried++) {
        if (space->next_granule == GRANULES)
            space->next_granule = run = 0;
        const vgpu_region *holder = space->granules[space->next_granule++];
        run = holder && (holder->bytes || holder->is_reserved) ? 0 : run + 1;
        if (run == count)
            return space->next_granule - count;
    }
    return GRANULES;
}

static uint64_t first_granule(const vgpu_region *region) {
    return ((region->unmapped_address ?: region->address) - DEVICE_WINDOW) >> GRANULE_BITS;
}

vgpu_region *vgpu_allocate(vgpu_gpu *gpu, vgpu_region_kind kind, uint64_t size, vgpu_place place) {
    vgpu_address_space *space = &gpu->memory;
    if (size > DEVICE_WINDOW_END - DEVICE_WINDOW)
        return NULL;
    uint64_t count = ((size + (1U << GRANULE_BITS) - 1) >> GRANULE_BITS) + (size > HUGE_PAGE);
    count += !count;
    uint8_t *bytes = vgpu_zeroed_bytes(size);
    uint64_t first = bytes ? find_free_granules(space, count) : GRANULES;
    if (first == GRANULES) {
        vgpu_free_bytes(bytes, size);
        return NULL;
    }
    if (gpu->global_junk && (kind == REGION_DEVICE || kind == REGION_HEAP))
        memset(bytes, gpu->global_junk, size);
    // Others remember regions, so a record is never freed. One that has a single granule is reused.
    vgpu_region *region = space->granules[first];
    if (!region || region->size > HUGE_PAGE)
        region = vgpu_arena_take(&space->records, 1, sizeof *region);
    uint64_t address = DEVICE_WINDOW + (first << GRANULE_BITS) + (1U << (GRANULE_BITS - 1));
    *region = (vgpu_region){.address = address,
                            .size = size,
                            .bytes = bytes,
                            .kind = kind,
                            .allocated_at = place,
                            .ordinal = gpu->ordinal};
    for (uint64_t i = first; i < first + count; i++)
        space->granules[i] = region;
    if (first + count > space->granules_used)
        space->granules_used = first + count;
    space->heap_bytes[gpu->ordinal] += kind == REGION_HEAP ? size : 0;
    vgpu_on_region_created(gpu, region);
    return region;
}

// MAPPED_PAGES or more for an address outside the window.
static uint64_t mapped_page(uint64_t address) {
    return (address - VGPU_MAPPED_WINDOW) / VGPU_MAPPED_PAGE;
}

bool vgpu_map_region(vgpu_gpu *gpu, vgpu_region *region, uint64_t address) {
    vgpu_address_space *space = &gpu->memory;
    const uint64_t first = mapped_page(address), count = region->size / VGPU_MAPPED_PAGE;
    if ((address | region->size) % VGPU_MAPPED_PAGE != 0 || first + count > MAPPED_PAGES)
        return false;
    if (!space->mapped)
        space->mapped = vgpu_needed(vgpu_zeroed_bytes(MAPPED_PAGES * sizeof(vgpu_region *)));
    for (uint64_t i = first; i < first + count; i++)
        if (space->mapped[i])
            return false;
    for (uint64_t i = first; i < first + count; i++)
        space->mapped[i] = region;
    region->unmapped_address = region->address;
    region->address = address;
    return true;
}

void vgpu_unmap_region(vgpu_gpu *gpu, vgpu_region *region) {
    memset(gpu->memory.mapped + mapped_page(region->address), 0,
           region->size / VGPU_MAPPED_PAGE * sizeof(vgpu_region *));
    region->address = region->unmapped_address;
    region->unmapped_address = 0;
}

void vgpu_release(vgpu_gpu *gpu, vgpu_region *region, vgpu_place place) {
    if (region->unmapped_address)
        vgpu_unmap_region(gpu, region);
    vgpu_on_region_released(gpu, region);
    region->freed_at = place;
    gpu->memory.heap_bytes[region->ordinal] -= region->kind == REGION_HEAP ? region->size : 0;
    vgpu_free_bytes(region->bytes, region->size);
    region->bytes = NULL;
}

bool vgpu_allocate_again(vgpu_gpu *gpu, vgpu_region *region) {
    region->bytes = vgpu_zeroed_bytes(region->size);
    if (!region->bytes)
        return false;
    if (gpu->global_junk)
        memset(region->bytes, gpu->global_junk, region->size);
    region->freed_at = (vgpu_place){0};
    region->freed_by_reset = false;
    region->watched = NULL;
    vgpu_on_region_created(gpu, region);
    return true;
}

vgpu_region *vgpu_any_region_near(const vgpu_gpu *gpu, uint64_t address) {
    if (address < DEVICE_WINDOW)
        return gpu->hooks.host_region_near(gpu->hooks.context, address);
    uint64_t granule = (address - DEVICE_WINDOW) >> GRANULE_BITS;
    if (granule < GRANULES)
        return gpu->memory.granules[granule];
    const uint64_t page = mapped_page(address);
    return gpu->memory.mapped && page < MAPPED_PAGES ? gpu->memory.mapped[page] : NULL;
}

vgpu_region *vgpu_region_near(const vgpu_gpu *gpu, uint64_t address) {
    vgpu_region *region = vgpu_any_region_near(gpu, address);
    if (gpu->is_confined && region && address >= DEVICE_WINDOW &&
        !vgpu_can_reach(gpu->ordinal, gpu->peers, region))
        return NULL;
    return region;
}

void vgpu_each_region(vgpu_gpu *gpu, void (*visit)(vgpu_region *region, void *context),
                      void *context) {
    for (uint64_t i = 0; i < gpu->memory.granules_used; i++) {
        vgpu_region *region = gpu->memory.granules[i];
        if (region && region->bytes && first_granule(region) == i)
            visit(region, context);
    }
}
