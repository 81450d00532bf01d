// Counts the sectors of loads that have no pattern (exec/look_ups.h, exec/walks.h).
#ifndef VGPU_CHECK_GATHER_TRAFFIC_H
#define VGPU_CHECK_GATHER_TRAFFIC_H

#include "check/traffic.h"

// `places` are the lanes' different addresses.
HOT vgpu_request_cost cost_of_gather(uint32_t lanes, uint32_t sectors, uint32_t places) {
    return (vgpu_request_cost){1, lanes, sectors, (4 * places + SECTOR_BYTES - 1) / SECTOR_BYTES};
}

__attribute__((noinline)) static uint32_t count_places(const uint32_t offsets[LANES],
                                                       uint32_t lanes) {
    return count_units(offsets, 0, 4, lanes);
}

HOT vgpu_request_cost cost_of_look_up(uint32_t lanes, const uint32_t offsets[LANES],
                                      uint32_t start) {
    const uint32_t sectors = count_units(offsets, start, SECTOR_BYTES, lanes);
    return cost_of_gather(lanes, sectors, sectors == lanes ? lanes : count_places(offsets, lanes));
}

static inline void study_spread(vgpu_walk *walk) {
    const uint32_t last_lane = LANES - 1 - __builtin_clz(walk->mask);
    walk->spread = SPREAD_SCATTERED;
    walk->places = 0;
    if (walk->offsets[first_lane(walk->mask)] != walk->lowest ||
        walk->offsets[last_lane] != walk->highest)
        return;
    uint32_t from_lowest[LANES], wide_gaps = 0;
    FOR_ALL_LANES (lane)
        from_lowest[lane] = walk->offsets[lane] - walk->lowest;
    if (!find_gaps(walk->gaps, from_lowest, walk->mask))
        return;
    FOR_EACH_VECTOR (i, LANES)
        wide_gaps += lane_count(vector_at_least(vector_at(walk->gaps + i), SECTOR_BYTES));
    walk->spread = 1 + wide_gaps == lane_count(walk->mask) ? SPREAD_APART : SPREAD_ASCENDING;
    if (walk->spread == SPREAD_ASCENDING)
        walk->places = 1 + lane_count(lanes_not_zero(walk->gaps));
}

__attribute__((noinline)) static vgpu_request_cost cost_of_close_walk(vgpu_walk *walk,
                                                                      uint32_t start) {
    const uint32_t lanes = lane_count(walk->mask);
    if (walk->spread == SPREAD_UNKNOWN)
        study_spread(walk);
    if (walk->spread == SPREAD_APART)
        return cost_of_gather(lanes, lanes, lanes);
    const uint32_t sectors =
        walk->spread == SPREAD_SCATTERED
            ? count_units(walk->offsets, start, SECTOR_BYTES, lanes)
            : count_ascending_sectors(walk->offsets, walk->gaps, start % SECTOR_BYTES);
    if (sectors < lanes && !walk->places)
        walk->places = count_places(walk->offsets, lanes);
    return cost_of_gather(lanes, sectors, sectors == lanes ? lanes : walk->places);
}

HOT vgpu_request_cost cost_of_walk(vgpu_walk *walk, uint32_t start) {
    const uint32_t lanes = lane_count(walk->mask);
    return walk->spread == SPREAD_APART ? cost_of_gather(lanes, lanes, lanes)
                                        : cost_of_close_walk(walk, start);
}

#endif
