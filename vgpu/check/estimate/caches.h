// How far each site's traffic to global memory goes: past L1, and past L2.
#ifndef VGPU_CHECK_ESTIMATE_CACHES_H
#define VGPU_CHECK_ESTIMATE_CACHES_H

#include "check/estimate/listing.h"

// Over the whole launch.
typedef struct {
    double lines_each;     // that a request touches
    double sectors, lines; // that go to or come from L2; a sector counts for each turn of an atomic
    double halves;         // of lines that it asks of L2
    double waits_for_l2;   // the chance that a request does
    double waits_for_dram; // the chance that one of those does
    double dram_cycles, dram_bytes;
    double cold_dram_bytes; // if L2 had started empty
    double host_bytes;
} vgpu_site_flow;

// Fills in `flows`, which is by site and starts as zeros, and leaves the launch's arrays in L2.
void vgpu_model_caches(const vgpu_launch *launch, double multiprocessors, vgpu_l2 *l2,
                       vgpu_site_flow *flows);

#endif
