#include "exec/pattern.h"

#include <stddef.h>
#include <sys/param.h>

#include "exec/access.h"

enum { WINDOW_SLOTS = 128 };

// A few lanes often have a known pattern by chance, which says nothing of their site.
enum { LANES_BEYOND_CHANCE = 8 };

HOT uint32_t slot_of(const vgpu_pattern *pattern) {
    vgpu_vector sums = {0};
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector lanes = vector_at(LANE_NUMBER + i);
        sums += vector_at(pattern->from_first + i) * (lanes * lanes * 0x2545F491U + 0x9E3779B1U);
    }
    uint32_t sum = (uint32_t)(pattern->key ^ pattern->key >> 27);
    for (int i = 0; i < VECTOR_WORDS; i++)
        sum += sums[i];
    return (sum ^ sum >> 15) * 0x85EBCA6BU >> (32 - PATTERN_SLOT_BITS);
}

static void expire_all(vgpu_launch *launch) {
    vgpu_pattern_cache *cache = launch->gpu->patterns;
    vgpu_on_patterns_expiring(launch->gpu);
    while (cache->count)
        cache->patterns[--cache->count].key = 0;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++)
        launch->site_caches[i].found_pattern = NULL;
    vgpu_revoke_permits(launch);
}

// Each lane's distance from the first, in bytes; 0 if it is inactive.
typedef struct {
    vgpu_vector lanes[LANES / VECTOR_WORDS];
    int32_t lowest, highest;
} distances;

// Returns whether the lanes make a pattern.
static bool find_distances_by_lane(distances *found, const vgpu_warp *warp,
                                   const vgpu_instruction *access, uint32_t mask) {
    const bool is_short = access->site->short_address;
    const uint64_t first = address_of(warp, access, first_lane(mask), is_short);
    *found = (distances){0};
    FOR_EACH_LANE (lane, mask) {
        const uint64_t apart = address_of(warp, access, lane, is_short) - first;
        const int32_t distance = (int32_t)apart;
        if (apart + PATTERN_REACH >= 2ULL * PATTERN_REACH || apart % access->site->size)
            return false;
        found->lanes[lane / VECTOR_WORDS][lane % VECTOR_WORDS] = distance;
        found->lowest = MIN(found->lowest, distance);
        found->highest = MAX(found->highest, distance);
    }
    return true;
}

// The same from the operands' low words alone. False also where a difference could have wrapped.
HOT bool find_distances(distances *found, const void *operand, uint64_t key, uint32_t shift,
                        bool is_wide) {
    const uint32_t mask = (uint32_t)key, size = (uint8_t)(key >> 32);
    const uint64_t first = lane_value(operand, first_lane(mask), is_wide);
    const vgpu_vector firsts = (vgpu_vector){0} + (uint32_t)first;
    vgpu_vector lows = firsts, highs = firsts, all_bits = {0}, other_high_words = {0};
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector active = vector_of_lanes(mask, i);
        vgpu_vector words, high_words;
        if (is_wide) {
            split_double_words((const uint64_t *)operand + i, &words, &high_words);
            other_high_words |= (high_words ^ (uint32_t)(first >> 32)) & active;
        } else {
            words = vector_at((const uint32_t *)operand + i);
        }
        const vgpu_vector apart = (words - firsts) & active;
        lows = vector_min(lows, apart + firsts);
        highs = vector_max(highs, apart + firsts);
        all_bits |= found->lanes[i / VECTOR_WORDS] = apart << shift;
    }
    const uint32_t lowest = least_word(lows), highest = greatest_word(highs);
    found->lowest = (int32_t)((lowest - (uint32_t)first) << shift);
    found->highest = (int32_t)((highest - (uint32_t)first) << shift);
    return !((lowest ^ highest) >> 31) && highest - lowest < (uint32_t)PATTERN_REACH >> shift &&
           !vector_mask(other_high_words | (all_bits & (size - 1)));
}

