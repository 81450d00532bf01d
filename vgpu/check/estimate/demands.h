// What each instruction of a launch asked of the card.
#ifndef VGPU_CHECK_ESTIMATE_DEMANDS_H
#define VGPU_CHECK_ESTIMATE_DEMANDS_H

#include "check/estimate/caches.h"

// Of any number of instructions. Starts as zeros.
typedef struct {
    double cycles[UNIT_COUNT]; // those of multiprocessors' units are summed over them all
    // For saying why.
    double issues, threads;
    double shared_passes, fewest_shared_passes; // with shuffles
    double global_passes, fewest_global_passes;
    double constant_requests;
    double sectors, fewest_sectors, bytes_used;
    double l2_bytes, dram_bytes, cold_dram_bytes;
    double global_atomics, shared_atomics;
} vgpu_demand;

// A launch that has ended, with what the caches made of its traffic.
typedef struct {
    const vgpu_launch *launch;
    const vgpu_site_flow *flows; // by site
} vgpu_evidence;

// Adds all that the op did in the launch. Returns the mean latency of its accesses, or 0.
double vgpu_add_demand(vgpu_demand *demand, const vgpu_evidence *evidence, const vgpu_op *op);

// The cycles for which the busiest place in L2 does atomics.
double vgpu_hot_spot_cycles(const vgpu_launch *launch);

#endif
