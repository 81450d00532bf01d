#include "dispatch.h"

vgpu_launch *start_awaited(rig *r, uint32_t blocks) {
    const vgpu_launch_request request = {.grid = {blocks, 1, 1},
                                         .block = {THREADS, 1, 1},
                                         .arguments = (const uint8_t *)&r->memory->address};
    vgpu_begin_operation(r->checks, "k", (vgpu_place){0}, 0, &r->streams[0]);
    vgpu_seal_operation(r->checks);
    return vgpu_start_launch(r->gpu, vgpu_find_kernel(r->module, "k"), &request);
}

uint32_t end_awaited(rig *r, vgpu_launch *launch) {
    vgpu_end_launch(launch);
    vgpu_end_operation(r->checks);
    uint32_t kinds = 0;
    for (const vgpu_finding *f = vgpu_first_finding(r->checks); f; f = f->next)
        kinds |= 1U << f->key.kind;
    return kinds;
}

result run_awaited(rig *r, uint32_t blocks) {
    vgpu_launch *launch = start_awaited(r, blocks);
    result ran = {.outcome = vgpu_run_launch(launch),
                  .sums = (const uint32_t *)vgpu_find_variable(r->module, "out")->bytes};
    vgpu_counts_of_launch(launch, ran.counts);
    ran.finding_kinds = end_awaited(r, launch);
    return ran;
}
