#include "check/shadow.h"
#include "check/watch/watch.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "check/flags.h"
#include "check/footprints/visits.h"
#include "exec/addresses.h"

static uint64_t bitmap_bytes(const vgpu_region *region) {
    return (region->size / 64 + 3) * sizeof(uint64_t);
}

void vgpu_allocate_cells(vgpu_shadow *shadow, int cell) {
    vgpu_cells *cells = &shadow->cells[cell];
    if (cells->times)
        return;
    cells->times = vgpu_needed(vgpu_zeroed_bytes(2 * shadow->words * sizeof(uint32_t)));
    shadow->used_cells |= 1U << cell;
    cells->who = cells->times + shadow->words;
}

static void forget_origins(vgpu_shadow *shadow) {
    vgpu_free_bytes(shadow->origins, shadow->words * sizeof *shadow->origins);
    shadow->origins = NULL;
}

void vgpu_forget_writes(const vgpu_region *region) {
    vgpu_shadow *shadow = region->shadow;
    shadow->unwritten_bytes = region->size;
    memset(shadow->written, 0, bitmap_bytes(region));
    forget_origins(shadow);
    vgpu_forget_flags(shadow);
}

void vgpu_forget_accesses(const vgpu_region *region) {
    vgpu_shadow *shadow = region->shadow;
    FOR_EACH_LANE (cell, shadow->used_cells) {
        memset(shadow->cells[cell].times, 0, shadow->words * sizeof(uint32_t));
        shadow->latest[cell] = 0;
    }
}

void vgpu_assume_written(const vgpu_region *region) {
    region->shadow->unwritten_bytes = 0;
    memset(region->shadow->written, 0xFF, bitmap_bytes(region));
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
    // Being no power of two keeps a word's cells from competing for one set of the cache.
    region->shadow->words = vgpu_round_up(region->size / 4, PIECE_WORDS) + PIECE_WORDS;
    if (region->address < DEVICE_WINDOW)
        region->shadow->writable_at = UINT32_MAX; // by the host
    if (starts_unwritten(region)) {
        region->shadow->unwritten_bytes = region->size;
        region->shadow->written = vgpu_needed(vgpu_zeroed_bytes(bitmap_bytes(region)));
    }
}

void vgpu_on_region_released(vgpu_gpu *gpu, vgpu_region *region) {
    vgpu_watch_release(gpu, region);
    vgpu_shadow *shadow = region->shadow;
    if (!shadow)
        return;
    for (int cell = 0; cell < CELLS; cell++)
        vgpu_free_bytes(shadow->cells[cell].times, 2 * shadow->words * sizeof(uint32_t));
    forget_origins(shadow);
    vgpu_forget_flags(shadow);
    vgpu_free_bytes(shadow->flag_of_word, shadow->words * sizeof(void *));
    vgpu_free_bytes(shadow->written, bitmap_bytes(region));
    vgpu_free_visits(shadow->visits);
    vgpu_forget_transfers(&shadow->transfers);
    free(shadow);
    region->shadow = NULL;
}
