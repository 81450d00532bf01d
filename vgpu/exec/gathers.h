// Loads of words whose pattern is new each time, from memory that the observers need no record of.
// Making a pattern would cost more than the load, so these do without.
//
// As with quick_accesses.h, the observers compile this file, and define its inline events.
#ifndef VGPU_EXEC_GATHERS_H
#define VGPU_EXEC_GATHERS_H

#include "exec/access.h"

// Whether they want no more than vgpu_on_gather() for this warp's loads from the region.
HOT bool vgpu_allows_gathers(vgpu_warp *warp, vgpu_region *region);

// The offsets count from the address `start`, and lie within `range` of each other.
HOT void vgpu_on_gather(vgpu_warp *warp, const vgpu_instruction *at, vgpu_gather *gather,
                        uint64_t start, uint32_t range);

// A site's `found_pattern` after a gather, for those that it leads. It matches no access.
static const vgpu_pattern GATHERED = {.is_scratch = true};

// False if a lane is misaligned or beyond PATTERN_REACH. `from` is what 64-bit addresses count
// from.
HOT bool find_offsets(vgpu_gather *gather, const void *operand, uint32_t mask, uint32_t shift,
                      uint64_t from, bool is_indexed) {
    const uint32_t first = lane_value(operand, first_lane(mask), !is_indexed) - from;
    vgpu_vector all_bits = {0}, high_bits = {0}, lows = all_bits + (first << shift), highs = lows;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector active = vector_of_lanes(mask, i);
        vgpu_vector words = vector_at((const uint32_t *)operand + i);
        if (!is_indexed) {
            vgpu_vector high_words;
            split_double_words((const uint64_t *)operand + i, &words, &high_words);
            high_bits |= (high_words ^ (uint32_t)(from >> 32)) & active;
            words -= (uint32_t)from;
        }
        words = ((words ^ first) & active) ^ first;
        all_bits |= words;
        *(vgpu_vector *)(gather->offsets + i) = words <<= shift;
        lows = vector_min(lows, words);
        highs = vector_max(highs, words);
    }
    gather->lowest = ~greatest_word(~lows);
    gather->highest = greatest_word(highs);
    gather->mask = mask;
    gather->places = gather->ascends = 0;
    return !vector_mask(high_bits | (all_bits & -((uint32_t)PATTERN_REACH >> shift)) |
                        (all_bits << shift & 3));
}

// `region` is where the site last was. False if it has done nothing.
HOT bool gather_from(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                     vgpu_region *region, bool is_indexed) {
    const vgpu_site *site = at->site;
    const void *operand = operand_of(warp, at, ADDRESS);
    // Addresses count from the multiple of the reach below the first, so they have its high word.
    const uint64_t from =
        is_indexed ? 0 : lane_value(operand, first_lane(mask), true) & -(uint64_t)PATTERN_REACH;
    vgpu_gather *gathers = gpu_of(warp)->patterns->gathers;
    vgpu_gather *gather = &gathers[site->leader % SCRATCH_PATTERNS];
    if (!vgpu_allows_gathers(warp, region))
        return false;
    if (!site->has_leader || warp->site_caches[site->leader].found_pattern != &GATHERED ||
        gather->site != site->leader || gather->mask != mask) {
        gather = &gathers[at->operands[SITE_NUMBER] % SCRATCH_PATTERNS];
        gather->site = at->operands[SITE_NUMBER];
        if (!find_offsets(gather, operand, mask, is_indexed ? site->indexing.shift : 0, from,
                          is_indexed))
            return false;
    }
    const uint64_t start =
        at->immediate + (is_indexed ? *(uint64_t *)register_at(warp, site->indexing.base) : from);
    const uint32_t range = gather->highest - gather->lowest;
    if (start % 4 || !vgpu_region_holds(region, start + gather->lowest, range + 4ULL))
        return false;
    site_cache_of(warp, at)->found_pattern = &GATHERED;
    vgpu_on_gather(warp, at, gather, start, range);
    uint32_t words[LANES];
    const uintptr_t bytes = (uintptr_t)region->bytes + (start - region->address);
    gather_words(words, (const uint8_t *)bytes, gather->offsets, UINT32_MAX);
    put_words(words_of(warp, at, 0), words, mask);
    return true;
}

__attribute__((noinline)) static bool gather_by_index(vgpu_warp *warp, const vgpu_instruction *at,
                                                      uint32_t mask, vgpu_region *region) {
    return gather_from(warp, at, mask, region, true);
}

__attribute__((noinline)) static bool gather_by_address(vgpu_warp *warp, const vgpu_instruction *at,
                                                        uint32_t mask, vgpu_region *region) {
    return gather_from(warp, at, mask, region, false);
}

#endif
