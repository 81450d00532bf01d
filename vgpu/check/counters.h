// What kernels cost, per kernel and per source line. docs/counters.md defines each count.
#ifndef VGPU_CHECK_COUNTERS_H
#define VGPU_CHECK_COUNTERS_H

#include <stdint.h>

#include <cJSON.h>

// Counts the current operation, a library call, as a launch of a kernel with its name.
void vgpu_count_library_call(uint64_t loaded_bytes, uint64_t stored_bytes, uint64_t flops);

// The report's `kernels` array.
cJSON *vgpu_kernels_json(void);

#endif
