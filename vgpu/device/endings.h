// The ways in which a device stops. After any of them, no more work runs.
#ifndef VGPU_DEVICE_ENDINGS_H
#define VGPU_DEVICE_ENDINGS_H

#include "device/state.h"

// The feature completes the sentence "The virtual GPU cannot run ...". Returns a status to pass on.
cudaError_t vgpu_stop_unsupported(vgpu_device *device, const char *feature);

// A card would have this memory, so it is not the program's failure if the host has not.
static inline cudaError_t vgpu_stop_out_of_memory(vgpu_device *device) {
    return vgpu_stop_unsupported(device, "a program this large in the memory that it has");
}

void vgpu_stop_deadlocked(vgpu_device *device, const vgpu_launch *launch);

// A signal or a limit came while the kernel ran.
void vgpu_stop_interrupted(vgpu_device *device, const vgpu_launch *launch);

#endif
