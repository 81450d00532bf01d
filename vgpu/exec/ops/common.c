#include "exec/ops/common.h"

#include "exec/variants.h"

#define BUILT_IN(name) {run_##name, STEP_##name},

const vgpu_built_in WIDE(vgpu_built_in_handlers)[] = {
    FIRST_OPERATIONS(BUILT_IN) SECOND_OPERATIONS(BUILT_IN)
        OTHER_OPERATIONS(BUILT_IN){NULL, STEP_GENERAL},
};

#include "exec/ops/rows.h"

const vgpu_operation WIDE(vgpu_common_operations)[] = {
#include "exec/ops/common.def"
    {.run = NULL},
};
