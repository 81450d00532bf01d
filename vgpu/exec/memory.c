// Device addresses are handed out in granules so large that a table of them finds any region at
// once, and that every region has half a granule of nothing on each side.
#include "exec/memory.h"

#include <stdlib.h>
#include <sys/mman.h>

#include "exec/addresses.h"
#include "exec/events.h"
#include "exec/host_regions.h"

enum { GRANULE_BITS = 26, HUGE_PAGE = 2 << 20 };
#define GRANULES ((DEVICE_WINDOW_END - DEVICE_WINDOW) >> GRANULE_BITS)

static vgpu_region *granules[GRANULES];
static uint64_t next_granule, granules_used;
static uint64_t heap_bytes;

void (*vgpu_on_host_memory_access)(vgpu_region *region, bool writes);

void *vgpu_zeroed_bytes(uint64_t size) {
    if (size < HUGE_PAGE)
        return calloc(size + 1, 1);
    void *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return NULL;
    madvise(bytes, size, MADV_HUGEPAGE);
    return bytes;
}

void vgpu_free_bytes(void *bytes, uint64_t size) {
    if (size < HUGE_PAGE)
        free(bytes);
    else if (bytes)
        munmap(bytes, size);
}

// Addresses are reused only after all have been tried, so that a freed one stays recognisable.
static uint64_t find_free_granules(uint64_t count) {
    uint64_t run = 0;
    for (uint64_t tried = 0; tried < 2 * GRANULES; tried++) {
        if (next_granule == GRANULES)
            next_granule = run = 0;
        const vgpu_region *holder = granules[next_granule++];
        run = holder && holder->bytes ? 0 : run + 1;
        if (run == count)
            return next_granule - count;
    }
    return GRANULES;
}

static uint64_t first_granule(const vgpu_region *region) {
    return (region->address - DEVICE_WINDOW) >> GRANULE_BITS;
}

static vgpu_region *allocate_on_device(uint64_t size) {
    uint64_t count = ((size + (1U << GRANULE_BITS) - 1) >> GRANULE_BITS) + (size > HUGE_PAGE);
    count += !count;
    uint8_t *bytes = vgpu_zeroed_bytes(size);
    uint64_t first = bytes ? find_free_granules(count) : GRANULES;
    if (first == GRANULES) {
        vgpu_free_bytes(bytes, size);
        return NULL;
    }
    // Sites remember regions, so a record is reused and never freed.
    vgpu_region *region = granules[first];
    if (!region || region->size > HUGE_PAGE)
        region = vgpu_needed(malloc(sizeof *region));
    uint64_t address = DEVICE_WINDOW + (first << GRANULE_BITS) + (1U << (GRANULE_BITS - 1));
    *region = (vgpu_region){.address = address, .size = size, .bytes = bytes};
    for (uint64_t i = first; i < first + count; i++)
        granules[i] = region;
    granules_used = first + count > granules_used ? first + count : granules_used;
    return region;
}

static vgpu_region *announce(vgpu_region *region, vgpu_region_kind kind, vgpu_place place) {
    if (region) {
        region->kind = kind;
        region->allocated_at = place;
        heap_bytes += kind == REGION_HEAP ? region->size : 0;
        vgpu_on_region_created(region);
    }
    return region;
}

static bool on_host(vgpu_region_kind kind) {
    return kind == REGION_MANAGED || kind == REGION_PINNED;
}

vgpu_region *vgpu_allocate(vgpu_region_kind kind, uint64_t size, vgpu_place place) {
    if (size > DEVICE_WINDOW_END - DEVICE_WINDOW)
        return NULL;
    return announce(on_host(kind) ? vgpu_add_host_region(NULL, size) : allocate_on_device(size),
                    kind, place);
}

vgpu_region *vgpu_map_host(void *bytes, uint64_t size, vgpu_place place) {
    return announce(vgpu_add_host_region(bytes, size), REGION_PINNED, place);
}

void vgpu_release(vgpu_region *region, vgpu_place place) {
    vgpu_on_region_released(region);
    region->freed_at = place;
    heap_bytes -= region->kind == REGION_HEAP ? region->size : 0;
    if (on_host(region->kind))
        vgpu_release_host_region(region);
    else
        vgpu_free_bytes(region->bytes, region->size);
    region->bytes = NULL;
}

uint64_t vgpu_heap_bytes_in_use(void) {
    return heap_bytes;
}

vgpu_region *vgpu_region_near(uint64_t address) {
    uint64_t granule = (address - DEVICE_WINDOW) >> GRANULE_BITS;
    return granule < GRANULES ? granules[granule] : vgpu_host_region_near(address);
}

void vgpu_each_region(void (*visit)(vgpu_region *region, void *context), void *context) {
    for (uint64_t i = 0; i < granules_used; i++)
        if (granules[i] && granules[i]->bytes && first_granule(granules[i]) == i)
            visit(granules[i], context);
    vgpu_each_host_region(visit, context);
}
