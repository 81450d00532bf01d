// Copies and fills. The device cannot reach pageable memory, so the client moves that end of a copy
// through the staging buffers, with COMMAND_STAGED_BYTES, before its call returns.
#ifndef VGPU_DEVICE_COPIES_H
#define VGPU_DEVICE_COPIES_H

#include "device/queue.h"

typedef struct {
    vgpu_copy_role role; // ROLE_NONE between copies
    vgpu_box box;        // the device's end
    vgpu_box_size size;
    uint64_t done;
    // Unless NULL, a copy that must wait in its stream, and so takes the bytes into a buffer.
    struct vgpu_copy_work *waiting;
} vgpu_staged_copy;

// A graph's copy to or from pageable memory waits at its place until the client comes for it.
typedef struct {
    struct vgpu_copy_work *work;   // the first that is waiting, or NULL
    vgpu_copy_arguments arguments; // a reply's payload
} vgpu_due_copy;

void vgpu_drop_staged_copy(vgpu_device *device);

#endif
