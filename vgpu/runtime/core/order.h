// Work runs at once, in the order of issue. Clocks record the order that a real GPU would promise,
// so that the checkers can tell what might have overlapped.
#ifndef VGPU_RUNTIME_ORDER_H
#define VGPU_RUNTIME_ORDER_H

#include "check/operations.h"
#include "runtime/core/handles.h"

typedef struct {
    uint32_t number;
    unsigned flags;
    int priority;
    bool counted;
    vgpu_clock clock;
} vgpu_stream;

extern const vgpu_handle_kind vgpu_stream_kind;

vgpu_stream vgpu_make_stream(unsigned flags, int priority);
cudaError_t vgpu_find_stream(cudaStream_t handle, vgpu_stream **stream);

// Puts a mark in the stream that follows its earlier work, and `also` unless that is NULL.
const vgpu_clock *vgpu_mark_stream(vgpu_stream *stream, const vgpu_clock *also);

// Brackets one launch, copy, fill or library call.
void vgpu_begin_work(vgpu_stream *stream, const char *name);
void vgpu_end_work(vgpu_stream *stream);
void vgpu_end_kernel(vgpu_stream *stream);

// Counts the stream among those that ran a kernel or a copy.
void vgpu_count_stream(vgpu_stream *stream);

// The host waits. Each returns the device's fault, if it has one.
cudaError_t vgpu_wait_for(const vgpu_clock *clock);
cudaError_t vgpu_wait_for_stream(vgpu_stream *stream);
cudaError_t vgpu_wait_for_device(void);

// The wait that freeing memory implies, which a program rarely means as one.
cudaError_t vgpu_wait_to_clean_up(void);

#endif
