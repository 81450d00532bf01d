// An observer for a run that is repeated in order to explain it. It keeps a history of what threads
// loaded and stored and of which loads fed which stores, and then answers two questions: where one
// value of the host's came from, and what one thread did. A GPU without a watch pays nothing.
#ifndef VGPU_CHECK_WATCH_WATCH_H
#define VGPU_CHECK_WATCH_WATCH_H

#include <cJSON.h>

#include "exec/gpu.h"

typedef struct vgpu_watch vgpu_watch;

// The question is a JSON object. NULL if it is malformed.
//
//   value    {index, count, columns, channels, size, first, window}: see vgpu_sought_value
//   chosen   {kernel, launch, block, thread}: the thread to report on, if not the value's writer
//   writer   the same: a block to keep in detail, however long the run
//   trace    whether to report the thread's steps, besides what it touched
vgpu_watch *vgpu_create_watch(const char *question);
void vgpu_destroy_watch(vgpu_watch *watch); // after its GPU; it may be NULL

// One end of a copy. Without a region it is the host's ordinary memory.
typedef struct {
    vgpu_region *region;
    uint64_t address;
} vgpu_copy_end;

// Each comes before the bytes change, and does nothing if the GPU has no watch. The operation that
// does the work must be the current one.
void vgpu_watch_copy(vgpu_gpu *gpu, vgpu_copy_end to, vgpu_copy_end from, uint64_t size);
void vgpu_watch_fill(vgpu_gpu *gpu, vgpu_copy_end to, uint64_t size);
void vgpu_watch_library_write(vgpu_gpu *gpu, vgpu_copy_end to, uint64_t size);
void vgpu_watch_release(vgpu_gpu *gpu, vgpu_region *region);

// Call it once, when the program has ended.
cJSON *vgpu_watch_report(vgpu_watch *watch);

#endif