HOT void measure(vgpu_pattern *pattern, const distances *found, uint64_t key) {
    const uint32_t size = (uint8_t)(key >> 32), mask = (uint32_t)key;
    const int32_t phase = (int32_t)(key >> 40), origin = ((found->lowest + phase) & ~3) - phase;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector some = found->lanes[i / VECTOR_WORDS];
        *(vgpu_vector *)(pattern->from_first + i) = some;
        *(vgpu_vector *)(pattern->offsets + i) =
            (some - (uint32_t)origin) & vector_of_lanes(mask, i);
    }
    pattern->key = key;
    pattern->origin = origin;
    pattern->span = (uint32_t)found->highest + size - origin;
    pattern->piece_count = 0;
    pattern->layout = found->lowest == found->highest ? LAYOUT_UNIFORM : LAYOUT_SCATTERED;
    pattern->costs = (vgpu_pattern_costs){0};
    pattern->lasting = NULL;
}

static bool find_uniform_rows(vgpu_pattern *pattern) {
    for (uint32_t first = 0; first < LANES; first += VECTOR_WORDS) {
        const uint32_t lanes = pattern_lanes(pattern) & ((1U << VECTOR_WORDS) - 1) << first;
        const uint32_t offset = lanes ? pattern->offsets[first_lane(lanes)] : 0;
        if (vector_mask(vector_at(pattern->offsets + first) ^ offset) << first & lanes)
            return false;
        pattern->windows[first / VECTOR_WORDS] = offset;
    }
    return true;
}

// A window stays inside the span, also when it is moved along for the later words of a lane.
static bool find_windows(vgpu_pattern *pattern) {
    const uint32_t length = 4 * VECTOR_WORDS, reach = length + pattern_size(pattern) - 4;
    if (pattern_size(pattern) < 4 || pattern->span < reach)
        return false;
    for (uint32_t first = 0; first < LANES; first += VECTOR_WORDS) {
        const uint32_t lanes = pattern_lanes(pattern) & ((1U << VECTOR_WORDS) - 1) << first;
        uint32_t start = pattern->span - reach;
        FOR_EACH_LANE (lane, lanes)
            start = pattern->offsets[lane] < start ? pattern->offsets[lane] : start;
        pattern->windows[first / VECTOR_WORDS] = start;
        for (uint32_t lane = first; lane < first + VECTOR_WORDS; lane++) {
            pattern->picks[lane] = lanes >> lane & 1 ? (pattern->offsets[lane] - start) / 4 : 0;
            if (pattern->picks[lane] >= VECTOR_WORDS)
                return false;
        }
    }
    return true;
}

static bool has_quads_in_order(const vgpu_pattern *pattern) {
    uint32_t out_of_order = ~pattern_lanes(pattern) | (pattern_size(pattern) ^ 4);
    FOR_ALL_LANES (lane) {
        const uint32_t in_quad = lane % QUAD_WORDS;
        out_of_order |= pattern->offsets[lane] ^ (pattern->offsets[lane - in_quad] + 4 * in_quad);
    }
    return !out_of_order;
}

