// The device runtime: the calls that a kernel's threads make, as nvcc 12 and 13 name them.
#ifndef VGPU_DEVICE_NESTED_CALLS_H
#define VGPU_DEVICE_NESTED_CALLS_H

#include "device/client.h"
#include "device/nested/family.h"
#include "exec/ops/special.h"

// One thread's call.
typedef struct {
    vgpu_device *device;
    vgpu_family *family;
    vgpu_warp *warp;
    const vgpu_instruction *instruction;
    uint32_t lane;
    bool streams_per_thread; // it was compiled with --default-stream per-thread
} vgpu_kernel_call;

static inline uint64_t vgpu_argument(const vgpu_kernel_call *call, uint32_t number) {
    return vgpu_call_argument(call->warp, call->instruction, call->lane, number);
}

static inline void vgpu_read_argument(const vgpu_kernel_call *call, uint32_t number, void *into,
                                      size_t size) {
    vgpu_read_call_argument(call->warp, call->instruction, call->lane, number, into, size);
}

// calls.c. The first is the interpreter's hook, and `context` is the device.
bool vgpu_serve_kernel_call(void *context, vgpu_warp *warp, const vgpu_instruction *instruction,
                            uint32_t lane);
void vgpu_forget_handles_of(vgpu_device *device, vgpu_member *member);
// Stores a result where the call's first argument points.
cudaError_t vgpu_put_result(const vgpu_kernel_call *call, const void *value, size_t size);
// A map's key for the calling thread. Its top bit is set, so that it is no stream's handle.
uint64_t vgpu_thread_key(const vgpu_kernel_call *call);

typedef cudaError_t vgpu_runtime_function(const vgpu_kernel_call *call);

// streams.c
vgpu_runtime_function vgpu_create_device_stream, vgpu_destroy_device_stream;
vgpu_runtime_function vgpu_create_device_event, vgpu_destroy_device_event;
vgpu_runtime_function vgpu_record_device_event, vgpu_follow_device_event;
// Adds a child at the end of a stream. The caller gives it its grid.
cudaError_t vgpu_append_child(const vgpu_kernel_call *call, uint64_t handle, size_t argument_bytes,
                              vgpu_member **child);

// children.c
uint64_t vgpu_get_parameter_buffer(const vgpu_kernel_call *call);
uint64_t vgpu_configure_child(const vgpu_kernel_call *call);
vgpu_runtime_function vgpu_launch_configured_child, vgpu_launch_child;
void vgpu_free_parameter_buffers(vgpu_device *device, vgpu_member *member);
cudaError_t vgpu_find_child_function(const vgpu_kernel_call *call, uint64_t address,
                                     vgpu_function *function);
// `parameters` are laid out as the kernel declares them.
cudaError_t vgpu_queue_child(const vgpu_kernel_call *call, const vgpu_grid *grid,
                             const uint8_t *parameters, uint64_t stream);

// transfers.c
vgpu_runtime_function vgpu_copy_in_kernel, vgpu_copy_2d_in_kernel, vgpu_copy_3d_in_kernel;
vgpu_runtime_function vgpu_fill_in_kernel, vgpu_fill_2d_in_kernel, vgpu_fill_3d_in_kernel;

#endif
