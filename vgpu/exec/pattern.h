// The shape of one warp's access, apart from where it lies. Kernels repeat a few shapes millions of
// times, so each is analysed once.
#ifndef VGPU_EXEC_PATTERN_H
#define VGPU_EXEC_PATTERN_H

#include <stdalign.h>

#include "exec/lanes.h"

enum { PIECE_WORDS = 16, PATTERN_REACH = 1 << 30 };

// What a pattern touches of 16 consecutive words.
typedef struct {
    uint32_t word;    // the first of them, from the pattern's origin
    uint16_t words;   // one bit for each that is touched
    uint16_t crowded; // words in which two lanes touch the same bytes
    uint64_t bytes;
    uint8_t lanes[PIECE_WORDS];       // the first lane to touch each word,
    uint8_t lane_bytes[PIECE_WORDS];  // and which of its bytes
    uint8_t other_lanes[PIECE_WORDS]; // the last lane, for crowded words
} vgpu_piece;

typedef struct vgpu_pattern {
    alignas(64) uint32_t from_first[LANES]; // from the first active lane's address; 0 if inactive
    uint32_t offsets[LANES];                // from the origin; 0 if inactive
    uint64_t key;
    int32_t origin;       // the lowest word touched, from the first active lane's address
    uint32_t span;        // in bytes from the origin
    uint32_t piece_count; // 0 until it has been cut
    bool overlaps;        // two lanes touch the same byte; known once it has been cut
    bool contiguous;      // all 32 lanes, in order
    bool uniform;
    uint8_t notes[16]; // the observers' own; zeros at first
    vgpu_piece pieces[LANES];
} vgpu_pattern;

HOT uint64_t pattern_key(uint32_t mask, uint32_t size, uint64_t first_address) {
    return mask | (uint64_t)size << 32 | (first_address & 3) << 40;
}

HOT uint32_t pattern_lanes(const vgpu_pattern *pattern) {
    return (uint32_t)pattern->key;
}

HOT uint32_t pattern_size(const vgpu_pattern *pattern) {
    return (uint8_t)(pattern->key >> 32);
}

// Which bytes of each of its words an access at this offset touches.
HOT uint32_t bytes_in_word(uint64_t offset, uint32_t size) {
    return size >= 4 ? 0xF : ((1U << size) - 1) << offset % 4;
}

// NULL when a lane is misaligned against the first, or beyond PATTERN_REACH of it. The result is
// good until vgpu_on_patterns_expiring(); after that it is still some pattern, or matches nothing.
const vgpu_pattern *WIDE(vgpu_find_pattern)(const uint32_t from_first[LANES], uint64_t key);

// Counts the expiries.
extern uint32_t WIDE(vgpu_pattern_generation);

// Finds the pattern's pieces. That is most of the work, and scattered atomics do without it.
void WIDE(vgpu_cut_pattern)(const vgpu_pattern *whole);

#endif
