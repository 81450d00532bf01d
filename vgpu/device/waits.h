// The host's waits. Each returns VGPU_PENDING if the work cannot finish yet, and otherwise the
// device's fault, if it has one. Only a wait lets the host see what the work did.
#ifndef VGPU_DEVICE_WAITS_H
#define VGPU_DEVICE_WAITS_H

#include "device/state.h"

cudaError_t vgpu_wait_for_gpus(vgpu_device *device, vgpu_gpu_set gpus);
cudaError_t vgpu_wait_for_device(vgpu_device *device); // for the selected GPU
cudaError_t vgpu_wait_for_stream(vgpu_device *device, vgpu_stream *stream);

// A card may or may not have finished work that nobody waited for, and a right program copes with
// both. So the first query gets cudaErrorNotReady, and only a later one is a wait.
cudaError_t vgpu_query_point(vgpu_device *device, vgpu_point *point);

// Whether work that is queued on the stream now could start at once.
bool vgpu_is_stream_free(const vgpu_device *device, const vgpu_stream *stream);

// Everything before the clock now happens before what the host does next.
void vgpu_host_reaches(vgpu_device *device, const vgpu_clock *clock);

// Runs all work, and starts a host function if one is due.
void vgpu_run_for_idle_host(vgpu_device *device);

#endif
