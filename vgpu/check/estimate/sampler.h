// The part of samples.h that runs on every access.
#ifndef VGPU_CHECK_ESTIMATE_SAMPLER_H
#define VGPU_CHECK_ESTIMATE_SAMPLER_H

#include "check/state.h"

HOT void sample_lines(const vgpu_access *access) {
    const uint64_t first_line = access->origin / CACHE_LINE_BYTES;
    uint32_t lines[LANES], sectors[LANES], sampled[LANES];
    FOR_ALL_LANES (lane) {
        const uint32_t offset = access->pattern->offsets[lane] + access->origin % CACHE_LINE_BYTES;
        lines[lane] = offset / CACHE_LINE_BYTES;
        sectors[lane] = 1U << offset / SECTOR_BYTES % LINE_SECTORS;
        sampled[lane] = is_in_sample((uint32_t)first_line + lines[lane], LINES_FOR_A_SAMPLE);
    }
    for (uint32_t left = lanes_not_zero(sampled) & pattern_lanes(access->pattern); left;) {
        const uint32_t line = lines[first_lane(left)];
        uint32_t read = 0, served = 0;
        FOR_ALL_LANES (lane) {
            const uint32_t bit = lines[lane] == line ? left & LANE_BIT[lane] : 0;
            read |= bit ? sectors[lane] : 0;
            served |= bit;
        }
        vgpu_sample_line(access, first_line + line, read);
        left &= ~served;
    }
}

__attribute__((noinline)) static void sample_request(const vgpu_access *access, int traffic_kind) {
    vgpu_warp_samples *warp = &access->warp->checks->samples;
    if (traffic_kind == TRAFFIC_GLOBAL)
        vgpu_sample_array(access);
    if (traffic_kind == TRAFFIC_GLOBAL && access->site->kind == ACCESS_LOAD)
        sample_lines(access);
    if (--warp->until_probe == 0) {
        warp->until_probe = requests_until_probe(warp, REQUESTS_FOR_A_PROBE);
        vgpu_probe(access, traffic_kind);
    }
    if (warp->requests_left && --warp->requests_left == 0)
        warp->is_sampled = false;
}

__attribute__((noinline)) static void sample_atomic(const vgpu_access *access, int traffic_kind) {
    vgpu_warp_samples *warp = &access->warp->checks->samples;
    warp->until_atomic_probe = requests_until_probe(warp, ATOMICS_FOR_A_PROBE);
    if (traffic_kind == TRAFFIC_GLOBAL)
        vgpu_sample_array(access);
    vgpu_probe(access, traffic_kind);
}

HOT void sample_access(const vgpu_access *access, vgpu_access_kind kind, int traffic_kind) {
    vgpu_warp_samples *warp = &access->warp->checks->samples;
    if (!RARELY(kind == ACCESS_ATOMIC ? --warp->until_atomic_probe == 0 : warp->is_sampled))
        return;
    // A copy, so that the caller's can stay in registers.
    const vgpu_access copy = *access;
    (kind == ACCESS_ATOMIC ? sample_atomic : sample_request)(&copy, traffic_kind);
}

#endif
