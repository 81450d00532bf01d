// A block's warps and shared arrays. One set serves block after block.
#include <stdlib.h>

#include "exec/addresses.h"
#include "exec/events.h"
#include "exec/variants.h"

// As a float of any size, these bytes are finite and far from zero.
enum { SHARED_JUNK = 0x4B };

static void free_shared_array(vgpu_region *array) {
    if (array->bytes)
        vgpu_on_region_released(array);
    free(array->bytes);
}

static void prepare_shared_array(vgpu_block *block, uint32_t index) {
    const vgpu_shared_array *declared = &block->run->kernel->shared_arrays[index];
    uint32_t size = declared->dynamic ? block->run->request->dynamic_shared_bytes : declared->size;
    vgpu_region *array = &block->shared[index];
    if (array->bytes && array->size == size)
        return;
    free_shared_array(array);
    *array = (vgpu_region){.address = SHARED_WINDOW + shared_array_address(index),
                           .size = size,
                           .bytes = vgpu_needed(aligned_alloc(64, (size / 64 + 1) * 64UL)),
                           .kind = REGION_SHARED,
                           .name = declared->name};
    vgpu_on_region_created(array);
}

static void prepare_warp(vgpu_block *block, uint32_t index) {
    uint32_t bytes = block->run->kernel->warp_bytes;
    if (!block->warps[index])
        block->warps[index] = memset(vgpu_needed(aligned_alloc(64, bytes)), 0, bytes);
    vgpu_warp *warp = block->warps[index];
    warp->block = block;
    warp->index = index;
    warp->always = ALL_LANES;
    vgpu_reset_stacks(warp, block->run->kernel->main);
    vgpu_fill_presets(warp, true);
}

vgpu_block *vgpu_prepare_block(vgpu_run *run) {
    vgpu_kernel *kernel = run->kernel;
    vgpu_block *block = kernel->spare_block;
    kernel->spare_block = NULL;
    if (!block) {
        block = vgpu_needed(calloc(1, sizeof *block));
        block->shared_count = kernel->shared_array_count;
        block->shared = vgpu_needed(calloc(block->shared_count + 1, sizeof *block->shared));
    }
    block->run = run;
    block->warp_count = (run->block_threads + LANES - 1) / LANES;
    for (uint32_t i = 0; i < block->shared_count; i++)
        prepare_shared_array(block, i);
    for (uint32_t i = 0; i < block->warp_count; i++)
        prepare_warp(block, i);
    return block;
}

void vgpu_retire_block(vgpu_block *block) {
    vgpu_kernel *kernel = block->run->kernel;
    if (!kernel->spare_block) {
        kernel->spare_block = block;
        return;
    }
    for (uint32_t i = 0; i < block->shared_count; i++)
        free_shared_array(&block->shared[i]);
    for (uint32_t i = 0; i < MOST_WARPS && block->warps[i]; i++) {
        vgpu_unwind(block->warps[i], ALL_LANES);
        free(block->warps[i]->stacks);
        free(block->warps[i]);
    }
    free(block->shared);
    free(block);
}

void vgpu_start_block(vgpu_block *block, uint64_t index) {
    const vgpu_run *run = block->run;
    block->index = index;
    memset(block->arrivals, 0, sizeof block->arrivals);
    for (uint32_t i = 0; i < block->shared_count; i++)
        memset(block->shared[i].bytes, SHARED_JUNK, block->shared[i].size);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        vgpu_warp *warp = block->warps[i];
        uint32_t threads = run->block_threads - i * LANES;
        warp->live = threads < LANES ? (1U << threads) - 1 : ALL_LANES;
        warp->paths[0] = (vgpu_path){run->kernel->code, warp->live, 0, PATH_READY};
        warp->path_count = 1;
        warp->polls = 0;
        vgpu_fill_presets(warp, false);
    }
    vgpu_on_block_started(block);
}

static _Noreturn void stop_deadlocked(const vgpu_block *block) {
    vgpu_warp *const *warp = block->warps;
    while (!(*warp)->live)
        warp++;
    vgpu_on_deadlock(*warp);
    vgpu_watch_stuck(*warp, (*warp)->paths->at, (*warp)->paths->lanes);
    vgpu_stop(*warp, VGPU_ENDLESS);
}

bool vgpu_advance_block(vgpu_block *block) {
    void (*run_warp)(vgpu_warp *) = vgpu_chosen_variant()->run_warp;
    for (;;) {
        bool live = false, spinning = false;
        for (uint32_t i = 0; i < block->warp_count; i++) {
            vgpu_warp *warp = block->warps[i];
            run_warp(warp);
            spinning |= vgpu_wake_paths(warp, PATH_YIELDED);
            live |= warp->live != 0;
        }
        if (!live)
            return true;
        bool released = vgpu_release_barriers(block);
        if (spinning)
            return false;
        if (!released)
            stop_deadlocked(block);
    }
}
