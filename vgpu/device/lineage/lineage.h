// Which launches the host's results came from (docs/virtual-gpu-internals.md).
//
// Each byte remembers the operation that last wrote it, and each operation those whose bytes it
// read. A *read-back* is an operation that hands what kernels made to the host: a copy, a library
// call with a result, or a launch that writes pinned or managed memory. The device cannot see what
// the host then does, so wb runs the program again with some read-backs disturbed.
//
// Unless the device's options ask for lineage, every function here returns at once.
#ifndef VGPU_DEVICE_LINEAGE_LINEAGE_H
#define VGPU_DEVICE_LINEAGE_LINEAGE_H

#include "device/queue.h"

typedef struct vgpu_lineage vgpu_lineage;

// Sets the interpreter's hook, so the GPU must exist.
void vgpu_open_lineage(vgpu_device *device);
void vgpu_close_lineage(vgpu_device *device);

// Work that touches memory is about to have its first turn, or has finished.
void vgpu_lineage_begin(vgpu_device *device, vgpu_work *work);
void vgpu_lineage_end(vgpu_device *device, const vgpu_work *work);

// The work is running a child of the launch with that number, which gave it its arguments.
void vgpu_lineage_add_parent(vgpu_device *device, const vgpu_work *work, uint32_t parent);

// One row of the running copy. A region is NULL for pageable memory; `from` also for a fill.
void vgpu_lineage_copy(vgpu_device *device, const vgpu_region *to, uint64_t target,
                       const vgpu_region *from, vgpu_range source);
// The running copy crosses between the host and the device.
void vgpu_lineage_transfer(vgpu_device *device, uint64_t bytes);
// These bytes of the latest copy to pageable memory are in `buffer`, on their way to the host.
void vgpu_lineage_deliver(vgpu_device *device, const vgpu_region *from, vgpu_range source,
                          uint8_t *buffer);

// For the running library call.
void vgpu_lineage_read(vgpu_device *device, const vgpu_region *region, vgpu_range bytes);
void vgpu_lineage_write(vgpu_device *device, const vgpu_region *region, vgpu_range bytes);
void vgpu_lineage_return(vgpu_device *device, void *result, size_t size);
void vgpu_lineage_count_call(vgpu_device *device, uint64_t loaded_bytes, uint64_t stored_bytes,
                             uint64_t flops);

// Just before vgpu_end_launch.
void vgpu_lineage_count_launch(vgpu_device *device, const vgpu_work *work,
                               const vgpu_launch *launch);

// The region is about to be freed.
void vgpu_lineage_forget(vgpu_device *device, const vgpu_region *region);

// Whether any read-back is to be disturbed. That is done in place, so none may be held back.
bool vgpu_lineage_disturbs(const vgpu_device *device);

// Adds `read_backs`, `all_kernels` and `answer_kernels`.
void vgpu_lineage_report(const vgpu_device *device, cJSON *report);

#endif
