// Counts the different values among a warp's lanes. A gather needs that for every access.
#ifndef VGPU_EXEC_DISTINCT_H
#define VGPU_EXEC_DISTINCT_H

#include "exec/lanes.h"

typedef uint16_t vgpu_half_vector __attribute__((vector_size(4 * VECTOR_WORDS), aligned(2)));

// Each word is compared with all that come before it.
static inline uint32_t count_distinct_words(const uint32_t words[LANES]) {
    uint32_t repeats = 0;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector some = vector_at(words + i);
        const vgpu_signed_vector lanes = (vgpu_signed_vector)vector_at(LANE_NUMBER + i);
        vgpu_vector repeated = {0};
        for (int earlier = 0; earlier < i + VECTOR_WORDS - 1; earlier++)
            repeated |= (vgpu_vector)(some == words[earlier]) & (vgpu_vector)(lanes > earlier);
        repeats += lane_count(vector_truths(repeated));
    }
    return LANES - repeats;
}

// The same for the words' low halves, which takes a third of the time. Copies of the first stand
// before it, so the first always seems to be a repeat.
HOT uint32_t count_distinct_halves(const uint32_t words[LANES]) {
    enum { HALVES = 2 * VECTOR_WORDS };
    uint16_t padded[HALVES + LANES], *halves = padded + HALVES;
    *(vgpu_half_vector *)padded = (vgpu_half_vector){0} + (uint16_t)words[0];
    FOR_ALL_LANES (lane)
        halves[lane] = (uint16_t)words[lane];
    uint32_t repeats = 0;
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i += HALVES) {
        const vgpu_half_vector some = *(const vgpu_half_vector *)(halves + i);
        vgpu_vector repeated = {0};
#pragma GCC unroll 32
        for (int back = 1; back < i + HALVES; back++)
            repeated |= (vgpu_vector)(some == *(const vgpu_half_vector *)(halves + i - back));
        repeats +=
            lane_count(vector_mask(repeated >> 16)) + lane_count(vector_mask(repeated << 16));
    }
    return LANES + 1 - repeats;
}

// The words lie within `range` of each other, and there are known to be at most `most` values.
HOT uint32_t count_distinct(const uint32_t words[LANES], uint32_t range, uint32_t most) {
    const uint32_t count = count_distinct_halves(words);
    return range <= UINT16_MAX || count == most ? count : count_distinct_words(words);
}

// How far each lane of the mask lies above all the lanes before it, and above 0; 0 for the others.
// Returns whether none lies below.
HOT bool find_gaps(uint32_t gaps[LANES], const uint32_t words[LANES], uint32_t mask) {
    const vgpu_vector lanes = vector_at(LANE_NUMBER), zeros = {0};
    vgpu_vector so_far = zeros, all_gaps = zeros;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector some = vector_at(words + i);
        vgpu_vector greatest = some;
#pragma GCC unroll 4
        for (uint32_t back = 1; back < VECTOR_WORDS; back *= 2)
            greatest =
                vector_max(greatest, vector_pick(&greatest, vector_max(lanes - back, zeros)));
        const vgpu_vector before =
            vector_pick(&greatest, vector_max(lanes - 1, zeros)) & (vgpu_vector)(lanes != 0);
        const vgpu_vector gap = (some - vector_max(before, so_far)) & vector_of_lanes(mask, i);
        *(vgpu_vector *)(gaps + i) = gap;
        all_gaps |= gap;
        so_far = vector_max(so_far, vector_pick(&greatest, zeros + (VECTOR_WORDS - 1)));
    }
    return !vector_mask(all_gaps >> 31);
}

#endif
