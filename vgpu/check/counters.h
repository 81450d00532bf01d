// What kernels cost, per kernel and per source line. docs/counters.md defines each count.
#ifndef VGPU_CHECK_COUNTERS_H
#define VGPU_CHECK_COUNTERS_H

#include <stdint.h>

#include <cJSON.h>

#include "exec/warp.h"

void vgpu_count_launch(const vgpu_run *run);
void vgpu_count_barrier(const vgpu_block *block, const vgpu_instruction *barrier);

// Counts the current operation, a library call, as a launch of a kernel with its name.
void vgpu_count_library_call(uint64_t loaded_bytes, uint64_t stored_bytes, uint64_t flops);

// The report's `kernels` array.
cJSON *vgpu_kernels_json(void);

#endif
