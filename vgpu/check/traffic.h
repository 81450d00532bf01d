// Counts each memory request, with its sectors or bank conflicts.
#ifndef VGPU_CHECK_TRAFFIC_H
#define VGPU_CHECK_TRAFFIC_H

#include "check/estimate/sampler.h"
#include "check/state.h"
#include "exec/distinct.h"

enum { BANKS = 32 };

// Whether no lane's address is below that of a lane before it, as in rows of a sparse matrix.
HOT bool ascends(vgpu_pattern *pattern) {
    if (!pattern->costs.ascends) {
        const uint32_t lanes = pattern_lanes(pattern), last = LANES - 1 - __builtin_clz(lanes);
        const bool ascending = pattern->offsets[last] + pattern_size(pattern) == pattern->span &&
                               find_gaps(pattern->gaps, pattern->from_first, lanes);
        pattern->costs.ascends = ascending + 1;
        if (ascending)
            pattern->costs.places = 1 + lane_count(lanes_not_zero(pattern->gaps));
    }
    return pattern->costs.ascends - 1;
}

// A lane begins a new sector if the one before it lies further back than that sector's start.
HOT uint32_t count_ascending_sectors(const uint32_t offsets[LANES], const uint32_t gaps[LANES],
                                     uint32_t phase) {
    uint32_t beginners = 0;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector inside = (vector_at(offsets + i) + phase) % SECTOR_BYTES;
        const vgpu_signed_vector begins =
            (vgpu_signed_vector)vector_at(gaps + i) > (vgpu_signed_vector)inside;
        beginners |= vector_truths((vgpu_vector)begins) << i;
    }
    return 1 + lane_count(beginners);
}

// Finds the places too. An inactive lane counts as an active one: by its offset as the lowest, and
// by its distance as the first.
HOT uint32_t count_scattered_sectors(vgpu_pattern *pattern, uint32_t phase) {
    const uint32_t lanes = lane_count(pattern_lanes(pattern)), size = pattern_size(pattern);
    const uint32_t sectors = count_units(pattern->offsets, phase, SECTOR_BYTES, lanes);
    if (sectors == lanes)
        pattern->costs.places = lanes;
    else if (!pattern->costs.places)
        pattern->costs.places = count_units(pattern->from_first, 0, size, lanes);
    return sectors;
}

// `phase` is the origin's offset in its sector.
__attribute__((noinline)) static vgpu_request_cost cost_in_sectors(vgpu_pattern *pattern,
                                                                   uint32_t phase) {
    const uint32_t sectors = ascends(pattern)
                                 ? count_ascending_sectors(pattern->offsets, pattern->gaps, phase)
                                 : count_scattered_sectors(pattern, phase);
    const uint32_t bytes = pattern->costs.places * pattern_size(pattern);
    return (vgpu_request_cost){1, lane_count(pattern_lanes(pattern)), sectors,
                               (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES};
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

HOT void add_request(vgpu_traffic *traffic, const vgpu_request_cost *cost) {
    _Static_assert(offsetof(vgpu_traffic, ideal) == 3 * sizeof(uint64_t), "in a cost's order");
    add_to_counts((uint64_t *)traffic, (const uint8_t *)cost);
}

HOT void add_requests(vgpu_traffic *traffic, const vgpu_request_cost *cost, uint64_t count) {
    traffic->requests += count;
    traffic->threads += count * cost->threads;
    traffic->cost += count * cost->cost;
    traffic->ideal += count * cost->ideal;
}

// Of a request to global memory with its origin at this address.
HOT const vgpu_request_cost *global_cost(const vgpu_pattern *pattern, uint64_t address) {
    vgpu_pattern *own = (vgpu_pattern *)pattern; // its costs are ours
    vgpu_request_cost *cost = &own->costs.global[address % SECTOR_BYTES / 4];
    if (RARELY(!cost->requests))
        *cost = cost_in_sectors(own, address % SECTOR_BYTES);
    return cost;
}

HOT const vgpu_request_cost *shared_cost(const vgpu_pattern *pattern) {
    vgpu_request_cost *cost = &((vgpu_pattern *)pattern)->costs.shared;
    if (RARELY(!cost->requests))
        *cost =
            (vgpu_request_cost){1, lane_count(pattern_lanes(pattern)), count_conflicts(pattern), 0};
    return cost;
}

// `traffic` is the site's, of that kind.
HOT void count_request(const vgpu_access *access, int kind, vgpu_traffic *traffic) {
    const vgpu_pattern *pattern = access->pattern;
    sample_access(access, kind_of(access), kind);
    if (kind_of(access) == ACCESS_ATOMIC || kind == TRAFFIC_CONSTANT) {
        traffic->requests++;
        traffic->threads += lane_count(pattern_lanes(pattern));
    } else if (kind == TRAFFIC_SHARED) {
        add_request(traffic, shared_cost(pattern));
    } else {
        add_request(traffic, global_cost(pattern, access->region->address + access->origin));
    }
}

HOT void count_traffic(const vgpu_access *access, int kind) {
    count_request(access, kind, &site_checks_of(access)->traffic[kind]);
}

#endif
