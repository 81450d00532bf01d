// Where registers hold values that can still be used.
#ifndef VGPU_PTX_LIVENESS_H
#define VGPU_PTX_LIVENESS_H

#include "ptx/flow.h"

// By register: whether it is live at the function's entry. If one that is not has a single
// definition, that comes before each of its uses on every path.
bool *vgpu_ptx_live_at_entry(vgpu_arena *arena, const ptx_flow *flow);

// By instruction, as is `is_barrier`: whether a value that it sets can be used after a barrier.
bool *vgpu_ptx_live_across_barriers(vgpu_arena *arena, const ptx_flow *flow,
                                    const bool *is_barrier);

#endif
