// How fast a profile's card is: the constants of the estimate (docs/estimate.md). Each comes from a
// microbenchmark in bench/card, and none from a kernel that the estimate is judged on.
#ifndef VGPU_PROTOCOL_RATES_H
#define VGPU_PROTOCOL_RATES_H

#include "protocol/profile.h"

// Of one instruction of one warp, in the multiprocessor's cycles.
typedef struct {
    double cycles;  // that it takes from a multiprocessor with many warps
    double latency; // until an instruction that needs its result can start
} vgpu_rate;

// How fast a level of memory moves 32-byte sectors and, however little is used of them, 128-byte
// lines. Both are in cycles for one.
typedef struct {
    double sector, line;
} vgpu_transfer_rate;

typedef struct {
    double products_per_cycle, latency;
} vgpu_tensor_rate;

typedef struct {
    const char *card; // that was measured
    int capability;   // of the profile that they belong to
    double cycles_per_microsecond;

    vgpu_rate single_fma, double_fma, half_fma, integer_multiply, integer_logic, long_multiply;
    vgpu_rate special, single_divide, single_root, double_divide, double_root;
    vgpu_rate integer_divide, long_divide;
    vgpu_rate shuffle, vote, warp_reduce, match, barrier, fence, texture;
    vgpu_rate block; // to start one, and from the end of one to the start of the next
    double branch_latency;
    vgpu_tensor_rate tensor_byte, tensor_half, tensor_tf32, tensor_double;

    // In a multiprocessor's cycles. A pass of L1 or shared memory takes one.
    double l1_line, constant_address, shared_atomic, shared_retried_atomic;
    vgpu_transfer_rate port_read, port_write; // between it and L2
    // In the whole card's.
    vgpu_transfer_rate l2_read, l2_write, dram_read, dram_write;
    double atomic_sector;     // spread over L2
    double atomic_same_chunk; // within 512 bytes
    double float_atomic_same_sector;

    double shared_latency, l1_latency, l2_latency, dram_latency;
    double l1_bytes, l2_bytes; // that a second pass still finds there
    double overlap_exponent;   // see model.c

    // In microseconds.
    double launch, event, copy;                // on the card
    double host_launch, host_event, host_wait; // on the host
    double library_call;
    // For each microsecond.
    double pinned_bytes, pageable_bytes_to_device, pageable_bytes_to_host;
    double library_half_flops, library_single_flops, library_double_flops;
} vgpu_rates;

// Only one card has been measured, so the estimate is for that card under every profile.
extern const vgpu_rates VGPU_RATES;

static inline const vgpu_profile *vgpu_measured_profile(void) {
    return vgpu_nearest_profile(VGPU_RATES.capability);
}

static inline double vgpu_dram_bytes_per_microsecond(void) {
    return 32 * VGPU_RATES.cycles_per_microsecond / VGPU_RATES.dram_read.sector;
}

// What users are told of the estimate's error. tests/estimate checks that it is no more.
#define VGPU_MEDIAN_ERROR 0.15

#endif
