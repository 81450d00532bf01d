// Streams, events and cuBLAS handles as the program sees them: numbers that are never reused, so
// that a stale or uninitialised one is recognised.
#ifndef VGPU_DEVICE_HANDLES_H
#define VGPU_DEVICE_HANDLES_H

#include "base/map.h"
#include "device/device.h"

typedef struct {
    vgpu_map open;
    uint64_t issued, issued_before_reset;
} vgpu_handles;

// NULL, with a finding, when the handle is not a live one of that kind.
void *vgpu_find_handle(vgpu_device *device, vgpu_handle_kind kind, uint64_t handle);

void vgpu_close_handles(vgpu_device *device, vgpu_gpu_set gpus);
void vgpu_report_leaked_handles(vgpu_device *device);

#endif
