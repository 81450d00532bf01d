#include "exec/pattern.h"

#include "exec/events.h"

enum { WINDOW_SLOTS = 128 };

// A site is taken to be irregular after so many new patterns in a row, and looks for a known one
// only now and then.
enum { NOVELTIES_UNTIL_IRREGULAR = 8, IRREGULAR_LOOKS_EVERY = 64 };

HOT uint32_t slot_of(const vgpu_vector *from_first, uint64_t key) {
    vgpu_vector sums = {0};
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector lanes = vector_at(LANE_NUMBER + i);
        sums += from_first[i / VECTOR_WORDS] * (lanes * lanes * 0x2545F491U + 0x9E3779B1U);
    }
    uint32_t sum = (uint32_t)(key ^ key >> 27);
    for (int i = 0; i < VECTOR_WORDS; i++)
        sum += sums[i];
    return (sum ^ sum >> 15) * 0x85EBCA6BU >> (32 - PATTERN_SLOT_BITS);
}

static void expire_all(vgpu_launch *launch) {
    vgpu_pattern_cache *cache = launch->gpu->patterns;
    vgpu_on_patterns_expiring(launch->gpu);
    while (cache->count)
        cache->patterns[--cache->count].key = 0;
    for (uint32_t i = 0; i < launch->kernel->site_count; i++) {
        launch->site_caches[i].found_pattern = NULL;
        launch->site_caches[i].permit.mask = 0;
    }
}

// Each lane's distance from the first, and whether it is too far. The three forms of an address
// operand differ only in this.
typedef struct {
    vgpu_vector bytes, is_beyond;
} distances;

HOT distances short_distances(const uint32_t *operand, uint32_t first, int lane) {
    const vgpu_vector bytes = vector_at(operand + lane) - operand[first];
    return (distances){bytes, (bytes + PATTERN_REACH) >> 31};
}

HOT distances wide_distances(const uint64_t *operand, uint32_t first, int lane) {
    const uint64_t lowest = operand[first] - PATTERN_REACH;
    vgpu_vector low, high;
    split_double_words((vgpu_double_vector)vector_at(operand + lane) - lowest,
                       (vgpu_double_vector)vector_at(operand + lane + VECTOR_WORDS / 2) - lowest,
                       &low, &high);
    return (distances){low - PATTERN_REACH, high | low >> 31};
}

HOT distances index_distances(const uint32_t *operand, uint32_t first, int lane,
                              vgpu_indexing indexing) {
    const uint32_t sign = indexing.is_signed ? 0 : 1U << 31, reach = PATTERN_REACH >> indexing.shift;
    const vgpu_vector indices = vector_at(operand + lane), apart = indices - operand[first];
    const vgpu_signed_vector is_below =
        (vgpu_signed_vector)(indices ^ sign) < (int32_t)(operand[first] ^ sign);
    const vgpu_signed_vector has_wrapped = is_below ^ (vgpu_signed_vector)apart >> 31;
    return (distances){apart << indexing.shift,
                       (vgpu_vector)has_wrapped | ((apart + reach) & -(2 * reach))};
}

typedef enum { SHORT_ADDRESSES, WIDE_ADDRESSES, INDICES } operand_form;

// Returns whether the lanes make a pattern.
HOT bool find_distances(vgpu_vector *from_first, const void *operand, uint64_t key,
                        const vgpu_site *site, operand_form form) {
    const uint32_t mask = (uint32_t)key, size = (uint8_t)(key >> 32), first = first_lane(mask);
    vgpu_vector faults = {0};
    FOR_EACH_VECTOR (i, LANES) {
        const distances some = form == SHORT_ADDRESSES ? short_distances(operand, first, i)
                               : form == WIDE_ADDRESSES
                                   ? wide_distances(operand, first, i)
                                   : index_distances(operand, first, i, site->indexing);
        const vgpu_vector active = vector_of_lanes(mask, i);
        from_first[i / VECTOR_WORDS] = some.bytes & active;
        faults |= (some.is_beyond | (some.bytes & (size - 1))) & active;
    }
    return !vector_mask(faults);
}

