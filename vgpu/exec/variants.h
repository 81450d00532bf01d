// The hot code exists once for each vector instruction set; the widest that works is used.
#ifndef VGPU_EXEC_VARIANTS_H
#define VGPU_EXEC_VARIANTS_H

#include "exec/ops/operation.h"

// A look at memory that another thread may change counts 1, and more if it saw that address before.
enum { POLLS_BEFORE_YIELDING = 1024, REPEATED_POLL = 128 };

typedef struct vgpu_variant {
    void (*run_warp)(vgpu_warp *warp);
    const vgpu_operation *operations;
    vgpu_handler *(*access_handler)(const vgpu_site *site);
} vgpu_variant;

const vgpu_variant *vgpu_widest_variant(void);

extern const vgpu_operation WIDE(vgpu_common_operations)[];
vgpu_handler *WIDE(vgpu_access_handler)(const vgpu_site *site);

#endif
