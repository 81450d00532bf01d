// Where each observer keeps its state: with the GPU, a launch, a block, a warp or a site.
#ifndef VGPU_CHECK_STATE_H
#define VGPU_CHECK_STATE_H

#include "check/counters.h"
#include "check/estimate/samples.h"
#include "check/findings.h"
#include "check/history.h"
#include "check/order.h"
#include "check/race.h"
#include "check/source.h"
#include "check/undefined.h"

struct vgpu_checks {
    vgpu_history history;
    vgpu_findings findings;
    vgpu_counters counters;
    vgpu_estimator estimator;
    vgpu_flows flows;
    vgpu_origins origins;
    vgpu_races races;
};

// The latest array that a site missed.
typedef struct {
    uint32_t launch;
    int line;
    uint64_t address, declaration, number;
} vgpu_stray_array;

typedef struct {
    uint32_t who; // its line's number; 0 until it first runs
    vgpu_class class;
    vgpu_traffic traffic[TRAFFIC_KINDS];
    vgpu_stray_array stray;
    struct vgpu_region_log *log; // a worker's, for the region that it last reached
} vgpu_site_checks;

typedef struct vgpu_launch_checks {
    struct vgpu_kernel_counts *counts;
    vgpu_launch_samples *samples;
    vgpu_kernel_order order;
    vgpu_proofs proofs;
    struct vgpu_step_facts *steps;            // undefined.c's, by instruction; NULL until needed
    struct vgpu_write_targets *write_targets; // read_only.c's; NULL until needed
    vgpu_site_checks sites[];                 // by number
} vgpu_launch_checks;

typedef struct vgpu_block_checks {
    vgpu_block_order order;
    bool has_passed_barrier;
    bool some_returned_early; // before the first barrier
    uint32_t first_to_return;
} vgpu_block_checks;

typedef struct vgpu_warp_checks {
    vgpu_checks *all;
    bool sees_every_access;                  // async/copies.h must
    vgpu_site_checks *sites;                 // the launch's
    struct vgpu_undefined_values *undefined; // NULL until it has held any
    struct vgpu_access_log *log;             // NULL unless it runs in a batch
    vgpu_warp_samples samples;
    vgpu_order order;
} vgpu_warp_checks;

HOT vgpu_checks *checks_of(const vgpu_warp *warp) {
    return warp->checks->all;
}

HOT vgpu_order *order_of(const vgpu_warp *warp) {
    return &warp->checks->order;
}

HOT vgpu_block_order *block_order_of(const vgpu_block *block) {
    return &block->checks->order;
}

HOT bool is_distributed_array(const vgpu_access *access) {
    return access->region->kind == REGION_SHARED &&
           access->warp->block->launch->kernel->features & FEATURE_DISTRIBUTED;
}

HOT vgpu_site_checks *site_checks_of(const vgpu_access *access) {
    return &access->warp->checks->sites[access->instruction->operands[SITE_NUMBER]];
}

#endif
