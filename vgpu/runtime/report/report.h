// The file that WB_VGPU_REPORT names. docs/virtual-gpu.md describes it.
#ifndef VGPU_RUNTIME_REPORT_H
#define VGPU_RUNTIME_REPORT_H

#include <stdbool.h>
#include <stdint.h>

#include "protocol/findings.h"

// What the runtime knows about the run; the checkers hold the findings and the counters.
typedef struct {
    uint64_t host_to_device_bytes, device_to_host_bytes, device_to_device_bytes;
    uint32_t streams;
    bool gave_times;
    vgpu_place latest_launch;
    const char *unsupported;
    const char *endless_kernel;
    vgpu_place endless_at;
    const char *crash;
    vgpu_place crashed_at;
    const char *interruption;
    vgpu_place interrupted_at;
} vgpu_run_facts;

extern vgpu_run_facts vgpu_report;

// Replaces the file in one step, so that a reader never sees half of it. Sets errno on failure.
bool vgpu_write_report(const char *path);

#endif
