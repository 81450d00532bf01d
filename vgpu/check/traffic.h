// Counts each memory request, with its sectors or bank conflicts.
#ifndef VGPU_CHECK_TRAFFIC_H
#define VGPU_CHECK_TRAFFIC_H

#include "check/estimate/sampler.h"
#include "check/state.h"

enum { BANKS = 32 };

// `phase` is the origin's offset in its sector. An inactive lane counts as one that is active: by
// its offset, as the lowest, and by its distance, as the first.
__attribute__((noinline)) static void count_sectors(const vgpu_pattern *pattern, uint32_t phase) {
    vgpu_pattern_costs *known = (vgpu_pattern_costs *)&pattern->costs;
    uint32_t sectors[LANES];
    FOR_ALL_LANES (lane)
        sectors[lane] = (pattern->offsets[lane] + phase) / SECTOR_BYTES;
    const uint32_t count = count_distinct(sectors);
    known->sectors[phase / 4] = count + 1;
    if (known->fewest_sectors)
        return;
    const uint32_t lanes = lane_count(pattern_lanes(pattern));
    const uint32_t places = count == lanes ? lanes : count_distinct(pattern->from_first);
    known->fewest_sectors = (places * pattern_size(pattern) + SECTOR_BYTES - 1) / SECTOR_BYTES + 1;
}

// A pass serves 128 bytes: the whole warp, or half or a quarter of it for wider values.
__attribute__((noinline)) static uint32_t count_conflicts(const vgpu_pattern *pattern) {
    const uint32_t words = (pattern_size(pattern) + 3) / 4, group = LANES / words;
    uint32_t conflicts = 0;
    for (uint32_t start = 0; start < LANES; start += group) {
        uint8_t wanted[BANKS] = {0}, most = 1;
        for (uint32_t left = pattern_lanes(pattern) & ALL_LANES >> (LANES - group) << start;
             left;) {
            uint32_t differences[LANES], word = pattern->offsets[first_lane(left)] / 4;
            FOR_ALL_LANES (lane)
                differences[lane] = pattern->offsets[lane] / 4 ^ word;
            left &= lanes_not_zero(differences);
            most += ++wanted[word % BANKS] > most;
        }
        conflicts += most - 1;
    }
    return conflicts;
}

HOT void count_traffic(const vgpu_access *access, int kind) {
    vgpu_traffic *traffic = &site_checks_of(access)->traffic[kind];
    vgpu_pattern_costs *known = (vgpu_pattern_costs *)&access->pattern->costs;
    sample_access(access, kind_of(access), kind);
    traffic->requests++;
    traffic->threads += lane_count(pattern_lanes(access->pattern));
    if (kind_of(access) == ACCESS_ATOMIC || kind == TRAFFIC_CONSTANT)
        return;
    if (kind == TRAFFIC_SHARED) {
        if (RARELY(!known->bank_conflicts))
            known->bank_conflicts = count_conflicts(access->pattern) + 1;
        traffic->cost += known->bank_conflicts - 1;
        return;
    }
    uint32_t phase = (access->region->address + access->origin) % SECTOR_BYTES;
    if (RARELY(!known->sectors[phase / 4]))
        count_sectors(access->pattern, phase);
    traffic->cost += known->sectors[phase / 4] - 1;
    traffic->ideal += known->fewest_sectors - 1;
}

#endif
