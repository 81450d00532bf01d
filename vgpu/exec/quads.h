// A quad is four neighbouring lanes, or 16 bytes. Every vector instruction set moves words within
// quads cheaply, and tensor cores lay matrices out by them.
#ifndef VGPU_EXEC_QUADS_H
#define VGPU_EXEC_QUADS_H

#include "exec/lanes.h"

enum { QUAD_WORDS = 4, QUAD_BYTES = 16 };

#define FOR_EACH_IN_QUAD(i) _Pragma("GCC unroll 4") for (int i = 0; (i) < QUAD_WORDS; (i)++)
#define FOR_BOTH(i) _Pragma("GCC unroll 2") for (int i = 0; (i) < 2; (i)++)

#if defined(__AVX512F__)
#define INTERLEAVE(how, a, b) (vgpu_vector) _mm512_unpack##how((__m512i)(a), (__m512i)(b))
#elif defined(__AVX2__)
#define INTERLEAVE(how, a, b) (vgpu_vector) _mm256_unpack##how((__m256i)(a), (__m256i)(b))
#elif defined(__SSE2__)
#define INTERLEAVE(how, a, b) (vgpu_vector) _mm_unpack##how((__m128i)(a), (__m128i)(b))
#endif

// Each quad is the 16 bytes at the offset of its first lane.
HOT vgpu_vector vector_of_quads(const uint8_t *origin, const uint32_t *offsets) {
#if defined(__AVX2__)
#define TWO_QUADS(first)                                                                           \
    _mm256_loadu2_m128i((const __m128i *)(origin + offsets[(first) + QUAD_WORDS]),                 \
                        (const __m128i *)(origin + offsets[first]))
#endif
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_inserti64x4(_mm512_castsi256_si512(TWO_QUADS(0)), TWO_QUADS(8), 1);
#elif defined(__AVX2__)
    return (vgpu_vector)TWO_QUADS(0);
#else
    return vector_at(origin + offsets[0]);
#endif
}

HOT vgpu_vector repeated_quad(const void *quad) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_broadcast_i32x4(_mm_loadu_si128(quad));
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_broadcastsi128_si256(_mm_loadu_si128(quad));
#else
    return vector_at(quad);
#endif
}

// Each quad's word with this number, four times.
HOT vgpu_vector spread_in_quads(vgpu_vector words, int number) {
#if defined(__AVX512F__)
    return (vgpu_vector)_mm512_permutevar_ps((__m512)words, _mm512_set1_epi32(number));
#elif defined(__AVX2__)
    return (vgpu_vector)_mm256_permutevar_ps((__m256)words, _mm256_set1_epi32(number));
#else
    return (vgpu_vector){0} + words[number];
#endif
}

// Within each quad, word j of vector i becomes word i of vector j.
HOT void transpose_quads(vgpu_vector v[QUAD_WORDS]) {
#ifdef INTERLEAVE
    const vgpu_vector low01 = INTERLEAVE(lo_epi32, v[0], v[1]);
    const vgpu_vector low23 = INTERLEAVE(lo_epi32, v[2], v[3]);
    const vgpu_vector high01 = INTERLEAVE(hi_epi32, v[0], v[1]);
    const vgpu_vector high23 = INTERLEAVE(hi_epi32, v[2], v[3]);
    v[0] = INTERLEAVE(lo_epi64, low01, low23);
    v[1] = INTERLEAVE(hi_epi64, low01, low23);
    v[2] = INTERLEAVE(lo_epi64, high01, high23);
    v[3] = INTERLEAVE(hi_epi64, high01, high23);
#else
    const vgpu_vector given[QUAD_WORDS] = {v[0], v[1], v[2], v[3]};
    FOR_EACH_IN_QUAD (i)
        v[i] = (vgpu_vector){given[0][i], given[1][i], given[2][i], given[3][i]};
#endif
}

// Reads the four words at each lane's offset, into a row for each.
HOT void gather_quads(uint32_t words[QUAD_WORDS][LANES], const uint8_t *origin,
                      const uint32_t offsets[LANES]) {
    FOR_EACH_VECTOR (i, LANES) {
        vgpu_vector rows[QUAD_WORDS];
        FOR_EACH_IN_QUAD (row)
            rows[row] = vector_of_quads(origin, offsets + i + row);
        transpose_quads(rows);
        FOR_EACH_IN_QUAD (row)
            *(vgpu_vector *)(words[row] + i) = rows[row];
    }
}

#endif
