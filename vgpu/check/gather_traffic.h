// Counts the sectors of loads that have no pattern (exec/look_ups.h, exec/walks.h).
#ifndef VGPU_CHECK_GATHER_TRAFFIC_H
#define VGPU_CHECK_GATHER_TRAFFIC_H

#include "check/traffic.h"

// `places` are the lanes' different addresses.
HOT void add_gather(vgpu_traffic *traffic, uint32_t lanes, uint32_t sectors, uint32_t places) {
    traffic->requests++;
    traffic->threads += lanes;
    traffic->cost += sectors;
    traffic->ideal += (4 * places + SECTOR_BYTES - 1) / SECTOR_BYTES;
}

__attribute__((noinline)) static uint32_t count_places(const uint32_t offsets[LANES],
                                                       uint32_t lanes) {
    return count_units(offsets, 0, 4, lanes);
}

HOT void count_look_up(vgpu_traffic *traffic, uint32_t lanes, const uint32_t offsets[LANES],
                       uint32_t start) {
    const uint32_t sectors = count_units(offsets, start, SECTOR_BYTES, lanes);
    add_gather(traffic, lanes, sectors, sectors == lanes ? lanes : count_places(offsets, lanes));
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
    walk->places = 1 + lane_count(lanes_not_zero(walk->gaps));
    walk->spread = 1 + wide_gaps == lane_count(walk->mask) ? SPREAD_APART : SPREAD_ASCENDING;
}

__attribute__((noinline)) static void count_close_walk(vgpu_traffic *traffic, vgpu_walk *walk,
                                                       uint32_t start) {
    const uint32_t lanes = lane_count(walk->mask);
    if (walk->spread == SPREAD_UNKNOWN)
        study_spread(walk);
    const uint32_t sectors =
        walk->spread == SPREAD_SCATTERED
            ? count_units(walk->offsets, start, SECTOR_BYTES, lanes)
            : count_ascending_sectors(walk->offsets, walk->gaps, start % SECTOR_BYTES);
    if (sectors < lanes && !walk->places)
        walk->places = count_places(walk->offsets, lanes);
    add_gather(traffic, lanes, sectors, sectors == lanes ? lanes : walk->places);
}

HOT void count_walk(vgpu_traffic *traffic, vgpu_walk *walk, uint32_t start) {
    const uint32_t lanes = lane_count(walk->mask);
    if (walk->spread == SPREAD_APART)
        add_gather(traffic, lanes, lanes, lanes);
    else
        count_close_walk(traffic, walk, start);
}

#endif
