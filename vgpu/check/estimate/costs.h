// What a PTX instruction costs once it is machine code. The assembler folds many into their
// neighbours, and expands a few, such as division, into sequences.
#ifndef VGPU_CHECK_ESTIMATE_COSTS_H
#define VGPU_CHECK_ESTIMATE_COSTS_H

#include "check/estimate/estimate.h"
#include "ptx/flow.h"

// For one warp. It leaves out what an access costs in memory.
typedef struct {
    double instructions; // of machine code; 0 if it is folded away
    vgpu_limit unit;     // that executes it, or LIMIT_ISSUE if issuing it is the greater cost
    double cycles;       // of that unit
    double latency;
} vgpu_cost;

vgpu_cost vgpu_cost_of(const ptx_flow *flow, uint32_t number);

#endif
