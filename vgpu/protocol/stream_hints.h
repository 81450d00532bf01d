// A stream's attributes. They steer a card's caches and scheduling and change no result, so the
// device only keeps them. All zeros is how a stream starts.
#ifndef VGPU_PROTOCOL_STREAM_HINTS_H
#define VGPU_PROTOCOL_STREAM_HINTS_H

#include <stdint.h>

typedef struct {
    uint64_t base, bytes;
    float hit_ratio;
    uint32_t on_hit, on_miss; // each a cudaAccessProperty
} vgpu_access_window;

typedef struct {
    vgpu_access_window window;
    uint32_t wait_policy; // a cudaSynchronizationPolicy, or 0 until one is set
    uint32_t domain;      // a cudaLaunchMemSyncDomain
    uint8_t has_domain_map, default_domain, remote_domain;
} vgpu_stream_hints;

#endif
