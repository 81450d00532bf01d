// Which registers a function can read before it has set them.
#ifndef VGPU_PTX_LIVENESS_H
#define VGPU_PTX_LIVENESS_H

#include "ptx/flow.h"

// By register: whether it is live at the function's entry. If one that is not has a single
// definition, that comes before each of its uses on every path.
bool *vgpu_ptx_live_at_entry(vgpu_arena *arena, const ptx_flow *flow);

#endif
