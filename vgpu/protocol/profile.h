// The card that a device poses as. device/profiles.c has the numbers.
#ifndef VGPU_PROTOCOL_PROFILE_H
#define VGPU_PROTOCOL_PROFILE_H

#include <stdint.h>

enum { VGPU_WARP_THREADS = 32 };

typedef struct {
    int32_t major, minor; // the compute capability
    int32_t multiprocessors;
    int32_t threads_per_multiprocessor, blocks_per_multiprocessor;
    int32_t registers_per_multiprocessor, shared_bytes_per_multiprocessor;
    int32_t threads_per_block, block_depth, grid_width, grid_height;
    int32_t shared_bytes_per_block, shared_bytes_after_opt_in;
    int32_t constant_bytes, pitch_alignment;
    int32_t clock_khz, memory_clock_khz, memory_bus_bits, l2_bytes;
    int32_t copy_engines, single_to_double_ratio;
    // A copy from pageable memory that is this small has arrived when cudaMemcpy returns.
    int32_t immediate_copy_bytes;
    uint64_t memory_bytes;
    uint64_t heap_bytes, stack_bytes; // until cudaDeviceSetLimit
} vgpu_profile;

#endif
