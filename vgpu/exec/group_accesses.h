// One access to global memory by a group of warps in lockstep (lockstep.h). They differ only in
// their origins, so most of the work is done once. Unrolling the loops over the warps would only
// make the compiler run out of registers.
//
// As with quick_accesses.h, the observers compile this file, and define its inline events.
#ifndef VGPU_EXEC_GROUP_ACCESSES_H
#define VGPU_EXEC_GROUP_ACCESSES_H

#include "exec/quick_accesses.h"

// The registers of so many warps stay in the processor's first cache.
enum { GROUP_WARPS = 8 };

// Whole warps of one block, with consecutive numbers.
typedef struct {
    vgpu_warp *const *warps;
    uint32_t count;
    bool may_record; // it may run accesses that the observers record
} vgpu_group;

typedef struct {
    uint64_t of_warp[GROUP_WARPS];
    uint32_t common_bits; // so many of the lowest are the same in all
} vgpu_origins_of_group;

// Whether they merely count a site's accesses under its permit, and keep no record of their order.
HOT bool vgpu_only_counts(const vgpu_site_cache *cache);

// In place of vgpu_on_permitted_access() for each warp. `first` is the first warp's access. If it
// returns false it has done nothing.
HOT bool vgpu_on_group_access(const vgpu_access *first, const vgpu_origins_of_group *origins,
                              uint32_t count, void *note);

HOT vgpu_access access_of_warp(const vgpu_access *first, vgpu_warp *warp, uint64_t origin) {
    vgpu_access access = *first;
    access.warp = warp;
    access.origin = origin;
    return access;
}

__attribute__((noinline)) static void access_in_turn(vgpu_group g, const vgpu_access *first,
                                                     const uint64_t origins[], void *note) {
#pragma GCC unroll 1
    for (uint32_t i = 0; i < g.count; i++) {
        const vgpu_access access = access_of_warp(first, g.warps[i], origins[i]);
        vgpu_on_permitted_access(&access, note); // which refuses none in a batch
        move_weakly(&access, origin_of(&access), ALL_LANES);
    }
}

// A site usually moves on by the same distance from block to block, or from lap to lap. The
// processor cannot foresee that, with so much else between its loads.
HOT void load_runs_of_words(vgpu_group g, const vgpu_access *first, const uint64_t origins[]) {
    vgpu_site_cache *cache = site_cache_of(first->warp, first->instruction);
    const uint8_t *bytes = first->region->bytes;
    const uintptr_t next = (uintptr_t)bytes + (origins[0] - cache->group_origin);
    const uint32_t result = first->instruction->operands[0];
    cache->group_origin = origins[0];
#pragma GCC unroll 1
    for (uint32_t i = 0; i < g.count; i++) {
        put_words(register_at(g.warps[i], result), bytes + origins[i], ALL_LANES);
        __builtin_prefetch((const void *)(next + origins[i]));
        __builtin_prefetch((const void *)(next + origins[i] + CACHE_LINE));
    }
}

HOT void hold_stores_of_words(vgpu_group g, const vgpu_access *first, const uint64_t origins[]) {
    const vgpu_pattern *lasting = lasting_pattern(first);
    const uint32_t values = first->instruction->operands[0];
    uint8_t *place = first->warp->held->next;
#pragma GCC unroll 1
    for (uint32_t i = 0; i < g.count; i++)
        place = hold_words(place, first, lasting, origins[i], register_at(g.warps[i], values));
    first->warp->held->next = place;
}

HOT void move_for_group(vgpu_group g, const vgpu_access *first, const uint64_t origins[]) {
    if (first->known.loads_word && first->pattern->layout == LAYOUT_CONTIGUOUS) {
        load_runs_of_words(g, first, origins);
    } else if (can_simply_hold(first, g.count)) {
        hold_stores_of_words(g, first, origins);
    } else {
#pragma GCC unroll 1
        for (uint32_t i = 0; i < g.count; i++) {
            const vgpu_access access = access_of_warp(first, g.warps[i], origins[i]);
            move_weakly(&access, origin_of(&access), ALL_LANES);
        }
    }
}

