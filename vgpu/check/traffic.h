// Counts each memory request, with its sectors or bank conflicts.
#ifndef VGPU_CHECK_TRAFFIC_H
#define VGPU_CHECK_TRAFFIC_H

#include "check/state.h"

enum { SECTOR_BYTES = 32, BANKS = 32 };

// `phase` is the origin's offset in its sector.
HOT uint32_t count_sectors(const vgpu_pattern *pattern, uint32_t phase) {
    uint32_t sectors[LANES], count = 0;
    FOR_ALL_LANES (lane)
        sectors[lane] = (pattern->offsets[lane] + phase) / SECTOR_BYTES;
    for (uint32_t left = pattern_lanes(pattern); left; count++) {
        uint32_t differences[LANES], sector = sectors[first_lane(left)];
        FOR_ALL_LANES (lane)
            differences[lane] = sectors[lane] ^ sector;
        left &= lanes_not_zero(differences);
    }
    return count;
}

HOT uint32_t fewest_sectors(const vgpu_pattern *pattern) {
    uint32_t bytes = 0;
    for (uint32_t i = 0; i < pattern->piece_count; i++)
        bytes += __builtin_popcountll(pattern->pieces[i].bytes);
    return (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

// A pass serves 128 bytes: the whole warp, or half or a quarter of it for wider values.
HOT uint32_t count_conflicts(const vgpu_pattern *pattern) {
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
    traffic->requests++;
    traffic->threads += lane_count(pattern_lanes(access->pattern));
    if (access->site->kind == ACCESS_ATOMIC || kind == TRAFFIC_CONSTANT)
        return;
    if (kind == TRAFFIC_SHARED) {
        if (RARELY(!known->bank_conflicts))
            known->bank_conflicts = count_conflicts(access->pattern) + 1;
        traffic->cost += known->bank_conflicts - 1;
        return;
    }
    uint32_t phase = (access->region->address + access->origin) % SECTOR_BYTES;
    if (RARELY(!known->sectors[phase / 4])) {
        known->sectors[phase / 4] = count_sectors(access->pattern, phase) + 1;
        known->fewest_sectors = fewest_sectors(access->pattern) + 1;
    }
    traffic->cost += known->sectors[phase / 4] - 1;
    traffic->ideal += known->fewest_sectors - 1;
}

#endif
