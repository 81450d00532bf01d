// A warp's 32 lanes as arrays and masks. Files that use WIDE are compiled once for each vector
// instruction set (see CMakeLists.txt); only this file, quads.h and distinct.h know which.
#ifndef VGPU_EXEC_LANES_H
#define VGPU_EXEC_LANES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#if defined(__AVX2__)
#include <immintrin.h>
#elif defined(__SSE2__)
#include <emmintrin.h>
#endif

#if defined(__AVX512F__)
enum { VECTOR_WORDS = 16 };
#elif defined(__AVX2__)
enum { VECTOR_WORDS = 8 };
#else
enum { VECTOR_WORDS = 4 };
#endif

#ifndef VGPU_VARIANT
#define VGPU_VARIANT plain
#endif
#define WIDE_JOIN(name, variant) name##_##variant
#define WIDE_NAME(name, variant) WIDE_JOIN(name, variant)
#define WIDE(name) WIDE_NAME(name, VGPU_VARIANT)

// Without optimisation, as under the sanitizers, inlining only makes the build ten times as slow.
#ifdef __OPTIMIZE__
#define HOT static inline __attribute__((always_inline))
#else
#define HOT static inline
#endif
#define RARELY(condition) __builtin_expect(!!(condition), 0)

enum { LANES = 32 };
#define ALL_LANES 0xFFFFFFFFU

#define FOR_ALL_LANES(lane) for (uint32_t lane = 0; (lane) < LANES; (lane)++)
#define FOR_EACH_LANE(lane, mask)                                                                  \
    for (uint32_t lane, lane##s_left = (mask);                                                     \
         lane##s_left && ((lane) = first_lane(lane##s_left), 1); lane##s_left &= lane##s_left - 1)

// Unrolled at once, so that an array of vectors can stay in registers.
#define FOR_EACH_VECTOR(word, words)                                                               \
    _Pragma("GCC unroll 16") for (int word = 0; (word) < (words); (word) += VECTOR_WORDS)

typedef uint32_t vgpu_vector __attribute__((vector_size(4 * VECTOR_WORDS), aligned(4)));
typedef int32_t vgpu_signed_vector __attribute__((vector_size(4 * VECTOR_WORDS), aligned(4)));
typedef uint64_t vgpu_double_vector __attribute__((vector_size(4 * VECTOR_WORDS), aligned(4)));
typedef uint16_t vgpu_halves __attribute__((vector_size(4 * VECTOR_WORDS), aligned(2)));
typedef float vgpu_singles __attribute__((vector_size(4 * VECTOR_WORDS), aligned(4)));

static const uint32_t LANE_BIT[LANES] = {
#define FOUR_BITS(n) 1U << (n), 2U << (n), 4U << (n), 8U << (n)
    FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28),
};

static const uint32_t LANE_NUMBER[LANES] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                            11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                            22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

// For the two words of each lane of a 64-bit register.
static const uint32_t LANE_NUMBER_TWICE[2 * LANES] = {
#define FOUR_TWICE(n) (n), (n), (n) + 1, (n) + 1, (n) + 2, (n) + 2, (n) + 3, (n) + 3
    FOUR_TWICE(0),  FOUR_TWICE(4),  FOUR_TWICE(8),  FOUR_TWICE(12),
    FOUR_TWICE(16), FOUR_TWICE(20), FOUR_TWICE(24), FOUR_TWICE(28),
};

HOT uint32_t first_lane(uint32_t mask) {
    return __builtin_ctz(mask);
}

HOT uint32_t lane_count(uint32_t mask) {
    return __builtin_popcount(mask);
}

HOT vgpu_vector vector_at(const void *words) {
    return *(const vgpu_vector *)words;
}

// One bit for each word that is not zero.
HOT uint32_t vector_mask(vgpu_vector words) {
#if defined(__AVX512F__)
    return _mm512_test_epi32_mask((__m512i)words, (__m512i)words);
#elif defined(__AVX2__)
    return 0xFF ^ _mm256_movemask_ps((__m256)(words == 0));
#elif defined(__SSE2__)
    return 0xF ^ _mm_movemask_ps((__m128)(words == 0));
#else
    vgpu_vector bits = (vgpu_vector)(words != 0) & vector_at(LANE_BIT);
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

HOT bool is_zero(vgpu_vector words) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    return _mm256_testz_si256((__m256i)words, (__m256i)words);
#else
    return !vector_mask(words);
#endif
}