// The site's permit is for whole warps. False unless it covers every warp.
HOT bool find_origins(vgpu_origins_of_group *origins, vgpu_group g, const vgpu_instruction *at,
                      vgpu_known_access known, bool is_indexed) {
    const vgpu_permit permit = site_cache_of(g.warps[0], at)->permit;
    const uint32_t slot = at->operands[ADDRESS];
    uint64_t in_any = 0, in_all = UINT64_MAX, *next = origins->of_warp;
    FOR_EACH_WARP (warp, g.warps, g.count) {
        const uint64_t past = past_lowest(&permit, register_at(warp, slot), is_indexed);
        if (RARELY(past > permit.range))
            return false;
        in_any |= past;
        in_all &= past;
        *next++ = permit.lowest + past;
    }
    origins->common_bits = __builtin_ctzll((in_any ^ in_all) | 1ULL << 63);
    if (in_any & misalignment(at, known))
        return false;
    if (!is_pattern_known(&permit))
        FOR_EACH_WARP (warp, g.warps, g.count)
            if (RARELY(!has_permitted_pattern(&permit, register_at(warp, slot), is_indexed)))
                return false;
    return true;
}

// For an irregular site. While one warp's entries are loaded, the next one's are on their way.
__attribute__((noinline)) static bool look_up_together(vgpu_group g, const vgpu_instruction *at) {
    vgpu_site_cache *cache = site_cache_of(g.warps[0], at);
    const vgpu_table *table = &cache->table;
    if (looks_again(g.warps[0], at->site, cache, g.count))
        return false;
    uint32_t offsets[GROUP_WARPS][LANES];
#pragma GCC unroll 1
    for (uint32_t i = 0; i < g.count; i++)
        if (!find_entries(offsets[i], table, words_of(g.warps[i], at, ADDRESS), ALL_LANES))
            return false;
#pragma GCC unroll 1
    for (uint32_t i = 0; i < g.count; i++) {
        if (i + 1 < g.count && table->last_entry > CACHED_ENTRIES)
            FOR_ALL_LANES (lane)
                __builtin_prefetch(table->bytes + offsets[i + 1][lane], 0, 2);
        load_entries(words_of(g.warps[i], at, 0), cache, offsets[i], ALL_LANES);
    }
    cache->novelties += at->site->has_leader ? 0 : g.count;
    cache->found_pattern = NULL;
    return true;
}

// False if it has done nothing.
HOT bool access_together(vgpu_group g, const vgpu_instruction *at, vgpu_known_access known,
                         bool is_indexed) {
    vgpu_site_cache *cache = site_cache_of(g.warps[0], at);
    vgpu_origins_of_group origins;
    if (cache->permit.mask != ALL_LANES && !recall_permit(g.warps[0], at, ALL_LANES))
        return known.loads_word && is_indexed && cache->gathers_from && look_up_together(g, at);
    if (!find_origins(&origins, g, at, known, is_indexed) ||
        !(g.may_record || vgpu_only_counts(cache)))
        return false;
    const vgpu_permit *permit = &cache->permit;
    const vgpu_access first = {g.warps[0],         at,   at->site, permit->region, permit->pattern,
                               origins.of_warp[0], known};
    cache->found_pattern = permit->pattern;
    if (vgpu_on_group_access(&first, &origins, g.count, cache->note)) {
        move_for_group(g, &first, origins.of_warp);
    } else {
        const vgpu_access copy = first; // so that this one can stay in registers
        access_in_turn(g, &copy, origins.of_warp, cache->note);
    }
    return true;
}

// Each is a function of its own, so that its values stay in registers.
#define TOGETHER(name, is_indexed, ...)                                                            \
    __attribute__((noinline)) static bool name(vgpu_group g, const vgpu_instruction *at) {         \
        return access_together(g, at, (vgpu_known_access){__VA_ARGS__}, is_indexed);               \
    }

TOGETHER(load_indexed_together, true, .loads_word = true)
TOGETHER(load_generic_together, false, .loads_word = true)
TOGETHER(store_indexed_together, true, .stores_word = true)
TOGETHER(store_generic_together, false, .stores_word = true)
TOGETHER(move_together, at->site->indexing.base, .is_shared = false)

#endif
