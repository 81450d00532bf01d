// Asynchronous copies to pinned memory, held back until the host waits for them, so that a program
// which forgets to wait reads old values, as it would on a GPU.
#ifndef VGPU_RUNTIME_ARRIVALS_H
#define VGPU_RUNTIME_ARRIVALS_H

#include "check/operations.h"

// Keeps a copy of the bytes, which arrive at `to` once the host has reached `done`.
void vgpu_hold_back(uint8_t *to, const uint8_t *bytes, size_t size, const vgpu_clock *done);

void vgpu_deliver_awaited(const vgpu_clock *host);

// Device work is about to use these bytes of pinned memory, and must find them up to date.
void vgpu_deliver_for_device(const vgpu_region *region, uint64_t offset, uint64_t size);

void vgpu_report_unawaited_copies(void);

#endif