// One bit for each word that is all ones, where the others are 0.
HOT uint32_t vector_truths(vgpu_vector words) {
#if defined(__AVX512F__)
    return vector_mask(words);
#elif defined(__AVX2__)
    return _mm256_movemask_ps((__m256)words);
#elif defined(__SSE2__)
    return _mm_movemask_ps((__m128)words);
#else
    return vector_mask(words);
#endif
}

// Each word of `truths` is all ones or 0. With AVX2, only its top bit counts.
HOT vgpu_vector vector_select(vgpu_vector truths, vgpu_vector chosen, vgpu_vector otherwise) {
#if defined(__AVX2__) && !defined(__AVX512F__)
    return (vgpu_vector)_mm256_blendv_ps((__m256)otherwise, (__m256)chosen, (__m256)truths);
#else
    return (chosen & truths) | (otherwise & ~truths);
#endif
}

// Chooses the words whose lane is in the mask. `lanes` points into LANE_NUMBER or
// LANE_NUMBER_TWICE.
HOT vgpu_vector vector_choose_by(const uint32_t *lanes, uint32_t mask, vgpu_vector chosen,
                                 vgpu_vector otherwise) {
    const vgpu_vector masks = (vgpu_vector){0} + mask;
#if defined(__AVX512F__)
    const vgpu_vector own = masks & 1 << vector_at(lanes);
    return (vgpu_vector)_mm512_mask_blend_epi32(vector_mask(own), (__m512i)otherwise,
                                                (__m512i)chosen);
#elif defined(__AVX2__)
    return vector_select(masks << (31 - vector_at(lanes)), chosen, otherwise);
#else
    return vector_select((vgpu_vector)((masks & 1 << vector_at(lanes)) == 0), otherwise, chosen);
#endif
}

// The same for a vector of the lanes from this one on.
HOT vgpu_vector vector_choose(uint32_t mask, int first, vgpu_vector chosen, vgpu_vector otherwise) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_mask_blend_epi32(mask >> first, (__m512i)otherwise, (__m512i)chosen);
#else
    return vector_choose_by(LANE_NUMBER + first, mask, chosen, otherwise);
#endif
}

HOT uint32_t vector_at_least(vgpu_vector words, uint32_t bound) {
#if defined(__AVX512F__)
    return _mm512_cmpge_epu32_mask((__m512i)words, _mm512_set1_epi32((int)bound));
#else
    return vector_truths((vgpu_vector)(words >= bound));
#endif
}

HOT void vector_put(void *to, vgpu_vector words, uint32_t mask) {
    *(vgpu_vector *)to = vector_choose(mask, 0, words, vector_at(to));
}

HOT vgpu_vector vector_of_bytes(const uint8_t *bytes) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)bytes));
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)bytes));
#else
    return (vgpu_vector){bytes[0], bytes[1], bytes[2], bytes[3]};
#endif
}

HOT uint32_t lanes_not_zero(const uint32_t words[LANES]) {
    uint32_t mask = 0;
    for (int i = 0; i < LANES; i += VECTOR_WORDS)
        mask |= vector_mask(vector_at(words + i)) << i;
    return mask;
}

// Where each word is all ones or 0.
HOT uint32_t lanes_all_ones(const uint32_t words[LANES]) {
    uint32_t mask = 0;
    FOR_EACH_VECTOR (i, LANES)
        mask |= vector_truths(vector_at(words + i)) << i;
    return mask;
}

// Whether any lane of the mask has a word that is not zero. `lanes` is as above.
HOT bool any_in_mask(const void *words, const uint32_t *lanes, int count, uint32_t mask) {
    vgpu_vector any = {0};
    if (mask == ALL_LANES) {
        FOR_EACH_VECTOR (i, count)
            any |= vector_at((const uint32_t *)words + i);
    } else {
        FOR_EACH_VECTOR (i, count)
            any |= vector_choose_by(lanes + i, mask, vector_at((const uint32_t *)words + i),
                                    (vgpu_vector){0});
    }
    return !is_zero(any);
}

