// A texture fetch or an asynchronous copy does its loads and stores through helper instructions,
// which the dispatch loop skips because their guards never hold.
#ifndef VGPU_EXEC_HELPERS_H
#define VGPU_EXEC_HELPERS_H

#include "exec/events.h"

// Does for a helper what the dispatch loop does for an instruction, apart from counting it.
static inline void run_helper(vgpu_warp *warp, const vgpu_instruction *helper, uint32_t mask) {
    const vgpu_gpu *gpu = gpu_of(warp);
    if (warp->is_traced) {
        uint32_t *guard = register_at(warp, helper->guard);
        *guard = mask;
        vgpu_on_step(warp, helper, mask);
        *guard = 0;
    }
    if (gpu->hooks.before_instruction)
        gpu->hooks.before_instruction(gpu->hooks.context, warp, helper, mask);
    (gpu->watch ? vgpu_run_watched : helper->run)(warp, helper, mask);
}

#endif
