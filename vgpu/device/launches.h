// Launches: checked against the card's limits when they are queued, and run in turns.
#ifndef VGPU_DEVICE_LAUNCHES_H
#define VGPU_DEVICE_LAUNCHES_H

#include "device/state.h"

// A launch from the host, or one from a kernel (nested/family.h).
typedef struct {
    vgpu_kernel *kernel;
    vgpu_launch_request request;
    vgpu_ancestry ancestry;
    vgpu_launch *launch; // from its first turn until it ends
    vgpu_operation_handle operation;
    uint32_t began; // the operation's time
} vgpu_grid;

// Checks a launch against the card's limits, and fills in the request but for its arguments.
cudaError_t vgpu_plan_launch(vgpu_device *device, const vgpu_function *function,
                             const vgpu_launch_shape *asked, vgpu_launch_request *request);

// The work is the host's launch, which is the grid or its ancestor.
vgpu_turn vgpu_give_grid_turn(vgpu_device *device, vgpu_work *work, vgpu_grid *grid);
void vgpu_abandon_grid(vgpu_device *device, vgpu_work *work, vgpu_grid *grid);

// That of the kernel which is calling the device runtime.
struct vgpu_family *vgpu_running_family(const vgpu_device *device);

// The earliest launch that has started and not finished, or NULL.
const vgpu_launch *vgpu_first_open_launch(const vgpu_device *device);

// The interpreter's hook; `context` is the device.
bool vgpu_launch_may_carry_on(void *context);

#endif