HOT bool find_any_distances(vgpu_vector *from_first, const void *operand, uint64_t key,
                            const vgpu_site *site) {
    if (site->indexing.base)
        return find_distances(from_first, operand, key, site, INDICES);
    return site->short_address ? find_distances(from_first, operand, key, site, SHORT_ADDRESSES)
                               : find_distances(from_first, operand, key, site, WIDE_ADDRESSES);
}

HOT void measure(vgpu_pattern *pattern, const vgpu_vector *from_first, uint64_t key) {
    const uint32_t size = (uint8_t)(key >> 32), mask = (uint32_t)key;
    vgpu_vector lows = from_first[0], highs = lows;
    FOR_EACH_VECTOR (i, LANES) {
        lows = vector_min(lows, from_first[i / VECTOR_WORDS]);
        highs = vector_max(highs, from_first[i / VECTOR_WORDS]);
    }
    const int32_t lowest = -greatest_word(-lows), highest = greatest_word(highs);
    const int32_t phase = (int32_t)(key >> 40), origin = ((lowest + phase) & ~3) - phase;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector some = from_first[i / VECTOR_WORDS];
        *(vgpu_vector *)(pattern->from_first + i) = some;
        *(vgpu_vector *)(pattern->offsets + i) = (some - (uint32_t)origin) & vector_of_lanes(mask, i);
    }
    pattern->key = key;
    pattern->origin = origin;
    pattern->span = (uint32_t)highest + size - origin;
    pattern->piece_count = 0;
    pattern->layout = lowest == highest ? LAYOUT_UNIFORM : LAYOUT_SCATTERED;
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
        return LAYOUT_SCATTERED;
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

HOT bool is_pattern(const vgpu_pattern *pattern, const vgpu_vector *from_first, uint64_t key) {
    if (!pattern || pattern->key != key)
        return false;
    vgpu_vector differences = {0};
    FOR_EACH_VECTOR (i, LANES)
        differences |= from_first[i / VECTOR_WORDS] ^ vector_at(pattern->from_first + i);
    return !vector_mask(differences);
}

HOT const vgpu_pattern *borrow_scratch(vgpu_launch *launch, uint32_t site,
                                       const vgpu_vector *from_first, uint64_t key) {
    vgpu_pattern *pattern = &launch->gpu->patterns->scratch[site % SCRATCH_PATTERNS];
    if (pattern->borrower < launch->kernel->site_count)
        launch->site_caches[pattern->borrower].found_pattern = NULL;
    if (is_pattern(pattern, from_first, key))
        launch->site_caches[site].novelties = 0;
    pattern->borrower = site;
    pattern->is_scratch = true;
    measure(pattern, from_first, key);
    return pattern;
}

__attribute__((noinline)) static const vgpu_pattern *add_pattern(vgpu_launch *launch, const vgpu_vector *from_first,
                                       uint64_t key) {
    vgpu_pattern_cache *cache = launch->gpu->patterns;
    if (cache->count == CACHED_PATTERNS)
        expire_all(launch);
    vgpu_pattern *pattern = &cache->patterns[cache->count++];
    measure(pattern, from_first, key);
    pattern->layout = layout_of(pattern);
    FOR_ALL_LANES (lane)
        pattern->from_first_wide[lane] = (int32_t)pattern->from_first[lane];
    return pattern;
}

const vgpu_pattern *WIDE(vgpu_find_pattern)(const vgpu_warp *warp, const vgpu_instruction *access,
                                            uint64_t key, bool may_be_scratch) {
    vgpu_launch *launch = warp->block->launch;
    const uint32_t site = access->operands[SITE_NUMBER];
    vgpu_site_cache *cache = &warp->site_caches[site];
    vgpu_vector from_first[LANES / VECTOR_WORDS];
    if (!find_any_distances(from_first, operand_of(warp, access, ADDRESS), key, access->site))
        return NULL;
    if (++cache->novelties > NOVELTIES_UNTIL_IRREGULAR &&
        cache->novelties % IRREGULAR_LOOKS_EVERY && may_be_scratch)
        return borrow_scratch(launch, site, from_first, key);
    const vgpu_pattern **slot = &launch->gpu->patterns->slots[slot_of(from_first, key)];
    if (is_pattern(*slot, from_first, key))
        cache->novelties = 0;
    else
        *slot = add_pattern(launch, from_first, key);
    return cache->pattern = *slot;
}
