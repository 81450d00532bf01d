// The dispatch loop counts only where lanes enter and leave a straight stretch of code.
#include "exec/steps.h"
#include "exec/warp.h"

void vgpu_settle_tallies(const vgpu_launch *launch) {
    const vgpu_kernel *kernel = launch->kernel;
    vgpu_tally *tallies = launch->tallies;
    // More have entered than left if a handler has stopped the launch.
    vgpu_passage inside = {0};
    for (uint32_t i = 0; i <= kernel->length; i++)
        inside += tallies[i].entered;
    if (inside[PASSAGE_WARPS])
        tallies[launch->latest_handler + 1 - kernel->code].entered -= inside;

    vgpu_passage passed = {0};
    for (uint32_t i = 0; i < kernel->length; i++) {
        passed += tallies[i].entered;
        tallies[i].entered = (vgpu_passage){0};
        if (is_tallied_at_once(kernel->code[i].step))
            continue;
        tallies[i].issues += passed[PASSAGE_WARPS];
        tallies[i].runs += passed[kernel->code[i].control ? PASSAGE_WARPS : PASSAGE_THREADS];
    }
    tallies[kernel->length].entered = (vgpu_passage){0};
}
