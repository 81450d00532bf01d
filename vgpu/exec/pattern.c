#include "exec/pattern.h"

#include "exec/events.h"

enum { WINDOW_SLOTS = 128 };

static uint32_t slot_of(const uint32_t from_first[LANES], uint64_t key) {
    uint32_t sum = (uint32_t)(key ^ key >> 27);
    FOR_ALL_LANES (lane)
        sum += from_first[lane] * (lane * lane * 0x2545F491U + 0x9E3779B1U);
    return (sum ^ sum >> 15) * 0x85EBCA6BU >> (32 - PATTERN_SLOT_BITS);
}

static void expire_all(vgpu_launch *launch) {
    vgpu_pattern_cache *cache = launch->gpu->patterns;
    vgpu_on_patterns_expiring(launch->gpu);
    while (cache->count)
        cache->patterns[--cache->count].key = 0;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++)
        launch->site_caches[i].found_in = NULL;
}

static bool within_reach_and_aligned(const uint32_t from_first[LANES], uint32_t size) {
    uint32_t faults = 0;
    FOR_ALL_LANES (lane)
        faults |= (from_first[lane] & (size - 1)) | (from_first[lane] + PATTERN_REACH) >> 31;
    return !faults;
}

static void measure(vgpu_pattern *pattern) {
    uint32_t size = pattern_size(pattern), mask = pattern_lanes(pattern), out_of_order = ~mask;
    int32_t lowest = 0, highest = 0, phase = (int32_t)(pattern->key >> 40);
    FOR_ALL_LANES (lane) {
        int32_t distance = (int32_t)pattern->from_first[lane];
        lowest = distance < lowest ? distance : lowest;
        highest = distance > highest ? distance : highest;
        out_of_order |= distance ^ lane * size;
    }
    pattern->origin = ((lowest + phase) & ~3) - phase;
    pattern->span = (uint32_t)highest + size - pattern->origin;
    pattern->contiguous = !out_of_order;
    pattern->uniform = lowest == highest;
    FOR_ALL_LANES (lane)
        pattern->offsets[lane] =
            mask & LANE_BIT[lane] ? pattern->from_first[lane] - pattern->origin : 0;
}

// `known` is a hash table of piece numbers, counted from 1.
static vgpu_piece *piece_for(vgpu_pattern *pattern, uint8_t known[WINDOW_SLOTS], uint32_t word) {
    uint32_t slot = word * 0x9E3779B1U >> 25;
    for (; known[slot]; slot = (slot + 1) % WINDOW_SLOTS)
        if (pattern->pieces[known[slot] - 1].word == word)
            return &pattern->pieces[known[slot] - 1];
    vgpu_piece *piece = &pattern->pieces[pattern->piece_count];
    known[slot] = ++pattern->piece_count;
    *piece = (vgpu_piece){.word = word};
    return piece;
}

static void touch_word(vgpu_piece *piece, uint32_t word, uint32_t lane, uint32_t bytes) {
    if (!(piece->words >> word & 1)) {
        piece->words |= 1U << word;
        piece->lanes[word] = lane;
        piece->lane_bytes[word] = bytes;
    } else if (piece->lane_bytes[word] == bytes) {
        piece->crowded |= 1U << word;
        piece->other_lanes[word] = lane;
    }
}

void WIDE(vgpu_cut_pattern)(const vgpu_pattern *whole) {
    vgpu_pattern *pattern = (vgpu_pattern *)whole;
    uint8_t known[WINDOW_SLOTS] = {0};
    uint32_t size = pattern_size(pattern);

    pattern->overlaps = false;
    FOR_EACH_LANE (lane, pattern_lanes(pattern)) {
        uint32_t offset = pattern->offsets[lane], inside = offset % (4 * PIECE_WORDS);
        vgpu_piece *piece = piece_for(pattern, known, (offset - inside) / 4);
        uint64_t bytes = ((1ULL << size) - 1) << inside;
        pattern->overlaps |= !!(piece->bytes & bytes);
        piece->bytes |= bytes;
        for (uint32_t done = 0; done < size; done += 4)
            touch_word(piece, (inside + done) / 4, lane, bytes_in_word(offset, size));
    }
}

const vgpu_pattern *WIDE(vgpu_find_pattern)(vgpu_launch *launch, const uint32_t from_first[LANES],
                                            uint64_t key) {
    vgpu_pattern_cache *cache = launch->gpu->patterns;
    const vgpu_pattern **slot = &cache->slots[slot_of(from_first, key)];
    if (*slot && (*slot)->key == key &&
        !memcmp((*slot)->from_first, from_first, sizeof(*slot)->from_first))
        return *slot;
    if (!within_reach_and_aligned(from_first, (uint8_t)(key >> 32)))
        return NULL;
    if (cache->count == CACHED_PATTERNS)
        expire_all(launch);
    vgpu_pattern *pattern = &cache->patterns[cache->count++];
    memcpy(pattern->from_first, from_first, sizeof pattern->from_first);
    memset(&pattern->costs, 0, sizeof pattern->costs);
    pattern->key = key;
    pattern->piece_count = 0;
    measure(pattern);
    return *slot = pattern;
}
