// The cards that a device can pose as. protocol/profiles.c has the numbers, and the grader compiles
// for the same table.
#ifndef VGPU_PROTOCOL_PROFILE_H
#define VGPU_PROTOCOL_PROFILE_H

#include <stddef.h>
#include <stdint.h>

enum { VGPU_WARP_THREADS = 32 };

typedef struct {
    int32_t major, minor; // the compute capability
    int32_t multiprocessors;
    int32_t threads_per_multiprocessor, blocks_per_multiprocessor;
    int32_t registers_per_multiprocessor, shared_bytes_per_multiprocessor;
    int32_t threads_per_block, block_depth, grid_width, grid_height;
    int32_t shared_bytes_per_block, shared_bytes_after_opt_in;
    // Each block takes this much more shared memory for the driver, and all of it in such batches.
    int32_t reserved_shared_bytes, shared_batch_bytes;
    // Blocks in a cluster, without and with cudaFuncAttributeNonPortableClusterSizeAllowed. 0 on a
    // card that has no clusters.
    int32_t cluster_blocks, cluster_blocks_after_opt_in;
    int32_t constant_bytes, pitch_alignment;
    int32_t clock_khz, memory_clock_khz, memory_bus_bits;
    int32_t l2_bytes, persisting_l2_bytes, access_window_bytes;
    int32_t copy_engines, single_to_double_ratio;
    // A copy from pageable memory that is this small has arrived when cudaMemcpy returns.
    int32_t immediate_copy_bytes;
    uint64_t memory_bytes;
    uint64_t heap_bytes, stack_bytes; // until cudaDeviceSetLimit
    char card[16];                    // the product whose numbers these are
} vgpu_profile;

// From the oldest to the newest.
extern const vgpu_profile VGPU_PROFILES[];
extern const size_t VGPU_PROFILE_COUNT;

// As nvcc numbers it: 86 for compute capability 8.6.
static inline int vgpu_capability(const vgpu_profile *profile) {
    return profile->major * 10 + profile->minor;
}

// The newest profile that is no newer than this, or else the oldest. 0 gives the default.
const vgpu_profile *vgpu_nearest_profile(int capability);

// 86 for "sm_86" or "compute_86", and 90 for "sm_90a". 0 for any other text.
int vgpu_parse_architecture(const char *name);

// In a program's environment, it chooses the profile in place of the program's own code.
#define VGPU_ARCHITECTURE_VARIABLE "WB_VGPU_ARCH"

#endif
