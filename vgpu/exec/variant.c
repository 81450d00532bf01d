// The hot code of one vector instruction set.
#include "exec/variants.h"

const vgpu_variant WIDE(vgpu_variant) = {
    WIDE(vgpu_run_warps),         WIDE(vgpu_run_in_lockstep),   WIDE(vgpu_common_operations),
    WIDE(vgpu_built_in_handlers), WIDE(vgpu_access_handler),    WIDE(vgpu_check_global_races),
    WIDE(vgpu_multiply),          WIDE(vgpu_shuffle_whole_warp)};