static vgpu_layout layout_of(vgpu_pattern *pattern) {
    uint32_t out_of_order = ~pattern_lanes(pattern), out_of_row = out_of_order;
    FOR_ALL_LANES (lane)
        out_of_order |= pattern->from_first[lane] ^ lane * pattern_size(pattern);
    if (!out_of_order)
        return LAYOUT_CONTIGUOUS;
    if (pattern->layout == LAYOUT_UNIFORM)
        return LAYOUT_UNIFORM;
    if (find_uniform_rows(pattern))
        return LAYOUT_UNIFORM_ROWS;
    if (!find_windows(pattern))
        return has_quads_in_order(pattern) ? LAYOUT_QUADS : LAYOUT_SCATTERED;
    FOR_ALL_LANES (lane)
        out_of_row |= pattern->picks[lane] ^ lane % VECTOR_WORDS;
    return out_of_row ? LAYOUT_WINDOWS : LAYOUT_ROWS;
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

HOT bool is_same_pattern(const vgpu_pattern *a, const vgpu_pattern *b) {
    vgpu_vector differences = {0};
    FOR_EACH_VECTOR (i, LANES)
        differences |= vector_at(a->from_first + i) ^ vector_at(b->from_first + i);
    return a->key == b->key && !vector_mask(differences);
}

HOT vgpu_pattern *borrow_scratch(vgpu_launch *launch, uint32_t site) {
    vgpu_pattern *pattern = &launch->gpu->patterns->scratch[site % SCRATCH_PATTERNS];
    if (pattern->borrower != site && pattern->borrower < launch->kernel->site_count &&
        launch->site_caches[pattern->borrower].found_pattern == pattern)
        launch->site_caches[pattern->borrower].found_pattern = NULL;
    pattern->borrower = site;
    pattern->is_scratch = true;
    return pattern;
}

// `wanted` is a scratch pattern.
__attribute__((noinline)) static const vgpu_pattern *
find_or_add(vgpu_launch *launch, vgpu_site_cache *site, const vgpu_pattern *wanted) {
    vgpu_pattern_cache *cache = launch->gpu->patterns;
    const vgpu_pattern **slot = &cache->slots[slot_of(wanted)];
    if (*slot && is_same_pattern(*slot, wanted)) {
        if (site->novelties <= NOVELTIES_UNTIL_IRREGULAR)
            site->novelties -= 1 + (site->novelties > 1);
        else if (lane_count(pattern_lanes(wanted)) >= LANES_BEYOND_CHANCE)
            site->novelties = 0;
        return site->pattern = *slot;
    }
    if (cache->count == CACHED_PATTERNS)
        expire_all(launch);
    vgpu_pattern *pattern = &cache->patterns[cache->count++];
    memcpy(pattern, wanted, offsetof(vgpu_pattern, windows));
    pattern->is_scratch = false;
    pattern->layout = layout_of(pattern);
    FOR_ALL_LANES (lane)
        pattern->from_first_wide[lane] = (int32_t)pattern->from_first[lane];
    return site->pattern = *slot = pattern;
}

__attribute__((noinline)) static bool measure_by_lane(vgpu_pattern *pattern, const vgpu_warp *warp,
                                                      const vgpu_instruction *access,
                                                      uint64_t key) {
    distances found;
    if (!find_distances_by_lane(&found, warp, access, (uint32_t)key))
        return false;
    measure(pattern, &found, key);
    return true;
}

HOT bool measure_by_vector(vgpu_pattern *pattern, const void *operand, uint64_t key, uint32_t shift,
                           bool is_wide) {
    distances found;
    if (!find_distances(&found, operand, key, shift, is_wide))
        return false;
    measure(pattern, &found, key);
    return true;
}

const vgpu_pattern *WIDE(vgpu_find_pattern)(const vgpu_warp *warp, const vgpu_instruction *access,
                                            uint64_t key, bool may_be_scratch) {
    vgpu_launch *launch = warp->block->launch;
    const vgpu_site *site = access->site;
    const void *operand = operand_of(warp, access, ADDRESS);
    vgpu_pattern *scratch = borrow_scratch(launch, access->operands[SITE_NUMBER]);
    const bool is_measured =
        site->short_address || site->indexing.base
            ? measure_by_vector(scratch, operand, key, site->indexing.shift, false)
            : measure_by_vector(scratch, operand, key, 0, true);
    if (RARELY(!is_measured) && !measure_by_lane(scratch, warp, access, key))
        return NULL;
    vgpu_site_cache *cache = site_cache_of(warp, access);
    if (++cache->novelties > NOVELTIES_UNTIL_IRREGULAR &&
        cache->novelties % IRREGULAR_LOOKS_EVERY && may_be_scratch)
        return scratch;
    return find_or_add(launch, cache, scratch);
}
