#include "rig.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

static vgpu_region *no_region(void *context, uint64_t number) {
    (void)context, (void)number;
    return NULL;
}

static void no_access(void *context, vgpu_region *region, uint64_t offset, uint64_t size,
                      bool writes) {
    (void)context, (void)region, (void)offset, (void)size, (void)writes;
}

static void no_print(void *context, bool to_stderr, const char *text, size_t length) {
    (void)context, (void)to_stderr, (void)text, (void)length;
}

static bool always(void *context) {
    (void)context;
    return true;
}

rig open_rig(const char *body, uint64_t memory_bytes) {
    const vgpu_limits limits = {.multiprocessors = 2,
                                .threads_per_multiprocessor = 1024,
                                .blocks_per_multiprocessor = 16,
                                .stack_bytes = 1024};
    const vgpu_hooks hooks = {.host_region_near = no_region,
                              .allocate_managed = no_region,
                              .before_host_access = no_access,
                              .print = no_print,
                              .carry_on = always};
    // Or else each new GPU's large tables would come from the heap, and have to be cleared.
    mallopt(M_MMAP_THRESHOLD, 1 << 20);
    rig r = {.checks = vgpu_create_checks()};
    r.gpu = vgpu_create_gpu(limits, hooks, r.checks);
    char *text;
    int length = asprintf(
        &text, ".version 8.0\n.target sm_75\n.address_size 64\n.file 1 \"test.cu\"\n%s", body);
    r.module = length > 0 ? vgpu_load_module(r.gpu, text, length, NULL) : NULL;
    if (!r.module) {
        puts(vgpu_unsupported_feature(r.gpu));
        exit(1);
    }
    free(text);
    r.memory = vgpu_allocate(r.gpu, REGION_DEVICE, memory_bytes, (vgpu_place){0});
    vgpu_begin_operation(r.checks, "cudaMemset", (vgpu_place){0}, 0, &r.streams[0]);
    vgpu_observe_write(r.checks, r.memory, 0, memory_bytes);
    vgpu_end_operation(r.checks);
    r.streams[1] = r.streams[2] = r.streams[0];
    return r;
}

void close_rig(rig *r) {
    vgpu_destroy_gpu(r->gpu);
    vgpu_destroy_checks(r->checks);
}

open_launch start_launch(rig *r, const char *kernel, uint32_t blocks, uint32_t threads,
                         int stream) {
    const vgpu_launch_request request = {.grid = {blocks, 1, 1},
                                         .block = {threads, 1, 1},
                                         .arguments = (const uint8_t *)&r->memory->address};
    open_launch open;
    open.operation =
        vgpu_begin_operation(r->checks, kernel, (vgpu_place){0}, stream, &r->streams[stream]);
    open.launch = vgpu_start_launch(r->gpu, vgpu_find_kernel(r->module, kernel), &request);
    vgpu_pause_operation(r->checks);
    return open;
}

vgpu_outcome run_launch(rig *r, open_launch launch) {
    vgpu_resume_operation(r->checks, launch.operation);
    const vgpu_outcome outcome = vgpu_run_launch(launch.launch);
    vgpu_pause_operation(r->checks);
    return outcome;
}

void end_launch(rig *r, open_launch launch) {
    vgpu_resume_operation(r->checks, launch.operation);
    vgpu_end_launch(launch.launch);
    vgpu_end_operation(r->checks);
}

bool run_to_the_end(rig *r, uint32_t blocks, uint32_t threads) {
    const open_launch launch = start_launch(r, "k", blocks, threads, 0);
    vgpu_outcome outcome = VGPU_POLLING;
    while (outcome == VGPU_POLLING)
        outcome = run_launch(r, launch);
    end_launch(r, launch);
    return outcome == VGPU_FINISHED;
}

uint64_t racing_lines(const rig *r) {
    uint64_t lines = 0;
    for (const vgpu_finding *f = vgpu_first_finding(r->checks); f; f = f->next)
        if (f->key.kind == FINDING_RACE)
            lines |= 1ULL << f->key.places[0].line % 64;
    return lines;
}

uint32_t random_below(uint64_t *state, uint32_t bound) {
    *state = *state * 6364136223846793005 + 1442695040888963407;
    return (uint32_t)((*state >> 33 ^ *state >> 48) % bound);
}