HOT void put_in_mask(uint32_t *to, const uint32_t *from, const uint32_t *lanes, int count,
                     uint32_t mask) {
    if (mask == ALL_LANES) {
        FOR_EACH_VECTOR (i, count)
            *(vgpu_vector *)(to + i) = vector_at(from + i);
    } else {
        FOR_EACH_VECTOR (i, count)
            *(vgpu_vector *)(to + i) =
                vector_choose_by(lanes + i, mask, vector_at(from + i), vector_at(to + i));
    }
}

HOT void put_words(void *to, const void *from, uint32_t mask) {
    put_in_mask(to, from, LANE_NUMBER, LANES, mask);
}

HOT void put_double_words(void *to, const void *from, uint32_t mask) {
    put_in_mask(to, from, LANE_NUMBER_TWICE, 2 * LANES, mask);
}

// All ones for each lane of the mask, from this one on.
HOT vgpu_vector vector_of_lanes(uint32_t mask, int first) {
    return (vgpu_vector)((vector_at(LANE_BIT + first) & mask) == vector_at(LANE_BIT + first));
}

// These take the words as signed, unless they say otherwise.
HOT vgpu_vector vector_max(vgpu_vector a, vgpu_vector b) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_max_epi32((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_max_epi32((__m256i)a, (__m256i)b);
#else
    return a ^ ((a ^ b) & (vgpu_vector)((vgpu_signed_vector)a < (vgpu_signed_vector)b));
#endif
}

HOT vgpu_vector vector_min(vgpu_vector a, vgpu_vector b) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_min_epi32((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_min_epi32((__m256i)a, (__m256i)b);
#else
    return a ^ b ^ vector_max(a, b);
#endif
}

HOT vgpu_vector vector_unsigned_max(vgpu_vector a, vgpu_vector b) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_max_epu32((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_max_epu32((__m256i)a, (__m256i)b);
#else
    return vector_select((vgpu_vector)(a > b), a, b);
#endif
}

HOT int32_t greatest_word(vgpu_vector words) {
#if defined(__AVX512F__)
    return _mm512_reduce_max_epi32((__m512i)words);
#elif defined(__AVX2__)
    words = vector_max(words,
                       (vgpu_vector)_mm256_permute2x128_si256((__m256i)words, (__m256i)words, 1));
    words = vector_max(words, (vgpu_vector)_mm256_shuffle_epi32((__m256i)words, 0x4E));
    return (int32_t)vector_max(words, (vgpu_vector)_mm256_shuffle_epi32((__m256i)words, 0xB1))[0];
#else
    words = vector_max(words, (vgpu_vector){words[2], words[3], words[0], words[1]});
    return (int32_t)vector_max(words, (vgpu_vector){words[1]})[0];
#endif
}

HOT int32_t least_word(vgpu_vector words) {
    return ~greatest_word(~words);
}

HOT vgpu_vector vector_max_of_bytes(vgpu_vector a, vgpu_vector b) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_max_epu8((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_max_epu8((__m256i)a, (__m256i)b);
#else
    typedef uint8_t bytes __attribute__((vector_size(sizeof a)));
    return vector_select((vgpu_vector)((bytes)a > (bytes)b), a, b);
#endif
}

// The lower and the upper half of each word, as numbers of half precision. They must be finite.
HOT void widen_halves(vgpu_vector words, vgpu_singles singles[2]) {
#if defined(__AVX512F__)
    singles[0] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)words));
    singles[1] = _mm512_cvtph_ps(_mm512_cvtepi32_epi16((__m512i)(words >> 16)));
#elif defined(__AVX2__) && defined(__F16C__)
    const __m256i packed = _mm256_packus_epi32((__m256i)(words & 0xFFFF), (__m256i)(words >> 16));
    const __m256i sorted = _mm256_permute4x64_epi64(packed, 0xD8);
    singles[0] = _mm256_cvtph_ps(_mm256_castsi256_si128(sorted));
    singles[1] = _mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1));
