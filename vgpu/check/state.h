// Where each observer keeps its state: with the GPU, a launch, a warp or a site.
#ifndef VGPU_CHECK_STATE_H
#define VGPU_CHECK_STATE_H

#include "check/counters.h"
#include "check/findings.h"
#include "check/history.h"
#include "check/order.h"
#include "check/race.h"

struct vgpu_checks {
    vgpu_history history;
    vgpu_findings findings;
    vgpu_counters counters;
    vgpu_flags flags;
    vgpu_races races;
};

typedef struct {
    uint32_t who; // its line's number and WHO_ATOMIC; 0 until it first runs
    vgpu_traffic traffic[TRAFFIC_KINDS];
} vgpu_site_checks;

typedef struct vgpu_launch_checks {
    struct vgpu_kernel_counts *counts;
    vgpu_site_checks sites[]; // by number
} vgpu_launch_checks;

typedef struct vgpu_warp_checks {
    vgpu_checks *all;
    vgpu_site_checks *sites; // the launch's
    vgpu_order order;
} vgpu_warp_checks;

HOT vgpu_checks *checks_of(const vgpu_warp *warp) {
    return warp->checks->all;
}

HOT vgpu_order *order_of(const vgpu_warp *warp) {
    return &warp->checks->order;
}

HOT vgpu_site_checks *site_checks_of(const vgpu_access *access) {
    return &access->warp->checks->sites[access->instruction->operands[SITE_NUMBER]];
}

#endif
