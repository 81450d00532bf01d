// The bytes of asynchronous copies to pinned memory that the host has not waited for. They are held
// back, so that a program which forgets to wait gets old values, as it would from a card.
#ifndef VGPU_DEVICE_ARRIVALS_H
#define VGPU_DEVICE_ARRIVALS_H

#include "device/queue.h"

// They never overlap: a new one delivers any that it would overlap, which also bounds their memory.
typedef struct {
    void *by_address;
    TAILQ_HEAD(, vgpu_arrival) by_timeline[VGPU_TIMELINES];
} vgpu_arrivals;

// Keeps a copy of the bytes, which reach `to` once the host has waited for the work. The work's
// operation has ended.
void vgpu_hold_back(vgpu_device *device, const vgpu_work *work, const vgpu_region *region,
                    vgpu_range to, const uint8_t *bytes);

void vgpu_land_awaited(vgpu_device *device);

// Device work is about to use these bytes, and must find them up to date.
void vgpu_land_overlapping(vgpu_device *device, vgpu_range bytes);

// The interpreter's hook; `context` is the device.
bool vgpu_has_no_arrivals(void *context);

void vgpu_drop_arrivals(vgpu_device *device);

#endif
