// The PTX behind a decoded instruction, and how values flow through its function. This is worked
// out only when a checker asks, which for most right kernels is never.
#ifndef VGPU_CHECK_SOURCE_H
#define VGPU_CHECK_SOURCE_H

#include "check/checks.h"
#include "exec/kernel.h"
#include "ptx/flow.h"

typedef struct vgpu_function_flow {
    ptx_flow flow;
    ptx_slice variation; // intent.h; has no `flow` until it is needed
    struct vgpu_function_flow *next;
} vgpu_function_flow;

// Starts as zeros.
typedef struct {
    vgpu_function_flow *first;
    vgpu_arena arena;
} vgpu_flows;

typedef struct {
    vgpu_function_flow *function;
    const ptx_flow *flow;
    uint32_t number;
    const ptx_instruction *instruction;
} vgpu_flow_point;

// The instruction must come from one of the PTX's, as every access and conditional branch does.
vgpu_flow_point vgpu_source_of(vgpu_checks *checks, const vgpu_kernel *kernel,
                               const vgpu_instruction *instruction);

void vgpu_destroy_flows(vgpu_flows *flows);

#endif
