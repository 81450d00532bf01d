// Counts each memory request, with its sectors or bank conflicts.
#ifndef VGPU_CHECK_TRAFFIC_H
#define VGPU_CHECK_TRAFFIC_H

#include "check/estimate/sampler.h"
#include "check/state.h"
#include "exec/distinct.h"

enum { BANKS = 32 };

HOT void note_places(vgpu_pattern *pattern, uint32_t places) {
    pattern->costs.fewest_sectors =
        (places * pattern_size(pattern) + SECTOR_BYTES - 1) / SECTOR_BYTES + 1;
}

// Whether no lane's address is below that of a lane before it, as in rows of a sparse matrix.
HOT bool ascends(vgpu_pattern *pattern) {
    if (!pattern->costs.ascends) {
        const uint32_t lanes = pattern_lanes(pattern), last = LANES - 1 - __builtin_clz(lanes);
        const bool ascending = pattern->offsets[last] + pattern_size(pattern) == pattern->span &&
                               find_gaps(pattern->gaps, pattern->from_first, lanes);
        pattern->costs.ascends = ascending + 1;
        if (ascending)
            note_places(pattern, 1 + lane_count(lanes_not_zero(pattern->gaps)));
    }
    return pattern->costs.ascends - 1;
}

// `phase` is the origin's offset in its sector.
__attribute__((noinline)) static void count_sectors(const vgpu_pattern *given, uint32_t phase) {
    vgpu_pattern *pattern = (vgpu_pattern *)given;
    if (ascends(pattern)) {
        // A lane begins a new sector if the one before lies further back than its sector's start.
        uint32_t beginners = 0;
        FOR_EACH_VECTOR (i, LANES) {
            const vgpu_vector inside = (vector_at(pattern->offsets + i) + phase) % SECTOR_BYTES;
            beginners |= vector_truths((vgpu_vector)((vgpu_signed_vector)vector_at(pattern->gaps + i) >
                                                     (vgpu_signed_vector)inside)) << i;
        }
        pattern->costs.sectors[phase / 4] = 1 + lane_count(beginners) + 1;
        return;
    }
    // An inactive lane counts as an active one: by its offset as the lowest, and by its distance as
    // the first.
    const uint32_t lanes = lane_count(pattern_lanes(pattern)), size = pattern_size(pattern);
    uint32_t units[LANES];
    FOR_ALL_LANES (lane)
        units[lane] = (pattern->offsets[lane] + phase) / SECTOR_BYTES;
    const uint32_t sectors = count_distinct(units, pattern->span / SECTOR_BYTES + 1, lanes);
    pattern->costs.sectors[phase / 4] = sectors + 1;
    if (sectors == lanes) {
        note_places(pattern, lanes);
    } else if (!pattern->costs.fewest_sectors) {
        FOR_ALL_LANES (lane)
            units[lane] = (uint32_t)((int32_t)pattern->from_first[lane] >> __builtin_ctz(size));
        note_places(pattern, count_distinct(units, pattern->span / size, lanes));
    }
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
