#include "exec/ops/common.h"

#include "exec/variants.h"

#define BUILT_IN_OPERATION(name) {run_##name, STEP_##name},
#define BUILT_IN_ACCESS(name) {WIDE(vgpu_##name), STEP_##name},

const vgpu_built_in WIDE(vgpu_built_in_handlers)[] = {
    BUILT_IN_OPERATIONS(BUILT_IN_OPERATION) BUILT_IN_ACCESSES(BUILT_IN_ACCESS){NULL, STEP_GENERAL},
};

#include "exec/ops/rows.h"

const vgpu_operation WIDE(vgpu_common_operations)[] = {
#include "exec/ops/common.def"
    {.run = NULL},
};
