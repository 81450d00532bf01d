// Loads of table[index] whose indices are new each time. Making a pattern would cost more than the
// load, so these do without, as walks.h does for other addresses.
//
// As with quick_accesses.h, the observers compile this file, and define its inline events.
#ifndef VGPU_EXEC_LOOK_UPS_H
#define VGPU_EXEC_LOOK_UPS_H

#include <sys/param.h>

#include "exec/access.h"

// The offsets count from the address `start`. An inactive lane has the first's.
HOT vgpu_request_cost vgpu_cost_of_look_up(uint32_t mask, const uint32_t offsets[LANES],
                                           uint64_t start);

// In place of vgpu_on_access(), for a look-up or a walk.
HOT void vgpu_on_gather(void *note, vgpu_request_cost cost);

// A table of up to so many words stays in the processor's second cache.
enum { CACHED_ENTRIES = 1 << 17 };

// The indices at which the access finds aligned words of the region. False if there are none.
static inline bool find_table(vgpu_table *table, const vgpu_warp *warp, const vgpu_instruction *at,
                              const vgpu_region *region) {
    const vgpu_indexing indexing = at->site->indexing;
    const uint64_t base = *(const uint64_t *)register_at(warp, indexing.base) + at->immediate;
    const int64_t at_zero = (int64_t)(base - region->address);
    if (base % 4 || indexing.shift < 2 || at_zero < -(INT64_MAX / 2) || at_zero > INT64_MAX / 2)
        return false;
    // Those below 2^31 are the same with and without a sign.
    const int64_t least = MAX(0, -(at_zero >> indexing.shift));
    const int64_t in_reach = MIN(INT32_MAX, least + (PATTERN_REACH >> indexing.shift) - 1);
    const int64_t greatest = MIN(in_reach, ((int64_t)region->size - 4 - at_zero) >> indexing.shift);
    if (least > greatest)
        return false;
    const uint64_t offset = at_zero + (least << indexing.shift);
    *table = (vgpu_table){region->bytes + offset, region->address + offset, least,
                          greatest - least,       indexing.shift,           NULL};
    if (at->site->has_index_source && indexing.shift == 2 && table->last_entry > CACHED_ENTRIES)
        table->index_source = &warp->site_caches[at->site->index_source].foresight;
    return true;
}

// Each word of a large table is a wait for memory, which the interpreter is too slow to overlap
// with the next look-up's. But if the indices come from a walk, later warps' are there to be read.
HOT void prefetch_entries(const vgpu_table *table, int count) {
    vgpu_foresight *coming = table->index_source;
    if (coming->next >= coming->end)
        return;
    const uint32_t *indices = coming->next;
    const uintptr_t at_zero = (uintptr_t)table->bytes - 4 * (uintptr_t)table->least_index;
    coming->next += count;
#pragma GCC unroll 32
    for (int i = 0; i < count; i++)
        __builtin_prefetch((const void *)(at_zero + 4 * (uintptr_t)indices[i]), 0, 2);
}

// False if some lane's index is outside the table. An inactive lane gets the first's offset.
HOT bool find_entries(uint32_t offsets[LANES], const vgpu_table *table,
                      const uint32_t indices[LANES], uint32_t mask) {
    const vgpu_vector firsts = (vgpu_vector){0} + indices[first_lane(mask)];
    const vgpu_vector lasts = (vgpu_vector){0} + table->last_entry;
    const uint32_t least = table->least_index, shift = table->shift;
    vgpu_vector greatest = lasts;
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector entries = vector_choose(mask, i, vector_at(indices + i), firsts) - least;
        greatest = vector_unsigned_max(greatest, entries);
        *(vgpu_vector *)(offsets + i) = entries << shift;
    }
    return is_zero(greatest ^ lasts);
}

HOT void load_entries(uint32_t result[LANES], const vgpu_site_cache *cache,
                      const uint32_t offsets[LANES], uint32_t mask) {
    const vgpu_table *table = &cache->table;
    uint32_t words[LANES];
    gather_words(words, table->bytes, offsets, UINT32_MAX);
    put_words(result, words, mask);
    if (table->index_source)
        prefetch_entries(table, FORESEEN_AT_ONCE);
    vgpu_on_gather(cache->note, vgpu_cost_of_look_up(mask, offsets, table->address));
}

// False if it has done nothing.
HOT bool look_up(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                 const vgpu_site_cache *cache) {
    uint32_t offsets[LANES];
    if (RARELY(!find_entries(offsets, &cache->table, words_of(warp, at, ADDRESS), mask)))
        return false;
    load_entries(words_of(warp, at, 0), cache, offsets, mask);
    return true;
}

#endif
