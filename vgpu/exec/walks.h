// Loads of words from 64-bit addresses whose pattern is new in each warp. Making a pattern would
// cost more than the load, so these do without, as look_ups.h does for indices.
//
// Often each thread *walks* along a row of its own. The lanes then keep their distances from lap to
// lap, and an unrolled loop loads several neighbouring words, which are read from memory at once.
//
// As with quick_accesses.h, the observers compile this file, and define its inline event.
#ifndef VGPU_EXEC_WALKS_H
#define VGPU_EXEC_WALKS_H

#include "exec/look_ups.h"

// The walk's offsets count from the address `start`.
HOT vgpu_request_cost vgpu_cost_of_walk(vgpu_walk *walk, uint64_t start);

// A site's `found_pattern` after a walk, for those that it leads. It matches no access.
static const vgpu_pattern WALKED = {.is_scratch = true};

enum { CACHE_LINE = 64, LONGEST_PREFETCH = 4096 };

// Gives the walk these lanes, whose offsets it has.
HOT void measure_walk(vgpu_walk *walk, uint32_t mask) {
    const vgpu_vector firsts = (vgpu_vector){0} + walk->offsets[first_lane(mask)];
    vgpu_vector lows = firsts, highs = firsts;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector offsets = vector_choose(mask, i, vector_at(walk->offsets + i), firsts);
        *(vgpu_vector *)(walk->offsets + i) = offsets;
        lows = vector_min(lows, offsets);
        highs = vector_max(highs, offsets);
    }
    walk->lowest = least_word(lows);
    walk->highest = greatest_word(highs);
    walk->mask = mask;
    walk->spread = SPREAD_UNKNOWN;
}

// False if a lane is misaligned or beyond PATTERN_REACH.
__attribute__((noinline)) static bool begin_walk(vgpu_walk *walk, const uint64_t addresses[LANES],
                                                 uint32_t mask) {
    // Offsets count from the multiple of the reach below the first, which has its high word.
    const uint64_t zero = addresses[first_lane(mask)] & -(uint64_t)PATTERN_REACH;
    uint32_t fitting = 0;
    FOR_EACH_VECTOR (i, LANES) {
        vgpu_vector offsets, high_words;
        split_double_words(addresses + i, &offsets, &high_words);
        offsets -= (uint32_t)zero;
        const vgpu_vector strays =
            (high_words ^ (uint32_t)(zero >> 32)) | (offsets & (-(uint32_t)PATTERN_REACH | 3));
        fitting |= vector_truths((vgpu_vector)(strays == 0)) << i;
        *(vgpu_vector *)(walk->offsets + i) = offsets;
    }
    walk->zero = zero;
    measure_walk(walk, mask);
    return !(mask & ~fitting);
}

// Whether these lanes of the walk have the same distances at the addresses. If so, their offsets
// count from `zero` there.
HOT bool lies_like_walk(const vgpu_walk *walk, const uint64_t addresses[LANES], uint32_t mask,
                        uint64_t *zero) {
    *zero = addresses[first_lane(mask)] - walk->offsets[first_lane(mask)];
    const uint32_t low_word = *zero, high_word = *zero >> 32;
    if (low_word > UINT32_MAX - walk->highest)
        return false; // the low word of an address could wrap round
    uint32_t in_step = 0;
    FOR_EACH_VECTOR (i, LANES) {
        vgpu_vector low_words, high_words;
        split_double_words(addresses + i, &low_words, &high_words);
        in_step |=
            vector_truths((vgpu_vector)(low_words == vector_at(walk->offsets + i) + low_word) &
                          (vgpu_vector)(high_words == high_word))
            << i;
    }
    return !(mask & ~in_step);
}

// False unless these lanes have all moved equally far since the walk's latest load.
HOT bool continue_walk(vgpu_walk *walk, const uint64_t addresses[LANES], uint32_t mask) {
    // Without some of the lanes, the gaps are others. That matters unless all are wide.
    if (walk->spread == SPREAD_APART ? mask & ~walk->mask
                                     : walk->spread != SPREAD_ASCENDING || mask != walk->mask)
        return false;
    uint64_t zero;
    if (!lies_like_walk(walk, addresses, mask, &zero))
        return false;
    walk->zero = zero;
    walk->mask = mask;
    return true;
}

