// The shape of one warp's access, apart from where it lies. Kernels repeat a few shapes millions of
// times, so each is analysed once.
#ifndef VGPU_EXEC_PATTERN_H
#define VGPU_EXEC_PATTERN_H

#include <stdalign.h>

#include "exec/quads.h"
#include "exec/warp.h"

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

// What one request adds to a site's traffic (check/counters.h); zeros until it has been worked out.
typedef struct {
    uint8_t requests, threads, cost, ideal;
} vgpu_request_cost;

typedef struct {
    vgpu_request_cost global[8]; // by the word of a sector at which the origin lies
    vgpu_request_cost shared;
    uint8_t places;  // the lanes' different addresses, or 0
    uint8_t ascends; // 1 if not, and 2 if so, when the pattern has its `gaps`; or 0
} vgpu_pattern_costs;

// How the lanes' words lie, which decides the quickest way to move them.
typedef enum {
    LAYOUT_CONTIGUOUS,   // all 32 lanes, in order
    LAYOUT_ROWS,         // all 32 lanes, and those of each vector in order
    LAYOUT_UNIFORM_ROWS, // the lanes of each vector at one address
    LAYOUT_WINDOWS,      // the lanes of each vector within a vector's length
    LAYOUT_QUADS,        // all 32 lanes, and those of each quad in order
    LAYOUT_UNIFORM,      // all at one address
    LAYOUT_SCATTERED,
} vgpu_layout;

typedef struct vgpu_pattern {
    alignas(64) uint32_t from_first[LANES]; // from the first active lane's address; 0 if inactive
    uint32_t offsets[LANES];                // from the origin; 0 if inactive
    uint64_t key;
    int32_t origin;       // the lowest word touched, from the first active lane's address
    uint32_t span;        // in bytes from the origin
    uint32_t piece_count; // 0 until it has been cut
    bool overlaps;        // two lanes touch the same byte; known once it has been cut
    bool is_scratch;      // good for one access: nothing may keep a pointer to it
    uint8_t layout;
    vgpu_pattern_costs costs;
    const struct vgpu_pattern *lasting; // its copy in lasting_patterns.h, or NULL
    uint32_t borrower;                  // of a scratch pattern: the site's number
    // For rows and windows: where each vector's window starts, and each lane's word in it.
    alignas(64) uint32_t windows[LANES / 4];
    alignas(64) uint32_t picks[LANES];
    uint32_t gaps[LANES];           // from the active lane before; 0 for the first, and if inactive
    int64_t from_first_wide[LANES]; // for comparing with 64-bit addresses; not in a scratch one
    vgpu_piece pieces[LANES];
} vgpu_pattern;

enum { CACHED_PATTERNS = 512, PATTERN_SLOT_BITS = 11, SCRATCH_PATTERNS = 16 };

// A site is irregular with more `novelties`: each new pattern adds one, and a known one takes one.
// It then looks for a known pattern only now and then.
enum { NOVELTIES_UNTIL_IRREGULAR = 8, IRREGULAR_LOOKS_EVERY = 512 };

// How a walk's lanes lie. The observers work that out, since it decides how they count sectors.
typedef enum {
    SPREAD_UNKNOWN,
    SPREAD_SCATTERED,
    SPREAD_ASCENDING, // no lane lies below one before it
    SPREAD_APART,     // nor, wherever they start, in its sector
} vgpu_spread;

// The lanes of a load that has no pattern (walks.h). One that was inactive when the walk began has
// the first's offset.
typedef struct vgpu_walk {
    alignas(64) uint32_t offsets[LANES];
    uint32_t ahead[QUAD_WORDS][LANES]; // the words of its latest load, and the three after each
    uint32_t gaps[LANES];              // of ascending lanes, as in a pattern
    uint64_t zero;                     // the address operand that offsets count from
    uint64_t ahead_immediate;          // that load's
    uint32_t site, mask, lowest, highest;
    bool has_ahead; // it did read the three
    uint8_t spread;
    uint8_t places; // the lanes' different addresses, or 0 if they have not been counted
} vgpu_walk;

// The permit that a site had for one warp (permits.h).
typedef struct {
    vgpu_permit permit;
    void *note;
    const vgpu_site_cache *site;
    uint64_t era;
} vgpu_kept_permit;

enum { KEPT_PERMITS = 1024 };

// All expire together when it is full. A site whose patterns never recur, such as a gather, would
// only fill it, and borrows a scratch one instead.
typedef struct vgpu_pattern_cache {
    vgpu_pattern patterns[CACHED_PATTERNS];
    vgpu_pattern scratch[SCRATCH_PATTERNS];
    vgpu_walk walks[SCRATCH_PATTERNS];
    const vgpu_pattern *slots[1 << PATTERN_SLOT_BITS];
    uint32_t count;
    vgpu_kept_permit kept_permits[KEPT_PERMITS];
    uint64_t permit_era; // those of earlier ones have been revoked
} vgpu_pattern_cache;

vgpu_pattern_cache *vgpu_new_pattern_cache(void);
void vgpu_free_pattern_cache(vgpu_pattern_cache *cache); // or NULL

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

// Whether these lanes of a 32-bit register have the pattern's distances, in units of 1 << shift.
HOT bool fits_pattern(const uint32_t operand[LANES], const vgpu_pattern *pattern, uint32_t mask,
                      uint32_t shift) {
    const uint32_t first = operand[first_lane(mask)];
    vgpu_vector differences[LANES / VECTOR_WORDS];
    FOR_EACH_VECTOR (i, LANES)
        differences[i / VECTOR_WORDS] =
            ((vgpu_vector)((vgpu_signed_vector)vector_at(pattern->from_first + i) >> shift) +
             first) ^
            vector_at(operand + i);
    return !any_in_mask(differences, LANE_NUMBER, LANES, mask);
}

HOT bool fits_wide_pattern(const uint64_t operand[LANES], const vgpu_pattern *pattern,
                           uint32_t mask) {
    const uint64_t first = operand[first_lane(mask)];
    vgpu_vector differences[2 * LANES / VECTOR_WORDS];
    FOR_EACH_VECTOR (i, 2 * LANES)
        differences[i / VECTOR_WORDS] =
            (vgpu_vector)((vgpu_double_vector)vector_at(pattern->from_first_wide + i / 2) + first) ^
            vector_at(operand + i / 2);
    return !any_in_mask(differences, LANE_NUMBER_TWICE, 2 * LANES, mask);
}

// The pattern of these lanes of an access, when it is not the one that the site had last. NULL when
// a lane is misaligned against the first, or beyond PATTERN_REACH of it. Unless it is a scratch
// one, the result is good until vgpu_on_patterns_expiring(); after that it is still some pattern,
// or matches nothing.
const vgpu_pattern *WIDE(vgpu_find_pattern)(const vgpu_warp *warp, const vgpu_instruction *access,
                                            uint64_t key, bool may_be_scratch);

// Finds the pattern's pieces. That is most of the work, and scattered atomics do without it.
void WIDE(vgpu_cut_pattern)(const vgpu_pattern *whole);

#endif
