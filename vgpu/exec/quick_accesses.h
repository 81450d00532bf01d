// Most weak loads and stores do what the same instruction did before, somewhere else. The dispatch
// loop runs those itself, and leaves the rest to the handlers of access_handlers.h.
//
// As with those, the observers compile this file, and define its inline events.
#ifndef VGPU_EXEC_QUICK_ACCESSES_H
#define VGPU_EXEC_QUICK_ACCESSES_H

#include "exec/held_stores.h"
#include "exec/look_ups.h"
#include "exec/moves.h"
#include "exec/permits.h"
#include "exec/variants.h"
#include "exec/walks.h"

// In place of vgpu_on_access(), for an access under a permit. If it returns false it has done
// nothing, and the access is left to its handler.
HOT bool vgpu_on_permitted_access(const vgpu_access *access, void *note);

// A warp may gather, or run in lockstep, only while this holds. A load that gathers needs a note
// too.
HOT bool vgpu_allows_short_cuts(const vgpu_warp *warp);

// The access to shared memory that the observers expect next, if it is one by this instruction of
// this warp; else NULL.
HOT const vgpu_forecast *vgpu_forecast_for(const vgpu_warp *warp, const vgpu_instruction *at);

// In place of vgpu_on_access(), for an access that is as forecast.
HOT void vgpu_on_forecast_access(const vgpu_warp *warp, const vgpu_forecast *forecast);

HOT void move_weakly(const vgpu_access *access, uint8_t *origin, uint32_t mask) {
    if (is_held_back(access))
        hold_store(access);
    else if (access->known.loads_word)
        load_word(access, origin, mask);
    else if (access->known.stores_word)
        store_word(access, origin, mask);
    else
        move_any_elements(access, origin, mask);
}

HOT void run_handler(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                     vgpu_known_access known) {
    warp->block->launch->latest_handler = at;
    if (known.loads_word && known.is_shared)
        WIDE(vgpu_load_shared_word)(warp, at, mask);
    else if (known.loads_word)
        WIDE(vgpu_load_generic_word)(warp, at, mask);
    else if (known.stores_word && known.is_shared)
        WIDE(vgpu_store_shared_word)(warp, at, mask);
    else if (known.stores_word)
        WIDE(vgpu_store_generic_word)(warp, at, mask);
    else
        at->run(warp, at, mask);
}

HOT void access_shared_quickly(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                               vgpu_known_access known) {
    const vgpu_forecast *forecast = vgpu_forecast_for(warp, at);
    if (RARELY(!forecast || forecast->mask != mask)) {
        run_handler(warp, at, mask, known);
        return;
    }
    if (!forecast->is_implied) {
        const uint32_t *addresses = words_of(warp, at, ADDRESS);
        if (RARELY(addresses[first_lane(mask)] != forecast->first ||
                   !fits_pattern(addresses, forecast->pattern, mask, 0))) {
            run_handler(warp, at, mask, known);
            return;
        }
        site_cache_of(warp, at)->found_pattern = forecast->pattern;
    }
    const vgpu_access access = {warp, at, at->site, .pattern = forecast->pattern, .known = known};
    uint8_t *origin = forecast->origin;
    vgpu_on_forecast_access(warp, forecast);
    move_weakly(&access, origin, mask);
}

// For an irregular load, in the region that its handler has just found.
static inline bool prepare_to_gather(vgpu_warp *warp, const vgpu_instruction *at) {
    vgpu_site_cache *cache = site_cache_of(warp, at);
    cache->walk = &gpu_of(warp)->patterns->walks[at->operands[SITE_NUMBER] % SCRATCH_PATTERNS];
    cache->note = vgpu_note_for_site(warp, at, cache->found_in);
    return cache->note && needs_no_hooks(cache->found_in) &&
           (!at->site->indexing.base || find_table(&cache->table, warp, at, cache->found_in));
}

// For an access that has no permit, or does not fit it.
__attribute__((noinline)) static void access_without_permit(vgpu_warp *warp,
                                                            const vgpu_instruction *at,
                                                            uint32_t mask,
                                                            vgpu_known_access known) {
    vgpu_site_cache *cache = site_cache_of(warp, at);
    const vgpu_site *site = at->site;
    run_handler(warp, at, mask, known);
    const bool has_leader = site->has_leader && warp->site_caches[site->leader].found_pattern;
    const uint32_t novelties = (has_leader ? &warp->site_caches[site->leader] : cache)->novelties;
    cache->gathers_from = NULL;
    if (known.loads_word && novelties > NOVELTIES_UNTIL_IRREGULAR && cache->found_pattern) {
        cache->permit.mask = 0;
        cache->gathers_from = prepare_to_gather(warp, at) ? cache->found_in : NULL;
    } else if (cache->found_pattern && !cache->found_pattern->is_scratch) {
        grant_permit(warp, at);
    }
}

