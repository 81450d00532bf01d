// To add a profile, add its entry here, in order. Every supported nvcc must know its architecture.
#include "protocol/profile.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_CAPABILITY = 90 };
enum { KIB = 1 << 10, MIB = 1 << 20 };

#define AS_ON_EVERY_CARD                                                                           \
    .registers_per_multiprocessor = 65536, .threads_per_block = 1024, .block_depth = 64,           \
    .grid_width = INT32_MAX, .grid_height = 65535, .shared_bytes_per_block = 48 * KIB,             \
    .constant_bytes = 64 * KIB, .pitch_alignment = 512, .immediate_copy_bytes = 64 * KIB,          \
    .heap_bytes = 8ULL * MIB, .stack_bytes = KIB

const vgpu_profile VGPU_PROFILES[] = {
    {
        AS_ON_EVERY_CARD,
        .card = "T4",
        .major = 7,
        .minor = 5,
        .multiprocessors = 40,
        .threads_per_multiprocessor = 1024,
        .blocks_per_multiprocessor = 16,
        .shared_bytes_per_multiprocessor = 64 * KIB,
        .shared_bytes_after_opt_in = 64 * KIB,
        .shared_batch_bytes = 256,
        .clock_khz = 1590000,
        .memory_clock_khz = 5001000,
        .memory_bus_bits = 256,
        .l2_bytes = 4 * MIB,
        .copy_engines = 3,
        .single_to_double_ratio = 32,
        .memory_bytes = 16ULL << 30,
    },
    {
        AS_ON_EVERY_CARD,
        .card = "A100",
        .major = 8,
        .minor = 0,
        .multiprocessors = 108,
        .threads_per_multiprocessor = 2048,
        .blocks_per_multiprocessor = 32,
        .shared_bytes_per_multiprocessor = 164 * KIB,
        .shared_bytes_after_opt_in = 163 * KIB,
        .reserved_shared_bytes = KIB,
        .shared_batch_bytes = 128,
        .clock_khz = 1410000,
        .memory_clock_khz = 1215000,
        .memory_bus_bits = 5120,
        .l2_bytes = 40 * MIB,
        .persisting_l2_bytes = 25 * MIB,
        .access_window_bytes = 128 * MIB - 4 * KIB,
        .copy_engines = 3,
        .single_to_double_ratio = 2,
        .memory_bytes = 40ULL << 30,
    },
    {
        AS_ON_EVERY_CARD,
        .card = "RTX 3090",
        .major = 8,
        .minor = 6,
        .multiprocessors = 82,
        .threads_per_multiprocessor = 1536,
        .blocks_per_multiprocessor = 16,
        .shared_bytes_per_multiprocessor = 100 * KIB,
        .shared_bytes_after_opt_in = 99 * KIB,
        .reserved_shared_bytes = KIB,
        .shared_batch_bytes = 128,
        .clock_khz = 1695000,
        .memory_clock_khz = 9751000,
        .memory_bus_bits = 384,
        .l2_bytes = 6 * MIB,
        .persisting_l2_bytes = 4224 * KIB,
        .access_window_bytes = 128 * MIB - 4 * KIB,
        .copy_engines = 2,
        .single_to_double_ratio = 64,
        .memory_bytes = 24ULL << 30,
    },
    {
        AS_ON_EVERY_CARD,
        .card = "L4",
        .major = 8,
        .minor = 9,
        .multiprocessors = 58,
        .threads_per_multiprocessor = 1536,
        .blocks_per_multiprocessor = 24,
        .shared_bytes_per_multiprocessor = 100 * KIB,
        .shared_bytes_after_opt_in = 99 * KIB,
        .reserved_shared_bytes = KIB,
        .shared_batch_bytes = 128,
        .clock_khz = 2040000,
        .memory_clock_khz = 6251000,
        .memory_bus_bits = 192,
        .l2_bytes = 48 * MIB,
        .persisting_l2_bytes = 33 * MIB,
        .access_window_bytes = 128 * MIB - 4 * KIB,
        .copy_engines = 2,
        .single_to_double_ratio = 64,
        .memory_bytes = 24ULL << 30,
    },
    {
        AS_ON_EVERY_CARD,
        .card = "H100",
        .major = 9,
        .minor = 0,
        .multiprocessors = 132,
        .threads_per_multiprocessor = 2048,
        .blocks_per_multiprocessor = 32,
        .shared_bytes_per_multiprocessor = 228 * KIB,
        .shared_bytes_after_opt_in = 227 * KIB,
        .reserved_shared_bytes = KIB,
        .shared_batch_bytes = 128,
        .cluster_blocks = 8,
        .cluster_blocks_after_opt_in = 16,
        .clock_khz = 1980000,
        .memory_clock_khz = 2619000,
        .memory_bus_bits = 5120,
        .l2_bytes = 50 * MIB,
        .persisting_l2_bytes = 32000 * KIB,
        .access_window_bytes = 128 * MIB,
        .copy_engines = 3,
        .single_to_double_ratio = 2,
        .memory_bytes = 80ULL << 30,
    },
};

const size_t VGPU_PROFILE_COUNT = sizeof VGPU_PROFILES / sizeof *VGPU_PROFILES;

const vgpu_profile *vgpu_nearest_profile(int capability) {
    const int wanted = capability ?: DEFAULT_CAPABILITY;
    const vgpu_profile *nearest = &VGPU_PROFILES[VGPU_PROFILE_COUNT - 1];
    while (nearest > VGPU_PROFILES && vgpu_capability(nearest) > wanted)
        nearest--;
    return nearest;
}

int vgpu_parse_architecture(const char *name) {
    if (strncmp(name, "sm_", strlen("sm_")) != 0 &&
        strncmp(name, "compute_", strlen("compute_")) != 0)
        return 0;
    char *end;
    const long number = strtol(strchr(name, '_') + 1, &end, 10);
    end += islower((unsigned char)*end) != 0;
    return number >= 10 && number <= 999 && !*end ? (int)number : 0;
}
