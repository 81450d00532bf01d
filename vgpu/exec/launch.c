// A launch's life. An ended one is kept for the kernel's next launch, which then allocates nothing.
#include <stdlib.h>

#include "base/clone.h"
#include "exec/events.h"

enum { GRID_WORKSPACE_BYTES = 32 };

static vgpu_launch *new_launch(vgpu_gpu *gpu, const vgpu_kernel *kernel) {
    vgpu_launch *launch = vgpu_needed(calloc(1, sizeof *launch));
    launch->gpu = gpu;
    launch->kernel = kernel;
    launch->tallies = vgpu_needed(calloc(kernel->length + 1, sizeof *launch->tallies));
    launch->cycles_before = vgpu_needed(calloc(kernel->length + 1, sizeof *launch->cycles_before));
    launch->site_caches = vgpu_needed(calloc(kernel->site_count + 1, sizeof *launch->site_caches));
    launch->parameters = vgpu_needed(
        vgpu_allocate(gpu, REGION_PARAMETERS, kernel->parameter_bytes, (vgpu_place){0}));
    launch->next = gpu->launches;
    gpu->launches = launch;
    vgpu_on_launch_created(launch);
    return launch;
}

static vgpu_launch **spares_of(const vgpu_kernel *kernel) {
    return &kernel->module->spare_launches[kernel->main->function->index];
}

static void copy_arguments(const vgpu_launch *launch, const uint8_t *arguments) {
    for (uint32_t i = 0; i < launch->kernel->facts.parameter_count; i++) {
        vgpu_extent extent = launch->kernel->main->variables[i];
        memcpy(launch->parameters->bytes + extent.offset, arguments, extent.size);
        arguments += extent.size;
    }
}

static void clear_grid_workspace(vgpu_launch *launch) {
    if (!launch->grid_workspace)
        launch->grid_workspace = vgpu_needed(
            vgpu_allocate(launch->gpu, REGION_VARIABLE, GRID_WORKSPACE_BYTES, (vgpu_place){0}));
    memset(launch->grid_workspace->bytes, 0, GRID_WORKSPACE_BYTES);
}

vgpu_launch *vgpu_start_launch(vgpu_gpu *gpu, vgpu_kernel *kernel,
                               const vgpu_launch_request *request) {
    vgpu_launch *launch = *spares_of(kernel);
    if (launch)
        *spares_of(kernel) = launch->next_spare;
    else
        launch = new_launch(gpu, kernel);
    launch->request = *request;
    launch->request.arguments = NULL;
    launch->block_threads = request->block[0] * request->block[1] * request->block[2];
    launch->grid_blocks = (uint64_t)request->grid[0] * request->grid[1] * request->grid[2];
    launch->blocks_started = launch->running = launch->prepared = 0;
    launch->next_batch_at = launch->batch_pause = 0;
    launch->outcome = VGPU_POLLING;
    launch->place = kernel->places[0];
    memset(launch->tallies, 0, kernel->length * sizeof *launch->tallies);
    copy_arguments(launch, request->arguments);
    if (request->cooperative)
        clear_grid_workspace(launch);
    vgpu_on_launch_started(launch);
    return launch;
}

static void clear_site_caches(const vgpu_launch *launch) {
    static const vgpu_pattern NO_PATTERN;
    launch->gpu->patterns->permit_era++;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++)
        launch->site_caches[i] = (vgpu_site_cache){.pattern = &NO_PATTERN};
}

void vgpu_revoke_permits(const vgpu_launch *launch) {
    launch->gpu->patterns->permit_era++;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++) {
        launch->site_caches[i].permit.mask = 0;
        launch->site_caches[i].gathers_from = NULL;
    }
}

vgpu_outcome vgpu_run_launch(vgpu_launch *launch) {
    if (launch->outcome != VGPU_POLLING && launch->outcome != VGPU_STUCK)
        return launch->outcome;
    clear_site_caches(launch); // regions may have come and gone since it last ran
    if (!setjmp(launch->stop))
        launch->outcome = vgpu_run_grid(launch);
    vgpu_settle_tallies(launch);
    return launch->outcome;
}

void vgpu_end_launch(vgpu_launch *launch) {
    vgpu_on_launch_ended(launch);
    while (launch->block_count > 1)
        vgpu_free_block(launch->blocks[--launch->block_count]);
    if (launch->grid_workspace)
        vgpu_release(launch->gpu, launch->grid_workspace, (vgpu_place){0});
    launch->grid_workspace = NULL;
    launch->next_spare = *spares_of(launch->kernel);
    *spares_of(launch->kernel) = launch;
}

void vgpu_free_launches(vgpu_gpu *gpu) {
    while (gpu->launches) {
        vgpu_launch *launch = gpu->launches;
        gpu->launches = launch->next;
        while (launch->block_count)
            vgpu_free_block(launch->blocks[--launch->block_count]);
        vgpu_on_launch_freed(launch);
        free(launch->blocks);
        free(launch->tallies);
        free(launch->cycles_before);
        free(launch->site_caches);
        free(launch);
    }
}

vgpu_launch *vgpu_copy_launch(const vgpu_launch *launch, vgpu_gpu *gpu, const vgpu_kernel *kernel) {
    vgpu_launch *copy = vgpu_clone(launch, sizeof *launch);
    copy->gpu = gpu;
    copy->kernel = kernel;
    copy->blocks = NULL;
    copy->running = copy->prepared = copy->block_count = 0;
    copy->tallies = vgpu_needed(calloc(kernel->length + 1, sizeof *copy->tallies));
    copy->site_caches = vgpu_needed(calloc(kernel->site_count + 1, sizeof *copy->site_caches));
    clear_site_caches(copy);
    vgpu_on_launch_copied(copy, launch);
    return copy;
}

void vgpu_free_launch_copy(vgpu_launch *copy) {
    vgpu_on_launch_freed(copy);
    free(copy->tallies);
    free(copy->site_caches);
    free(copy);
}

void vgpu_merge_counts(vgpu_launch *launch, vgpu_launch *copy) {
    vgpu_settle_tallies(copy);
    for (uint32_t i = 0; i < launch->kernel->length; i++) {
        launch->tallies[i].runs += copy->tallies[i].runs;
        launch->tallies[i].issues += copy->tallies[i].issues;
        launch->tallies[i].splits += copy->tallies[i].splits;
        copy->tallies[i] = (vgpu_tally){0};
    }
    vgpu_on_counts_merged(launch, copy);
}

_Noreturn void vgpu_spoil_batch(const vgpu_warp *warp) {
    longjmp(warp->block->launch->stop, 1);
}

vgpu_progress vgpu_launch_progress(const vgpu_launch *launch) {
    return (vgpu_progress){launch->kernel->facts.name, launch->place,
                           launch->blocks_started - launch->running, launch->grid_blocks};
}

void vgpu_note_place(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    vgpu_place place = vgpu_place_of(warp, first_lane(lanes), at);
    if (place.file)
        warp->block->launch->place = place;
}

_Noreturn void vgpu_stop(const vgpu_warp *warp, vgpu_outcome outcome) {
    warp->block->launch->outcome = outcome;
    vgpu_on_block_paused(warp->block);
    longjmp(warp->block->launch->stop, 1);
}

void vgpu_run_unsupported(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    (void)mask;
    vgpu_set_unsupported_feature(gpu_of(warp), instruction->detail, "");
    vgpu_stop(warp, VGPU_UNSUPPORTED);
}
