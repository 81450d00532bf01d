#include "dispatch.h"

result run_awaited(rig *r, uint32_t blocks) {
    const vgpu_launch_request request = {.grid = {blocks, 1, 1},
                                         .block = {THREADS, 1, 1},
                                         .arguments = (const uint8_t *)&r->memory->address};
    vgpu_begin_operation(r->checks, "k", (vgpu_place){0}, 0, &r->streams[0]);
    vgpu_seal_operation(r->checks);
    vgpu_launch *launch = vgpu_start_launch(r->gpu, vgpu_find_kernel(r->module, "k"), &request);
    result ran = {.outcome = vgpu_run_launch(launch),
                  .sums = (const uint32_t *)vgpu_find_variable(r->module, "out")->bytes};
    vgpu_counts_of_launch(launch, ran.counts);
    vgpu_end_launch(launch);
    vgpu_end_operation(r->checks);
    for (const vgpu_finding *f = vgpu_first_finding(r->checks); f; f = f->next)
        ran.finding_kinds |= 1U << f->key.kind;
    return ran;
}
