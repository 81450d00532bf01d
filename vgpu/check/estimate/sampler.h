// The part of samples.h that runs on every access.
#ifndef VGPU_CHECK_ESTIMATE_SAMPLER_H
#define VGPU_CHECK_ESTIMATE_SAMPLER_H

#include "check/state.h"

HOT void sample_lines(const vgpu_access *access) {
    const uint64_t first_line = access->origin / CACHE_LINE_BYTES;
    vgpu_vector lines[LANES / VECTOR_WORDS];
    uint32_t sampled = 0, in_odd_sector = 0, in_upper_half = 0; // lanes
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector offsets =
            vector_at(access->pattern->offsets + i) + (uint32_t)(access->origin % CACHE_LINE_BYTES);
        lines[i / VECTOR_WORDS] = offsets / CACHE_LINE_BYTES;
        sampled |= vector_truths((vgpu_vector)IS_IN_SAMPLE(
                       lines[i / VECTOR_WORDS] + (uint32_t)first_line, LINES_FOR_A_SAMPLE))
                   << i;
        in_odd_sector |= vector_mask(offsets & SECTOR_BYTES) << i;
        in_upper_half |= vector_mask(offsets & 2 * SECTOR_BYTES) << i;
    }
    for (uint32_t left = sampled & pattern_lanes(access->pattern), served; left; left &= ~served) {
        const uint32_t line = ((const uint32_t *)lines)[first_lane(left)];
        served = 0;
        FOR_EACH_VECTOR (i, LANES)
            served |= vector_truths((vgpu_vector)(lines[i / VECTOR_WORDS] == line)) << i & left;
        const uint32_t lower = served & ~in_upper_half, upper = served & in_upper_half;
        const uint32_t by_sector[LINE_SECTORS] = {lower & ~in_odd_sector, lower & in_odd_sector,
                                                  upper & ~in_odd_sector, upper & in_odd_sector};
        uint32_t sectors = 0;
        for (uint32_t i = 0; i < LINE_SECTORS; i++)
            sectors |= (uint32_t)(by_sector[i] != 0) << i;
        vgpu_sample_line(access, first_line + line, sectors);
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
