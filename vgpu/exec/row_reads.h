// The loads from cursors in a gather loop's laps (gather_loop.h). Each is a walk (walks.h) that is
// known to go on, so its lanes' addresses are looked at only before the first lap.
#ifndef VGPU_EXEC_ROW_READS_H
#define VGPU_EXEC_ROW_READS_H

#include "exec/gather_loop.h"
#include "exec/walks.h"

typedef struct {
    vgpu_walk *walk;
    uint64_t start;            // the address that its offsets count from
    uint64_t least_start;      // at which all its words are in the region,
    uint64_t range;            // and how much further they still are
    uintptr_t to_bytes;        // from an address to the region's bytes
    const uint8_t *later_rows; // the next to be fetched ahead
} read_position;

// Reads whose lanes lie alike share a walk, as a sparse matrix's columns and values do.
typedef struct {
    read_position of_read[MOST_LOADS_IN_A_LAP];
    uint32_t walk_count;
    vgpu_walk walks[MOST_LOADS_IN_A_LAP];
} row_positions;

// False if some lane is misaligned, or outside the region.
HOT bool place_reads(row_positions *rows, const vgpu_warp *warp, const vgpu_gather_loop *loop,
                     uint32_t lanes) {
    read_position *position = rows->of_read;
    vgpu_walk *walk = NULL;
    rows->walk_count = 0;
    FOR_EACH_IN (read, loop->reads, loop->read_count) {
        const uint64_t *addresses = register_at(warp, read->cursor.slot);
        uint64_t zero;
        if (!walk || !lies_like_walk(walk, addresses, lanes, &zero)) {
            walk = &rows->walks[rows->walk_count++];
            if (!begin_walk(walk, addresses, lanes))
                return false;
            zero = walk->zero;
        }
        vgpu_site_cache *cache = &warp->site_caches[loop->sites[read->loads[0]]];
        const vgpu_region *region = cache->gathers_from;
        const uint64_t start = zero + read->distance, lowest = start + walk->lowest;
        const uint64_t apart = walk->highest - walk->lowest;
        const uint64_t span = apart + (read->is_quad ? QUAD_BYTES : 4);
        if (start % 4 || !vgpu_region_spans(region, lowest, span))
            return false;
        const uint8_t *later_rows = look_ahead(cache, read->first_site, lowest, apart);
        *position++ = (read_position){.walk = walk,
                                      .start = start,
                                      .least_start = region->address - walk->lowest,
                                      .range = region->size - span,
                                      .to_bytes = (uintptr_t)bytes_at(region, 0),
                                      .later_rows = later_rows ?: bytes_at(region, lowest)};
    }
    return true;
}

// Later warps' rows are fetched as fast as this one's are read.
HOT void prefetch_rows(read_position *position, size_t bytes) {
#pragma GCC unroll 8
    for (size_t line = 0; line < bytes; line += CACHE_LINE)
        __builtin_prefetch(position->later_rows + line, 0, 2);
    position->later_rows += bytes;
}

// Reads one lap's words, and moves on. `costs` are by load, and start as those of lanes apart.
// False if some lane may have left its region.
HOT bool read_rows(row_positions *rows, vgpu_warp *warp, const vgpu_gather_loop *loop,
                   vgpu_request_cost costs[]) {
    read_position *position = rows->of_read;
    FOR_EACH_IN (read, loop->reads, loop->read_count) {
        if (RARELY(position->start - position->least_start > position->range))
            return false;
        const uint8_t *bytes = (const uint8_t *)(position->to_bytes + position->start);
        vgpu_walk *walk = position->walk;
        if (read->is_quad) {
            gather_quads(register_at(warp, read->words), bytes, walk->offsets);
            prefetch_rows(position, sizeof(uint32_t[QUAD_WORDS][LANES]));
        } else {
            gather_words(register_at(warp, read->words), bytes, walk->offsets, UINT32_MAX);
            prefetch_rows(position, sizeof(uint32_t[LANES]));
        }
        for (uint32_t i = 0; walk->spread != SPREAD_APART && i < read->load_count; i++)
            costs[read->loads[i]] = vgpu_cost_of_walk(walk, position->start + read->further[i]);
        position->start += read->cursor.step;
        position++;
    }
    return true;
}

// Only these lanes go on. Without the others the gaps are different, which matters unless all
// are wide.
HOT void narrow_walks(row_positions *rows, uint32_t lanes) {
    for (vgpu_walk *walk = rows->walks; walk < rows->walks + rows->walk_count; walk++)
        if (walk->spread != SPREAD_APART)
            measure_walk(walk, lanes);
}

HOT void move_idle_cursors(vgpu_warp *warp, const vgpu_gather_loop *loop,
                           const int32_t laps_of_lane[LANES]) {
    FOR_EACH_IN (cursor, loop->idle_cursors, loop->idle_cursor_count) {
        uint64_t *addresses = register_at(warp, cursor->slot);
        const int64_t step = cursor->step;
        FOR_ALL_LANES (lane)
            addresses[lane] += laps_of_lane[lane] * step;
    }
}

#endif
