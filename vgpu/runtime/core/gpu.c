#include "runtime/core/gpu.h"

#include <time.h>

#include "runtime/core/guards.h"
#include "runtime/core/host_regions.h"
#include "runtime/core/in_flight.h"

vgpu_gpu *vgpu_the_gpu;
vgpu_checks *vgpu_the_checks;
double vgpu_patience_seconds = 20;

static vgpu_launch *running;
static vgpu_progress latest;
static double stalled_since;

vgpu_region *vgpu_allocate_any(vgpu_region_kind kind, void *bytes, uint64_t size,
                               vgpu_place place) {
    if (kind != REGION_MANAGED && kind != REGION_PINNED)
        return vgpu_allocate(vgpu_the_gpu, kind, size, place);
    vgpu_region *region = vgpu_add_host_region(bytes, size);
    if (region) {
        region->kind = kind;
        region->allocated_at = place;
        vgpu_on_region_created(vgpu_the_gpu, region);
    }
    return region;
}

void vgpu_release_any(vgpu_region *region, vgpu_place place) {
    if (region->kind != REGION_MANAGED && region->kind != REGION_PINNED) {
        vgpu_release(vgpu_the_gpu, region, place);
        return;
    }
    vgpu_on_region_released(vgpu_the_gpu, region);
    region->freed_at = place;
    vgpu_release_host_region(region);
    region->bytes = NULL;
}

void vgpu_each_region_anywhere(void (*visit)(vgpu_region *region, void *context), void *context) {
    vgpu_each_region(vgpu_the_gpu, visit, context);
    vgpu_each_host_region(visit, context);
}

static vgpu_region *host_region_near(void *context, uint64_t address) {
    (void)context;
    return vgpu_host_region_near(address);
}

static vgpu_region *allocate_managed(void *context, uint64_t size) {
    (void)context;
    return vgpu_allocate_any(REGION_MANAGED, NULL, size, (vgpu_place){0});
}

static void before_host_access(void *context, vgpu_region *region, uint64_t offset, uint64_t size,
                               bool writes) {
    (void)context, (void)offset, (void)size;
    if (region->kind == REGION_PINNED)
        vgpu_prepare_pinned(region->bytes, region->size, writes);
    else if (writes)
        vgpu_want_guard(region);
}

static void print(void *context, bool to_stderr, const char *text, size_t length) {
    (void)context;
    fwrite(text, 1, length, to_stderr ? stderr : stdout);
    fflush(stdout);
}

static bool carry_on(void *context) {
    (void)context;
    uint64_t done_before = latest.blocks_done;
    latest = vgpu_launch_progress(running);
    if (latest.blocks_done != done_before) {
        stalled_since = 0;
        return true;
    }
    double seconds = (double)clock() / CLOCKS_PER_SEC;
    stalled_since = stalled_since > 0 ? stalled_since : seconds;
    return seconds - stalled_since <= vgpu_patience_seconds;
}

void vgpu_make_the_gpu(void) {
    vgpu_the_checks = vgpu_create_checks();
    vgpu_the_gpu = vgpu_create_gpu(
        (vgpu_limits){VGPU_MULTIPROCESSORS, VGPU_THREADS_PER_MULTIPROCESSOR,
                      VGPU_BLOCKS_PER_MULTIPROCESSOR, 8 << 20, 1024},
        (vgpu_hooks){NULL, host_region_near, allocate_managed, before_host_access, print, carry_on},
        vgpu_the_checks);
}

vgpu_outcome vgpu_run_to_the_end(vgpu_kernel *kernel, vgpu_launch_request request,
                                 void **arguments) {
    static uint8_t packed[1 << 15];
    const vgpu_kernel_facts *facts = vgpu_describe_kernel(kernel);
    for (uint32_t i = 0, used = 0; i < facts->parameter_count; used += facts->parameter_sizes[i++])
        memcpy(packed + used, arguments[i], facts->parameter_sizes[i]);
    request.arguments = packed;
    running = vgpu_start_launch(vgpu_the_gpu, kernel, &request);
    latest = vgpu_launch_progress(running);
    stalled_since = 0;
    vgpu_outcome outcome = VGPU_POLLING;
    while (outcome == VGPU_POLLING || outcome == VGPU_STUCK)
        outcome = vgpu_run_launch(running);
    latest = vgpu_launch_progress(running);
    vgpu_end_launch(running);
    running = NULL;
    return outcome;
}

bool vgpu_running(const char **kernel_name, vgpu_place *place) {
    *kernel_name = latest.kernel;
    *place = latest.place;
    return running;
}
