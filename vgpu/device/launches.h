// Launches: checked against the card's limits when they are queued, and run in turns.
#ifndef VGPU_DEVICE_LAUNCHES_H
#define VGPU_DEVICE_LAUNCHES_H

#include "device/state.h"

// The earliest launch that has started and not finished, or NULL.
const vgpu_launch *vgpu_first_open_launch(const vgpu_device *device);

// The interpreter's hook; `context` is the device.
bool vgpu_launch_may_carry_on(void *context);

#endif
