// A call of cuBLAS, cuFFT or cuRAND while it runs. Its buffers are checked and observed as a
// kernel's are, and it counts as a launch.
#ifndef VGPU_DEVICE_LIBRARIES_CALL_H
#define VGPU_DEVICE_LIBRARIES_CALL_H

#include "device/state.h"

// The causes that a library's findings give.
typedef struct {
    const char *wrong_memory, *overrun;
} vgpu_library_advice;

typedef struct {
    vgpu_device *device;
    vgpu_work *work;
    const vgpu_library_advice *advice;
    bool can_compute; // false once a buffer has proved unusable
    uint64_t loaded_bytes, stored_bytes;
    double flops_per_microsecond; // on a real card; that of single precision unless it is changed
} vgpu_library_call;

typedef enum { UNUSED = 0, READ = 1, WRITTEN = 2, UPDATED = READ | WRITTEN } vgpu_buffer_use;

vgpu_library_call vgpu_begin_library_call(vgpu_device *device, vgpu_work *work,
                                          const vgpu_library_advice *advice);
void vgpu_end_library_call(const vgpu_library_call *call, uint64_t flops);

// The region that holds all these bytes; or NULL, with a finding about the buffer of this name.
vgpu_region *vgpu_reach_buffer(vgpu_library_call *call, const char *name, vgpu_range bytes,
                               size_t alignment);

// Tells the checkers of the use of a box, one slice deep, that has been reached.
void vgpu_observe_buffer(vgpu_library_call *call, vgpu_region *region, vgpu_box box,
                         vgpu_box_size size, vgpu_buffer_use use);

// Does both, and returns the box's bytes, or NULL.
void *vgpu_use_buffer(vgpu_library_call *call, const char *name, vgpu_box box, vgpu_box_size size,
                      size_t alignment, vgpu_buffer_use use);

#endif
