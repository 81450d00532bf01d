#include "check/shadow.h"
#include "check/watch/watch.h"

#include <stdlib.h>

// With room for a whole piece past the end. Being no power of two also keeps a word's cells from
// competing for one set of the cache.
static uint64_t cell_stride(const vgpu_region *region) {
    return ((region->size / 4 + PIECE_WORDS - 1) / PIECE_WORDS + 1) * PIECE_WORDS;
}

static uint64_t cell_bytes(const vgpu_region *region) {
    return cell_stride(region) * 2 * CELL_KINDS * sizeof(uint32_t);
}

static uint64_t bitmap_bytes(const vgpu_region *region) {
    return (region->size / 64 + 3) * sizeof(uint64_t);
}

void vgpu_allocate_cells(const vgpu_region *region) {
    uint32_t *words = vgpu_needed(vgpu_zeroed_bytes(cell_bytes(region)));
    for (size_t kind = 0; kind < CELL_KINDS; kind++) {
        region->shadow->cells[kind].times = words + 2 * kind * cell_stride(region);
        region->shadow->cells[kind].who = words + (2 * kind + 1) * cell_stride(region);
    }
}

void vgpu_forget_writes(const vgpu_region *region) {
    region->shadow->unwritten_bytes = region->size;
    memset(region->shadow->written, 0, bitmap_bytes(region));
}

// Variables start as zeros by the language's rules, and the host's own writes cannot be seen.
static bool starts_unwritten(const vgpu_region *region) {
    return region->kind == REGION_DEVICE || region->kind == REGION_HEAP ||
           region->kind == REGION_SHARED;
}

void vgpu_on_region_created(vgpu_gpu *gpu, vgpu_region *region) {
    (void)gpu;
    if (region->kind == REGION_CONSTANT || region->kind == REGION_PARAMETERS)
        return;
    region->shadow = vgpu_needed(calloc(1, sizeof *region->shadow));
    if (starts_unwritten(region)) {
        region->shadow->unwritten_bytes = region->size;
        region->shadow->written = vgpu_needed(vgpu_zeroed_bytes(bitmap_bytes(region)));
    }
    if (region->kind == REGION_SHARED)
        vgpu_allocate_cells(region);
}

void vgpu_on_region_released(vgpu_gpu *gpu, vgpu_region *region) {
    vgpu_watch_release(gpu, region);
    vgpu_shadow *shadow = region->shadow;
    if (!shadow)
        return;
    vgpu_free_bytes(shadow->cells[0].times, cell_bytes(region));
    vgpu_free_bytes(shadow->written, bitmap_bytes(region));
    vgpu_forget_transfers(&shadow->transfers);
    free(shadow);
    region->shadow = NULL;
}
