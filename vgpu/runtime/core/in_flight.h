// Asynchronous copies to and from pinned memory that the host has not yet waited for. Work runs at
// once here, so without these a program that forgets to wait would be right, unlike on a card.
#ifndef VGPU_RUNTIME_IN_FLIGHT_H
#define VGPU_RUNTIME_IN_FLIGHT_H

#include "runtime/core/order.h"

// Keeps a copy of the bytes, which arrive at `to` once the host has waited for the stream.
void vgpu_hold_back(uint8_t *to, const uint8_t *bytes, size_t size, const vgpu_stream *stream);

// The host must leave these bytes alone until it has waited for the stream.
void vgpu_watch_source(const uint8_t *from, size_t size, const vgpu_stream *stream);

void vgpu_land_awaited(const vgpu_clock *host);

// Device work is about to use these bytes of pinned memory, and must find them up to date.
void vgpu_prepare_pinned(const uint8_t *bytes, size_t size, bool writes);

void vgpu_report_unawaited_copies(void);

#endif
