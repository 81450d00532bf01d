// cudaDeviceSetLimit's settings, and cudaDeviceReset.
#ifndef VGPU_DEVICE_SETTINGS_H
#define VGPU_DEVICE_SETTINGS_H

#include "device/state.h"

// Fails unless the number is a cudaLimit.
cudaError_t vgpu_check_limit(vgpu_device *device, uint64_t limit);

#endif
