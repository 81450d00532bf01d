// How long a warp takes when nothing competes with it.
//
// Within a basic block the assembler starts each instruction as soon as its inputs are ready, so a
// block lasts as long as its longest chain, or as it takes to issue. Results that are still on
// their way at its end delay the block that uses them.
#ifndef VGPU_CHECK_ESTIMATE_LATENCY_H
#define VGPU_CHECK_ESTIMATE_LATENCY_H

#include "check/estimate/listing.h"

// Fills in the launch's `cycles_before`, so that warps' clocks show which of them are the slow
// ones.
void vgpu_set_warp_clocks(vgpu_launch *launch);

typedef struct {
    double mean, longest;
} vgpu_block_cycles;

// Call it when the launch has ended and each op has its `memory_latency`. Sets each op's `blame`.
vgpu_block_cycles vgpu_time_blocks(const vgpu_launch *launch);

#endif
