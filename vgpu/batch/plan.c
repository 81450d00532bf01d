// Makes the copy of a kernel that workers run. In it, each instruction that has or may have an
// effect outside its block spoils the batch. A printf or an assert that never runs thus costs
// nothing.
#include "batch/worker.h"
#include "exec/ops/special.h"
#include "exec/steps.h"

static void spoil(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    (void)instruction, (void)mask;
    vgpu_spoil_batch(warp);
}

static bool reaches_outside(const vgpu_kernel *kernel, uint32_t number) {
    const vgpu_ptx_source source = kernel->sources[number];
    const vgpu_instruction *at = &kernel->code[number];
    if (at->run == vgpu_read_clock || at->run == vgpu_run_unsupported)
        return true;
    return source.routine &&
           !vgpu_has_plain_effects(&source.routine->function->instructions[source.number]);
}

static const vgpu_kernel *copy_for_workers(vgpu_arena *arena, const vgpu_kernel *kernel) {
    vgpu_kernel *copy = vgpu_arena_copy(arena, kernel, 1, sizeof *kernel);
    copy->code = vgpu_arena_copy(arena, kernel->code, kernel->length, sizeof *kernel->code);
    for (uint32_t i = 0; i < kernel->length; i++) {
        if (!reaches_outside(kernel, i))
            continue;
        if (kernel->code[i].control != CONTROL_NONE &&
            kernel->code[i].control != CONTROL_COLLECTIVE)
            return NULL;
        copy->code[i].run = spoil;
        copy->code[i].only_computes = false;
        if (copy->code[i].control == CONTROL_NONE)
            copy->code[i].step = STEP_GENERAL;
    }
    return copy;
}

// The log of such a kernel's block is the same, once sorted by warp, in whatever order its warps
// ran. So they may stay in lockstep through accesses that are logged.
static bool is_timeless(const vgpu_kernel *kernel) {
    for (const vgpu_instruction *at = kernel->code; at < kernel->code + kernel->length; at++) {
        const bool is_weak = at->accesses_memory && at->site->strength == STRENGTH_WEAK;
        if (!at->only_computes && !is_weak && at->run != spoil && at->control != CONTROL_BRANCH &&
            at->control != CONTROL_EXIT)
            return false;
    }
    return !kernel->shared_array_count;
}

vgpu_batch_plan *vgpu_plan_of(vgpu_batches *batches, vgpu_launch *launch) {
    if (launch->batch_plan)
        return launch->batch_plan;
    vgpu_batch_plan *plan = vgpu_arena_take(&batches->plans, 1, sizeof *plan);
    const vgpu_kernel_order order = launch->checks->order;
    plan->patterns_left = PATTERNS_PER_KERNEL;
    if (!(launch->kernel->features & ~FEATURE_COPIES) && !order.releases && !order.looks_back)
        plan->kernel = copy_for_workers(&batches->plans, launch->kernel);
    plan->is_timeless = plan->kernel && is_timeless(plan->kernel);
    return launch->batch_plan = plan;
}
