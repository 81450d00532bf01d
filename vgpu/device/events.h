// Events: a point in a stream's order, and the time at which the stream reached it.
#ifndef VGPU_DEVICE_EVENTS_H
#define VGPU_DEVICE_EVENTS_H

#include "device/state.h"

// When the host recorded an event.
typedef struct {
    bool was_idle; // the device had nothing queued
    uint64_t jobs; // that it had done
    double seconds;
} vgpu_host_time;

typedef struct {
    vgpu_point point; // its clock has the estimated time
    uint32_t ordinal; // of its GPU
    bool timed, recorded;
    vgpu_host_time host;
} vgpu_stream_event;

cudaError_t vgpu_find_event(vgpu_device *device, uint64_t handle, vgpu_stream_event **event);

// As an event would: what is queued on `later` from now on follows all that `earlier` has so far.
void vgpu_order_streams(vgpu_device *device, vgpu_stream *earlier, vgpu_stream *later);

void vgpu_destroy_event(vgpu_stream_event *event);

#endif
