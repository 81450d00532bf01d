// Loads of table[index] whose indices are new each time. Making a pattern would cost more than the
// load, so these do without, as walks.h does for other addresses.
//
// As with quick_accesses.h, the observers compile this file, and define its inline event.
#ifndef VGPU_EXEC_LOOK_UPS_H
#define VGPU_EXEC_LOOK_UPS_H

#include <sys/param.h>

#include "exec/access.h"

// The offsets count from the address `start`. An inactive lane has the first's.
HOT void vgpu_on_look_up(void *note, uint32_t mask, const uint32_t offsets[LANES], uint64_t start);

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
    *table = (vgpu_table){region->bytes + offset, region->address + offset, least, greatest - least,
                          indexing.shift};
    return true;
}

// False, with nothing done, if some lane's index is outside the table.
HOT bool look_up(vgpu_warp *warp, const vgpu_instruction *at, uint32_t mask,
                 const vgpu_site_cache *cache) {
    const vgpu_table *table = &cache->table;
    const uint32_t *indices = words_of(warp, at, ADDRESS);
    const vgpu_vector firsts = (vgpu_vector){0} + indices[first_lane(mask)];
    uint32_t offsets[LANES], words[LANES];
    vgpu_vector outside = {0};
    FOR_EACH_VECTOR (i, LANES) {
        const vgpu_vector entries =
            vector_choose(mask, i, vector_at(indices + i), firsts) - table->least_index;
        outside |= entries | (table->last_entry - entries);
        *(vgpu_vector *)(offsets + i) = entries << table->shift;
    }
    if (RARELY(!is_zero(outside >> 31)))
        return false;
    gather_words(words, table->bytes, offsets, UINT32_MAX);
    put_words(words_of(warp, at, 0), words, mask);
    vgpu_on_look_up(cache->note, mask, offsets, table->address);
    return true;
}

#endif
