// A permit (warp.h) lets a site repeat an access to global memory elsewhere in the same region.
//
// As with quick_accesses.h, the observers compile this file, and define its inline event.
#ifndef VGPU_EXEC_PERMITS_H
#define VGPU_EXEC_PERMITS_H

#include "exec/access.h"

enum { WIDEST_ACCESS = 16 };

// What they want to keep for a site's accesses to that region, until permits are revoked.
HOT void *vgpu_note_for_site(vgpu_warp *warp, const vgpu_instruction *at, vgpu_region *region);

// The host must hear of each access to its memory, and a kernel can free its heap's.
HOT bool needs_no_hooks(const vgpu_region *region) {
    return region->address >= DEVICE_WINDOW && region->kind != REGION_SHARED &&
           region->kind != REGION_HEAP;
}

// A warp's own permit for a site. Another pair may share the place.
HOT vgpu_kept_permit *kept_permit_of(const vgpu_warp *warp, const vgpu_instruction *at) {
    const uint32_t pair = at->operands[SITE_NUMBER] * warp->block->warp_count + warp->index;
    return &gpu_of(warp)->patterns->kept_permits[pair % KEPT_PERMITS];
}

// Where a block's rows are not as long as a warp, each warp has its own lanes and pattern, and has
// them again in the next block. This gives the site the permit that this warp had last.
HOT bool recall_permit(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    vgpu_site_cache *cache = site_cache_of(warp, at);
    const vgpu_kept_permit *kept = kept_permit_of(warp, at);
    if (kept->site != cache || kept->era != gpu_of(warp)->patterns->permit_era ||
        kept->permit.mask != mask || cache->gathers_from)
        return false;
    cache->permit = kept->permit;
    cache->note = kept->note;
    return true;
}

// Gives the site a permit for the pattern and the region that its handler has just found.
__attribute__((noinline)) static void grant_permit(vgpu_warp *warp, const vgpu_instruction *at) {
    static const vgpu_pattern *const UNKNOWN = NULL;
    vgpu_site_cache *cache = site_cache_of(warp, at);
    const vgpu_pattern *pattern = cache->found_pattern;
    vgpu_region *region = cache->found_in;
    const vgpu_site *site = at->site;
    if (!needs_no_hooks(region) || region->address % WIDEST_ACCESS)
        return;
    // The origins that are inside the region, and the one for an operand of 0.
    int64_t lowest = 0, highest = (int64_t)(region->size - pattern->span);
    uint64_t at_zero = at->immediate + pattern->origin - region->address;
    if (site->indexing.base) {
        at_zero += *(const uint64_t *)register_at(warp, site->indexing.base);
        // No lane's index may wrap round, so the first is neither negative nor near the top.
        const int64_t start = (int64_t)at_zero;
        if (start < -(INT64_MAX / 2) || start > INT64_MAX / 2)
            return;
        const int64_t end = start + ((int64_t)(PATTERN_REACH - 1) << site->indexing.shift);
        lowest = start - pattern->origin > 0 ? start - pattern->origin : 0;
        highest = end < highest ? end : highest;
    }
    const int64_t alignment = site->size > 4 ? site->size : 4;
    lowest = (lowest + alignment - 1) & -alignment;
    if (lowest > highest)
        return;
    cache->permit = (vgpu_permit){.mask = pattern_lanes(pattern),
                                  .shift = site->indexing.shift,
                                  .bias = at_zero - lowest,
                                  .range = highest - lowest,
                                  .lowest = lowest,
                                  .region = region,
                                  .pattern = pattern,
                                  .known_pattern = &UNKNOWN};
    cache->note = vgpu_note_for_site(warp, at, region);
    if (site->is_uniform)
        cache->permit.known_pattern = &cache->permit.pattern;
    else if (site->has_leader)
        cache->permit.known_pattern = &warp->site_caches[site->leader].found_pattern;
    *kept_permit_of(warp, at) =
        (vgpu_kept_permit){cache->permit, cache->note, cache, gpu_of(warp)->patterns->permit_era};
}

// How far the origin of an access by the permit's lanes lies past the lowest that it allows.
HOT uint64_t past_lowest(const vgpu_permit *permit, const void *operand, bool is_indexed) {
    const uint64_t first = lane_value(operand, first_lane(permit->mask), !is_indexed);
    return (is_indexed ? first << permit->shift : first) + permit->bias;
}

// The bits that must be 0 in that.
HOT uint32_t misalignment(const vgpu_instruction *at, vgpu_known_access known) {
    return known.loads_word || known.stores_word ? 3 : (at->site->size - 1) | 3;
}

HOT bool is_pattern_known(const vgpu_permit *permit) {
    return *permit->known_pattern == permit->pattern;
}

HOT bool has_permitted_pattern(const vgpu_permit *permit, const void *operand, bool is_indexed) {
    return is_indexed ? fits_pattern(operand, permit->pattern, permit->mask, permit->shift)
                      : fits_wide_pattern(operand, permit->pattern, permit->mask);
}

#endif
