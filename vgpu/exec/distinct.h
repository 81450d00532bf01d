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
// Of 16 halves, those that equal an earlier one in the same four.
HOT __m256i repeats_in_fours(__m256i halves) {
    return _mm256_cmpeq_epi16(halves, _mm256_slli_epi64(halves, 16)) |
           _mm256_cmpeq_epi16(halves, _mm256_slli_epi64(halves, 32)) |
           _mm256_cmpeq_epi16(halves, _mm256_slli_epi64(halves, 48));
}

// Of the later halves, those that equal any of the four earlier ones in the same place.
HOT __m256i repeats_across_fours(__m256i earlier, __m256i later) {
    const __m256i swapped = _mm256_shuffle_epi32(earlier, 0xB1);
    const __m256i turn = _mm256_broadcastsi128_si256(
        _mm_setr_epi8(2, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13));
    return _mm256_cmpeq_epi16(later, earlier) | _mm256_cmpeq_epi16(later, swapped) |
           _mm256_cmpeq_epi16(later, _mm256_shuffle_epi8(earlier, turn)) |
           _mm256_cmpeq_epi16(later, _mm256_shuffle_epi8(swapped, turn));
}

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
    // There are four groups of eight, a to d, each of an earlier and a later four.
    const __m256i earlier = halves_of(words), later = halves_of(words + LANES / 2);
    const __m256i in_earlier = repeats_in_fours(earlier);
    const __m256i in_later = repeats_in_fours(later) | repeats_across_fours(earlier, later);
    const __m256i ab = _mm256_unpacklo_epi64(earlier, later);
    const __m256i cd = _mm256_unpackhi_epi64(earlier, later);
    const __m128i a = _mm256_castsi256_si128(ab), b = _mm256_extracti128_si256(ab, 1);
    const __m128i c = _mm256_castsi256_si128(cd), d = _mm256_extracti128_si256(cd, 1);
    const __m256i in_ab = _mm256_set_m128i(FOUND_IN(a, b), _mm_setzero_si128());
    const __m256i in_cd = _mm256_set_m128i(FOUND_IN(a, d) | FOUND_IN(b, d) | FOUND_IN(c, d),
                                           FOUND_IN(a, c) | FOUND_IN(b, c));
    const __m256i repeats = _mm256_packs_epi16(in_ab | _mm256_unpacklo_epi64(in_earlier, in_later),
                                               in_cd | _mm256_unpackhi_epi64(in_earlier, in_later));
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

// How many units of this size the offsets fall in, when `phase` is added to each. That is known to
// be at most `most`. Halves tell apart units near the first, and can only make others seem fewer.
HOT uint32_t count_units(const uint32_t offsets[LANES], uint32_t phase, uint32_t size,
                         uint32_t most) {
    const uint32_t shift = __builtin_ctz(size);
    const uint32_t to_middle = INT16_MAX * size + ((offsets[0] + phase) & (size - 1)) - offsets[0];
    uint32_t units[LANES];
    FOR_ALL_LANES (lane)
        units[lane] = (offsets[lane] + to_middle) >> shift;
    const uint32_t count = count_distinct_halves(units);
    if (count == most)
        return count;
    vgpu_vector far = {0};
    FOR_EACH_VECTOR (i, LANES)
        far |= (vgpu_vector)(vector_at(units + i) >= UINT16_MAX);
    if (is_zero(far))
        return count;
    uint32_t copy[LANES]; // so that the others can stay in registers
    put_words(copy, units, ALL_LANES);
    return count_distinct_words(copy);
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
