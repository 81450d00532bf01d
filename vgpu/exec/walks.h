// Loads of words from 64-bit addresses whose pattern is new in each warp. Making a pattern would
// cost more than the load, so these do without, as look_ups.h does for indices.
//
// Often each thread *walks* along a row of its own. The lanes then keep their distances from lap to
// lap, and an unrolled loop loads several neighbouring words, which are read from memory at once.
//
// As with quick_accesses.h, the observers compile this file, and define its inline event.
#ifndef VGPU_EXEC_WALKS_H
#define VGPU_EXEC_WALKS_H

#include "exec/access.h"

// The walk's offsets count from the address `start`.
HOT void vgpu_on_walk(void *note, vgpu_walk *walk, uint64_t start);

// A site's `found_pattern` after a walk, for those that it leads. It matches no access.
static const vgpu_pattern WALKED = {.is_scratch = true};

enum { CACHE_LINE = 64, LONGEST_PREFETCH = 4096 };

// False if a lane is misaligned or beyond PATTERN_REACH.
__attribute__((noinline)) static bool begin_walk(vgpu_walk *walk, const uint64_t addresses[LANES],
                                                 uint32_t mask) {
    // Offsets count from the multiple of the reach below the first, which has its high word.
    const uint64_t zero = addresses[first_lane(mask)] & -(uint64_t)PATTERN_REACH;
    const vgpu_vector firsts = (vgpu_vector){0} + (uint32_t)(addresses[first_lane(mask)] - zero);
    vgpu_vector strays = {0}, lows = firsts, highs = firsts;
    FOR_EACH_VECTOR (i, LANES) {
        vgpu_vector offsets, high_words;
        split_double_words(addresses + i, &offsets, &high_words);
        offsets = vector_choose(mask, i, offsets - (uint32_t)zero, firsts);
        strays |= vector_choose(mask, i, high_words ^ (uint32_t)(zero >> 32), (vgpu_vector){0});
        strays |= offsets & (-(uint32_t)PATTERN_REACH | 3);
        *(vgpu_vector *)(walk->offsets + i) = offsets;
        lows = vector_min(lows, offsets);
        highs = vector_max(highs, offsets);
    }
    walk->zero = zero;
    walk->lowest = least_word(lows);
    walk->highest = greatest_word(highs);
    walk->mask = mask;
    walk->spread = SPREAD_UNKNOWN;
    return is_zero(strays);
}

// False unless these lanes have all moved equally far since the walk's latest load.
HOT bool continue_walk(vgpu_walk *walk, const uint64_t addresses[LANES], uint32_t mask) {
    // Without some of the lanes, the gaps are others. That matters unless all are wide.
    if (walk->spread == SPREAD_APART ? mask & ~walk->mask
                                     : walk->spread != SPREAD_ASCENDING || mask != walk->mask)
        return false;
    const uint64_t zero = addresses[first_lane(mask)] - walk->offsets[first_lane(mask)];
    if ((uint32_t)zero > UINT32_MAX - walk->highest)
        return false; // the low word of an address could wrap round
    uint32_t in_step = 0;
    FOR_EACH_VECTOR (i, LANES) {
        vgpu_vector low_words, high_words;
        split_double_words(addresses + i, &low_words, &high_words);
        in_step |= vector_truths(
                       (vgpu_vector)(low_words == vector_at(walk->offsets + i) + (uint32_t)zero) &
                       (vgpu_vector)(high_words == (uint32_t)(zero >> 32)))
                   << i;
    }
    if (mask & ~in_step)
        return false;
    walk->zero = zero;
    walk->mask = mask;
    return true;
}

// The walk that this load's leader has just made, or NULL.
HOT vgpu_walk *leaders_walk(const vgpu_warp *warp, const vgpu_site *site) {
    const vgpu_site_cache *leader = &warp->site_caches[site->leader];
    if (leader->found_pattern != &WALKED || leader->walk->site != site->leader)
        return NULL;
    return leader->walk;
}

// The next warps' rows usually follow this one's. The processor cannot foresee loads from 32 rows.
// `lowest` is where this walk's first word lies in its region.
__attribute__((noinline)) static void look_ahead(vgpu_site_cache *cache, const vgpu_site *site,
                                                 uint64_t lowest, uint64_t range) {
    const vgpu_region *region = cache->gathers_from;
    // Indices are read two warps before they are loaded, and so fetched sooner still.
    const uint64_t warps_ahead = site->gives_indices ? 3 : 1;
    if (range > LONGEST_PREFETCH ||
        lowest + (warps_ahead + 1) * range + 4UL * FORESEEN_AT_ONCE > region->size)
        return;
    const uint8_t *own = region->bytes + lowest, *fetched = own + warps_ahead * range;
    for (const uint8_t *line = fetched; line < fetched + range; line += 4L * CACHE_LINE)
        FOR_EACH_IN_QUAD (i)
            __builtin_prefetch(line + (ptrdiff_t)i * CACHE_LINE, 0, 2);
    vgpu_foresight *coming = &cache->foresight;
    coming->end = (const uint32_t *)fetched;
    if (coming->next < (const uint32_t *)own || coming->next > (const uint32_t *)(fetched + range))
        coming->next = (const uint32_t *)(own + range);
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
    vgpu_on_walk(site_cache_of(warp, at)->note, walk, walk->zero + at->immediate);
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
    const uint8_t *bytes = (const uint8_t *)((uintptr_t)region->bytes + (start - region->address));
    walk->ahead_immediate = at->immediate;
    walk->has_ahead =
        at->site->has_neighbours && vgpu_region_spans(region, lowest, range + QUAD_BYTES);
    if (walk->has_ahead)
        gather_quads(walk->ahead, bytes, walk->offsets);
    else
        gather_words(walk->ahead[0], bytes, walk->offsets, UINT32_MAX);
    put_words(words_of(warp, at, 0), walk->ahead[0], mask);
    if (walk->spread == SPREAD_UNKNOWN)
        look_ahead(cache, at->site, lowest - region->address, range);
    vgpu_on_walk(cache->note, walk, start);
    return true;
}

#endif