// Where the region's bytes would have this address. It may lie outside them.
HOT const uint8_t *bytes_at(const vgpu_region *region, uint64_t address) {
    return (const uint8_t *)((uintptr_t)region->bytes + (address - region->address));
}

// The walk that this load's leader has just made, or NULL.
HOT vgpu_walk *leaders_walk(const vgpu_warp *warp, const vgpu_site *site) {
    const vgpu_site_cache *leader = &warp->site_caches[site->leader];
    if (leader->found_pattern != &WALKED || leader->walk->site != site->leader)
        return NULL;
    return leader->walk;
}

// The next warps' rows usually follow this one's, which span `range` bytes from the address
// `lowest`. The processor cannot foresee loads from 32 rows. Returns those to fetch now, or NULL.
HOT const uint8_t *look_ahead(vgpu_site_cache *cache, const vgpu_site *site, uint64_t lowest,
                              uint64_t range) {
    const vgpu_region *region = cache->gathers_from;
    // Indices are read two warps before they are loaded, and so fetched sooner still.
    const uint64_t warps_ahead = site->gives_indices ? 3 : 1;
    if (range > LONGEST_PREFETCH ||
        !vgpu_region_spans(region, lowest, (warps_ahead + 1) * range + 4UL * FORESEEN_AT_ONCE))
        return NULL;
    const uint8_t *own = bytes_at(region, lowest), *fetched = own + warps_ahead * range;
    vgpu_foresight *coming = &cache->foresight;
    coming->end = (const uint32_t *)fetched;
    if (coming->next < (const uint32_t *)own || coming->next > (const uint32_t *)(fetched + range))
        coming->next = (const uint32_t *)(own + range);
    return fetched;
}

__attribute__((noinline)) static void
prefetch_all_rows(vgpu_site_cache *cache, const vgpu_site *site, uint64_t lowest, uint64_t range) {
    const uint8_t *rows = look_ahead(cache, site, lowest, range);
    for (uint64_t line = 0; rows && line < range; line += 4L * CACHE_LINE)
        FOR_EACH_IN_QUAD (i)
            __builtin_prefetch(rows + line + (ptrdiff_t)i * CACHE_LINE, 0, 2);
}

// For a site that `is_neighbour`. False if it has done nothing.
HOT bool take_words_read_ahead(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    vgpu_walk *walk = leaders_walk(warp, at->site);
    if (RARELY(!walk || walk->mask != mask || !walk->has_ahead))
        return false;
    const uint64_t further = at->immediate - walk->ahead_immediate;
    if (RARELY(further & ~(uint64_t)(QUAD_BYTES - 4)))
        return false;
    put_words(words_of(warp, at, 0), walk->ahead[further / 4], mask);
    vgpu_on_gather(site_cache_of(warp, at)->note,
                   vgpu_cost_of_walk(walk, walk->zero + at->immediate));
    return true;
}

// Likewise, for any site.
HOT bool walk_on(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                 vgpu_site_cache *cache) {
    const vgpu_region *region = cache->gathers_from;
    const uint64_t *addresses = double_words_of(warp, at, ADDRESS);
    vgpu_walk *walk = at->site->has_leader ? leaders_walk(warp, at->site) : NULL;
    if (!walk || walk->mask != mask) {
        walk = cache->walk;
        walk->site = at->operands[SITE_NUMBER];
        if (!continue_walk(walk, addresses, mask) && !begin_walk(walk, addresses, mask))
            return false;
    }
    const uint64_t start = walk->zero + at->immediate, range = walk->highest - walk->lowest;
    const uint64_t lowest = start + walk->lowest;
    if (RARELY(start % 4 || !vgpu_region_spans(region, lowest, range + 4)))
        return false;
    cache->found_pattern = &WALKED;
    const uint8_t *bytes = bytes_at(region, start);
    walk->ahead_immediate = at->immediate;
    walk->has_ahead =
        at->site->has_neighbours && vgpu_region_spans(region, lowest, range + QUAD_BYTES);
    if (walk->has_ahead)
        gather_quads(walk->ahead, bytes, walk->offsets);
    else
        gather_words(walk->ahead[0], bytes, walk->offsets, UINT32_MAX);
    put_words(words_of(warp, at, 0), walk->ahead[0], mask);
    if (walk->spread == SPREAD_UNKNOWN)
        prefetch_all_rows(cache, at->site, lowest, range);
    vgpu_on_gather(cache->note, vgpu_cost_of_walk(walk, start));
    return true;
}

#endif
