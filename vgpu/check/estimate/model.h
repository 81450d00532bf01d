// A launch's time, from its demands on the card's units and from its latency.
#ifndef VGPU_CHECK_ESTIMATE_MODEL_H
#define VGPU_CHECK_ESTIMATE_MODEL_H

#include "check/estimate/demands.h"

typedef struct {
    vgpu_evidence evidence;
    vgpu_demand demand;
    double blocks, multiprocessors; // that it used
    double resident_warps;          // on one of those
    double cycles[LIMIT_COUNT];     // that each would take if nothing else took any
    double total_cycles;
    bool has_hot_spot; // atomics on a few addresses take longer than all of them would if spread
    vgpu_limit busiest_unit, limit;
} vgpu_launch_model;

// reasons.c
vgpu_diagnosis vgpu_explain(const vgpu_launch_model *model);
const char *vgpu_limit_name(vgpu_limit limit);

#endif
