// Adds up the estimates of a kernel's launches.
#ifndef VGPU_CHECK_ESTIMATE_TOTALS_H
#define VGPU_CHECK_ESTIMATE_TOTALS_H

#include "check/estimate/estimate.h"

// Of one launch or library call.
typedef struct {
    double microseconds;
    vgpu_limit limit;
    double occupancy, share_of_peak;
    double share_of_card; // that other streams' kernels cannot have meanwhile
    double dram_bytes;
} vgpu_work_estimate;

// Adds it to the kernel's total and to the estimator's job. If it is the longest yet with its
// limit, gives the diagnosis for the caller to fill in; else NULL.
vgpu_diagnosis *vgpu_add_estimate(vgpu_checks *checks, vgpu_kernel_estimate *total,
                                  const vgpu_work_estimate *estimate);

void vgpu_add_job(vgpu_checks *checks, vgpu_job job);

#endif
