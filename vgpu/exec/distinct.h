// Counts the different values among a warp's lanes. A gather needs that for every access.
#ifndef VGPU_EXEC_DISTINCT_H
#define VGPU_EXEC_DISTINCT_H

#include "exec/lanes.h"

// Each word is compared with all that come before it.
__attribute__((noinline)) static uint32_t count_distinct_words(const uint32_t words[LANES]) {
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

#if defined(__AVX2__)
// Of the 16 halves in each, those that equal an earlier one in the same quad.
#define REPEATS_AT(halves, distance)                                                               \
    _mm256_cmpeq_epi16(halves, _mm256_slli_si256(halves, 2 * (distance)))
#define REPEATS_IN_QUADS(h)                                                                        \
    (REPEATS_AT(h, 1) | REPEATS_AT(h, 2) | REPEATS_AT(h, 3) | REPEATS_AT(h, 4) |                   \
     REPEATS_AT(h, 5) | REPEATS_AT(h, 6) | REPEATS_AT(h, 7))

// One instruction, which was meant for searching text, compares 8 halves with 8 others.
#define FOUND_IN(set, halves) _mm_cmpistrm(set, halves, _SIDD_UWORD_OPS | _SIDD_UNIT_MASK)

// The low halves of 16 words, each plus 1 unless it is the greatest: a 0 would end the text.
HOT __m256i halves_of(const uint32_t *words) {
    const __m256i lower = _mm256_loadu_si256((const __m256i *)words);
    const __m256i upper = _mm256_slli_epi32(_mm256_loadu_si256((const __m256i *)words + 1), 16);
    return _mm256_adds_epu16(_mm256_blend_epi16(lower, upper, 0xAA), _mm256_set1_epi16(1));
}

// The same for the words' low halves, which takes a fifth of the time. The two greatest are one.
HOT uint32_t count_distinct_halves(const uint32_t words[LANES]) {
    const __m256i ab = halves_of(words), cd = halves_of(words + LANES / 2);
    const __m128i a = _mm256_castsi256_si128(ab), b = _mm256_extracti128_si256(ab, 1);
    const __m128i c = _mm256_castsi256_si128(cd), d = _mm256_extracti128_si256(cd, 1);
    const __m256i in_ab = _mm256_set_m128i(FOUND_IN(a, b), _mm_setzero_si128());
    const __m256i in_cd = _mm256_set_m128i(FOUND_IN(a, d) | FOUND_IN(b, d) | FOUND_IN(c, d),
                                           FOUND_IN(a, c) | FOUND_IN(b, c));
    const __m256i repeats =
        _mm256_packs_epi16(in_ab | REPEATS_IN_QUADS(ab), in_cd | REPEATS_IN_QUADS(cd));
    return LANES - lane_count(_mm256_movemask_epi8(repeats));
}
#else
// The same for the words' low halves, which takes a third of the time. Copies of the first stand
// before it, so the first always seems to be a repeat.
HOT uint32_t count_distinct_halves(const uint32_t words[LANES]) {
    enum { HALVES = 2 * VECTOR_WORDS };
    uint16_t padded[HALVES + LANES], *halves = padded + HALVES;
    *(vgpu_halves *)padded = (vgpu_halves){0} + (uint16_t)words[0];
    FOR_ALL_LANES (lane)
        halves[lane] = (uint16_t)words[lane];
    uint32_t repeats = 0;
#pragma GCC unroll 4
    for (int i = 0; i < LANES; i += HALVES) {
        const vgpu_halves some = *(const vgpu_halves *)(halves + i);
        vgpu_vector repeated = {0};
#pragma GCC unroll 32
        for (int back = 1; back < i + HALVES; back++)
            repeated |= (vgpu_vector)(some == *(const vgpu_halves *)(halves + i - back));
        repeats +=
            lane_count(vector_mask(repeated >> 16)) + lane_count(vector_mask(repeated << 16));
    }
    return LANES + 1 - repeats;
}
#endif

// There are known to be at most `most` values. Halves tell apart
// words that are near each other, and can only make others seem fewer.
HOT uint32_t count_distinct(const uint32_t words[LANES], uint32_t most) {
    uint32_t near_first[LANES];
    FOR_ALL_LANES (lane)
        near_first[lane] = words[lane] - words[0] + INT16_MAX;
    const uint32_t count = count_distinct_halves(near_first);
    if (count == most)
        return count;
    vgpu_vector far = {0};
    FOR_EACH_VECTOR (i, LANES)
        far |= (vgpu_vector)(vector_at(near_first + i) >= UINT16_MAX);
    return is_zero(far) ? count : count_distinct_words(words);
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