#else
    for (int half = 0; half < 2; half++, words >>= 16) {
        const vgpu_vector exponents = vector_max(words >> 10 & 31, (vgpu_vector){0} + 1);
        const vgpu_vector wholes = (words & 0x7FFF) - ((exponents - 1) << 10);
        singles[half] = __builtin_convertvector((vgpu_signed_vector)wholes, vgpu_singles) *
                        (vgpu_singles)((exponents + 127 - 25) << 23 | words >> 15 << 31);
    }
#endif
}

// Adds each of four bytes to its count.
HOT void add_to_counts(uint64_t counts[4], const uint8_t bytes[4]) {
#if defined(__AVX2__)
    const __m256i addends = _mm256_cvtepu8_epi64(_mm_cvtsi32_si128(*(const int *)bytes));
    _mm256_storeu_si256((__m256i *)counts,
                        _mm256_add_epi64(_mm256_loadu_si256((__m256i *)counts), addends));
#else
    for (int i = 0; i < 4; i++)
        counts[i] += bytes[i];
#endif
}

// The low and the high words of a vector's worth of lanes.
HOT void split_double_words(const uint64_t *lanes, vgpu_vector *low, vgpu_vector *high) {
    const vgpu_double_vector a = (vgpu_double_vector)vector_at(lanes);
    const vgpu_double_vector b = (vgpu_double_vector)vector_at(lanes + VECTOR_WORDS / 2);
#if defined(__AVX512F__)
    const vgpu_vector evens = 2 * vector_at(LANE_NUMBER);
    *low = (vgpu_vector)_mm512_permutex2var_epi32((__m512i)a, (__m512i)evens, (__m512i)b);
    *high = (vgpu_vector)_mm512_permutex2var_epi32((__m512i)a, (__m512i)(evens + 1), (__m512i)b);
#elif defined(__AVX2__)
    const __m256 lows = _mm256_shuffle_ps((__m256)a, (__m256)b, 0x88);
    const __m256 highs = _mm256_shuffle_ps((__m256)a, (__m256)b, 0xDD);
    *low = (vgpu_vector)_mm256_permute4x64_epi64((__m256i)lows, 0xD8);
    *high = (vgpu_vector)_mm256_permute4x64_epi64((__m256i)highs, 0xD8);
#else
    *low = (vgpu_vector){a[0], a[1], b[0], b[1]};
    *high = (vgpu_vector){a[0] >> 32, a[1] >> 32, b[0] >> 32, b[1] >> 32};
#endif
}

// Each word of the result is the one that `picks` names, of those in the window.
HOT vgpu_vector vector_pick(const void *window, vgpu_vector picks) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_permutexvar_epi32((__m512i)picks, (__m512i)vector_at(window));
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_permutevar8x32_epi32((__m256i)vector_at(window), (__m256i)picks);
#else
    const uint32_t *words = window;
    return (vgpu_vector){words[picks[0]], words[picks[1]], words[picks[2]], words[picks[3]]};
#endif
}

// Reads a word for every lane. Each offset is a multiple of 4, and below `span`.
HOT void gather_words(uint32_t words[LANES], const uint8_t *origin, const uint32_t offsets[LANES],
                      uint32_t span) {
#if defined(__AVX512F__)
    if (span <= 4 * LANES) {
        uint32_t present = ALL_LANES >> (LANES - span / 4);
        __m512i low = _mm512_maskz_loadu_epi32(present, origin);
        __m512i high = _mm512_maskz_loadu_epi32(present >> 16, origin + 64);
        for (int i = 0; i < LANES; i += VECTOR_WORDS)
            *(vgpu_vector *)(words + i) = (vgpu_vector)_mm512_permutex2var_epi32(
                low, (__m512i)(vector_at(offsets + i) >> 2), high);
        return;
    }
#endif
    (void)span;
    // Offsets are quicker to load than to take out of vectors, so hide where they came from.
    __asm__("" : "+r"(offsets));
    FOR_EACH_VECTOR (i, LANES) {
        vgpu_vector gathered;
        for (int j = 0; j < VECTOR_WORDS; j++)
            gathered[j] = *(const uint32_t *)(origin + offsets[i + j]);
        *(vgpu_vector *)(words + i) = gathered;
    }
}

#endif