// The site's permit is for these lanes. False, with nothing done, if the access does not fit it.
HOT bool access_under_permit(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                             vgpu_known_access known, bool is_indexed) {
    vgpu_site_cache *cache = site_cache_of(warp, at);
    const vgpu_permit *permit = &cache->permit;
    const void *operand = operand_of(warp, at, ADDRESS);
    const uint64_t past = past_lowest(permit, operand, is_indexed), origin = permit->lowest + past;
    if (RARELY(past > permit->range || past & misalignment(at, known) ||
               !(is_pattern_known(permit) || has_permitted_pattern(permit, operand, is_indexed))))
        return false;
    const vgpu_access access = {warp, at, at->site, permit->region, permit->pattern, origin, known};
    cache->found_pattern = permit->pattern;
    if (vgpu_on_permitted_access(&access, cache->note))
        move_weakly(&access, origin_of(&access), mask);
    else
        run_handler(warp, at, mask, known);
    return true;
}

// For an access that does not fit the permit of the warp before it.
__attribute__((noinline)) static void access_under_own_permit(vgpu_warp *warp,
                                                              const vgpu_instruction *at,
                                                              uint32_t mask,
                                                              vgpu_known_access known) {
    const vgpu_known_access load = {.loads_word = true};
    const bool is_indexed = at->site->indexing.base;
    // The commonest kind is compiled apart.
    if (!recall_permit(warp, at, mask) ||
        !(known.loads_word ? access_under_permit(warp, at, mask, load, is_indexed)
                           : access_under_permit(warp, at, mask, known, is_indexed)))
        access_without_permit(warp, at, mask, known);
}

// Now and then an irregular site goes to its handler, to see whether it still is. One that has a
// leader goes when that has a permit. This says whether one of its next `runs` is to.
HOT bool looks_again(const vgpu_warp *warp, const vgpu_site *site, const vgpu_site_cache *cache,
                     uint32_t runs) {
    if (site->has_leader)
        return warp->site_caches[site->leader].permit.mask;
    return (cache->novelties + runs) % IRREGULAR_LOOKS_EVERY < runs;
}

HOT void gather(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask, vgpu_site_cache *cache,
                bool is_indexed) {
    const bool has_leader = at->site->has_leader;
    if (RARELY(looks_again(warp, at->site, cache, 1) || !vgpu_allows_short_cuts(warp) ||
               !(is_indexed ? look_up(warp, at, mask, cache) : walk_on(warp, at, mask, cache)))) {
        access_without_permit(warp, at, mask, (vgpu_known_access){.loads_word = true});
        return;
    }
    cache->novelties += !has_leader;
    if (is_indexed)
        cache->found_pattern = NULL;
}

__attribute__((noinline)) static void gather_by_index(vgpu_warp *warp, const vgpu_instruction *at,
                                                      uint32_t mask, vgpu_site_cache *cache) {
    gather(warp, at, mask, cache, true);
}

__attribute__((noinline)) static void gather_by_address(vgpu_warp *warp, const vgpu_instruction *at,
                                                        uint32_t mask, vgpu_site_cache *cache) {
    gather(warp, at, mask, cache, false);
}

HOT void access_with_other_lanes(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                                 vgpu_known_access known, bool is_indexed) {
    vgpu_site_cache *cache = site_cache_of(warp, at);
    if (!known.loads_word || !cache->gathers_from)
        access_under_own_permit(warp, at, mask, known);
    else if (is_indexed)
        gather_by_index(warp, at, mask, cache);
    else if (!at->site->is_neighbour || !take_words_read_ahead(warp, at, mask))
        gather_by_address(warp, at, mask, cache);
}

HOT void access_global_quickly(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                               vgpu_known_access known, bool is_indexed) {
    if (RARELY(site_cache_of(warp, at)->permit.mask != mask))
        access_with_other_lanes(warp, at, mask, known, is_indexed);
    else if (RARELY(!access_under_permit(warp, at, mask, known, is_indexed)))
        access_under_own_permit(warp, at, mask, known);
}

__attribute__((noinline)) static void
move_shared_quickly(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    access_shared_quickly(warp, at, mask, (vgpu_known_access){.is_shared = true});
}

__attribute__((noinline)) static void
move_global_quickly(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask) {
    access_global_quickly(warp, at, mask, (vgpu_known_access){0}, at->site->indexing.base);
}

#endif
