// The race checker's fast path: it proves, 16 words at a time, that nothing needs judging, and
// records the access. It may leave an ordered pair to be judged, but never clears an unordered one.
#ifndef VGPU_CHECK_RACE_FILTER_H
#define VGPU_CHECK_RACE_FILTER_H

#include "check/state.h"
#include "exec/addresses.h"

// Accesses from `settled` on may race, and those from `own` on are this block's. Those from
// `strangers_since` up to `own` are by blocks that nothing can order.
typedef struct {
    const vgpu_warp *warp;
    uint32_t settled, strangers_since, own, block_synced, warp_synced;
    bool asks_spans;
    uint32_t who, time;
} vgpu_view;

HOT vgpu_view view_of(const vgpu_warp *warp, bool shared, bool asks_spans, uint32_t who,
                      uint32_t time) {
    const vgpu_order *order = order_of(warp);
    const vgpu_history *history = &checks_of(warp)->history;
    return (vgpu_view){.warp = warp,
                       .settled = shared ? order->block_synced : history->settled,
                       .strangers_since = shared ? 0 : order->strangers_since,
                       .own = shared ? 0 : history->block_turn,
                       .block_synced = order->block_synced,
                       .warp_synced = order->warp_synced,
                       .asks_spans = asks_spans,
                       .who = who,
                       .time = time};
}

// Those of `cells` that hold any access that may race.
HOT uint32_t recent_cells(const vgpu_view *view, const vgpu_shadow *shadow, uint32_t cells) {
    uint32_t recent = 0;
    FOR_EACH_LANE (cell, cells & shadow->used_cells)
        recent |= (uint32_t)(shadow->latest[cell] >= view->settled) << cell;
    return recent;
}

HOT vgpu_vector who_touches(const vgpu_view *view, const vgpu_piece *piece, const uint8_t *lanes,
                            int part) {
    return vector_of_bytes(lanes + part) | view->who |
           vector_of_bytes(piece->lane_bytes + part) << WHO_BYTES_SHIFT;
}

// Of some words last touched in earlier turns, those whose turn precedes the whole warp.
HOT uint32_t in_ordered_spans(const vgpu_view *view, const uint32_t *times, uint32_t words) {
    const vgpu_span *span = &order_of(view->warp)->span;
    uint32_t ordered = 0;
    while (words) {
        const uint32_t time = times[first_lane(words)];
        if (time < span->start || time >= span->end)
            vgpu_find_span(view->warp, time);
        const uint32_t inside = vector_at_least(vector_at(times), span->start) &
                                ~vector_at_least(vector_at(times), span->end);
        ordered |= span->is_ordered ? inside : 0;
        words &= ~inside;
    }
    return ordered;
}

// Of these words, those last touched by a thread that is not known to be ordered before `who`.
HOT uint32_t unordered(const vgpu_view *view, vgpu_cells cells, uint64_t word, vgpu_vector who,
                       uint32_t words) {
    vgpu_vector times = vector_at(cells.times + word);
    uint32_t recent = words & vector_at_least(times, view->settled);
    uint32_t own = recent & vector_at_least(times, view->own), earlier = recent & ~own;
    if (view->asks_spans)
        earlier &= ~in_ordered_spans(view, cells.times + word, earlier);
    if (!own)
        return earlier;
    vgpu_vector difference = vector_at(cells.who + word) ^ who;
    uint32_t apart =
        vector_mask(difference & (WHO_THREAD & ~WHO_LANE)) |
        (vector_mask(difference & WHO_LANE) & vector_at_least(times, view->warp_synced));
    return earlier | (own & apart & vector_at_least(times, view->block_synced));
}

// Makes the cell ready to record this access.
HOT vgpu_cells open_cell(const vgpu_view *view, vgpu_shadow *shadow, int cell) {
    if (RARELY(!shadow->cells[cell].times))
        vgpu_allocate_cells(shadow, cell);
    shadow->latest[cell] = view->time > shadow->latest[cell] ? view->time : shadow->latest[cell];
    return shadow->cells[cell];
}

HOT void record(const vgpu_view *view, vgpu_cells cells, uint64_t word, vgpu_vector who,
                uint32_t mask) {
    vector_put(cells.times + word, (vgpu_vector){0} + view->time, mask);
    vector_put(cells.who + word, who, mask);
}

#define FOR_EACH_PART(piece, part, pattern)                                                        \
    for (const vgpu_piece *piece = (pattern)->pieces;                                              \
         (piece) < (pattern)->pieces + (pattern)->piece_count; (piece)++)                          \
        for (int part = 0; (part) < PIECE_WORDS; (part) += VECTOR_WORDS)

HOT uint32_t part_of(uint32_t words, int part) {
    return words >> part & ((1U << VECTOR_WORDS) - 1);
}

// Of several lanes on one word, the first and the last stand for all.
HOT bool may_race(const vgpu_view *view, vgpu_cells cells, uint64_t origin,
                  const vgpu_pattern *pattern) {
    uint32_t suspects = 0;
    FOR_EACH_PART (piece, part, pattern) {
        uint64_t word = origin / 4 + piece->word + part;
        suspects |= unordered(view, cells, word, who_touches(view, piece, piece->lanes, part),
                              part_of(piece->words, part));
        if (piece->crowded)
            suspects |=
                unordered(view, cells, word, who_touches(view, piece, piece->other_lanes, part),
                          part_of(piece->crowded, part));
    }
    return suspects;
}

// Those of `cells` that need judging.
HOT uint32_t suspect_cells(const vgpu_access *access, const vgpu_view *view, uint32_t cells) {
    uint32_t suspects = 0;
    FOR_EACH_LANE (cell, cells)
        if (may_race(view, access->region->shadow->cells[cell], access->origin, access->pattern))
            suspects |= 1U << cell;
    return suspects;
}

// A stranger's read races with any write that this one would race with, so it is enough.
HOT void record_reads(const vgpu_view *view, vgpu_shadow *shadow, vgpu_class class, uint64_t origin,
                      const vgpu_pattern *pattern) {
    const vgpu_cells first = open_cell(view, shadow, first_cell(class));
    FOR_EACH_PART (piece, part, pattern) {
        uint64_t word = origin / 4 + piece->word + part;
        vgpu_vector times = vector_at(first.times + word);
        uint32_t enough =
            vector_at_least(times, view->strangers_since) & ~vector_at_least(times, view->own);
        uint32_t wanted = part_of(piece->words, part) & ~enough;
        if (!wanted)
            continue;
        vgpu_vector who = who_touches(view, piece, piece->lanes, part);
        uint32_t taken = unordered(view, first, word, who, wanted);
        uint32_t crowded = wanted & ~taken & part_of(piece->crowded, part);
        if (wanted & ~taken)
            record(view, first, word, who, wanted & ~taken);
        if (!(taken | crowded))
            continue;
        vgpu_vector last = who_touches(view, piece, piece->other_lanes, part);
        record(view, open_cell(view, shadow, first_cell(class) + 1), word,
               vector_choose(taken, 0, who, last), taken | crowded);
    }
}

HOT void record_deferred_reads(vgpu_checks *checks) {
    vgpu_deferred_reads *deferred = &checks->races.deferred;
    for (uint32_t i = 0; i < deferred->count; i++) {
        const vgpu_deferred_read *read = &deferred->reads[i];
        const vgpu_block *block = deferred->block;
        const vgpu_region *array = &block->shared[shared_array_at(read->address)];
        vgpu_view view = view_of(block->warps[(read->who & WHO_THREAD) / LANES], true, false,
                                 read->who, read->time);
        record_reads(&view, array->shadow, CLASS_LOADS, read->address - (uint32_t)array->address,
                     read->pattern);
    }
    deferred->count = 0;
}

HOT void defer_read(vgpu_checks *checks, vgpu_shadow *shadow, vgpu_deferred_read read) {
    checks->races.deferred.reads[checks->races.deferred.count++] = read;
    shadow->latest_deferred_read = read.time;
}

HOT void defer_access(const vgpu_access *access, uint32_t who) {
    vgpu_checks *checks = checks_of(access->warp);
    defer_read(checks, access->region->shadow,
               (vgpu_deferred_read){access->pattern, access->region->address + access->origin, who,
                                    checks->history.now});
}

// The whole check for a read of a shared array that nothing has written since the last barrier.
HOT bool defer_quiet_read(const vgpu_access *access) {
    const uint32_t who = site_checks_of(access)->who;
    if (access->region->shadow->latest_write >= order_of(access->warp)->block_synced || !who ||
        checks_of(access->warp)->races.deferred.count == MOST_DEFERRED_READS)
        return false;
    defer_access(access, who | access->warp->index * LANES);
    return true;
}

HOT bool check_read(const vgpu_access *access, const vgpu_view *view, vgpu_class class,
                    bool shared) {
    vgpu_shadow *shadow = access->region->shadow;
    uint32_t suspects = 0;
    if (shadow->latest_write >= view->settled)
        suspects = suspect_cells(access, view, recent_cells(view, shadow, WRITING_CELLS));
    if (RARELY(suspects))
        vgpu_judge_lanes(access, suspects);
    if (shared && class == CLASS_LOADS &&
        checks_of(access->warp)->races.deferred.count < MOST_DEFERRED_READS)
        defer_access(access, view->who);
    else
        record_reads(view, shadow, class, access->origin, access->pattern);
    return !suspects;
}

// Whether a kernel that looks back is storing to global memory that it also reads (race.c).
HOT bool may_put_back(const vgpu_access *access) {
    return access->region->shadow->latest[first_cell(CLASS_LOADS)] >=
               checks_of(access->warp)->history.launched &&
           access->region->kind != REGION_SHARED &&
           access->warp->block->launch->checks->order.looks_back;
}

// Before a write is checked or recorded.
HOT void note_write(vgpu_checks *checks, const vgpu_view *view, vgpu_shadow *shadow) {
    if (shadow->latest_deferred_read >= view->settled)
        record_deferred_reads(checks);
    shadow->latest_write = view->time;
}

// Of lanes that do not overlap.
HOT void record_stores(const vgpu_view *view, vgpu_shadow *shadow, uint64_t origin,
                       const vgpu_pattern *pattern) {
    const vgpu_cells cells = open_cell(view, shadow, first_cell(CLASS_STORES));
    FOR_EACH_PART (piece, part, pattern)
        record(view, cells, origin / 4 + piece->word + part,
               who_touches(view, piece, piece->lanes, part), part_of(piece->words, part));
}

HOT bool check_store(const vgpu_access *access, const vgpu_view *view) {
    vgpu_shadow *shadow = access->region->shadow;
    uint32_t suspects =
        suspect_cells(access, view, recent_cells(view, shadow, cells_in_conflict(CLASS_STORES)));
    if (RARELY(suspects || access->pattern->overlaps || may_put_back(access))) {
        open_cell(view, shadow, first_cell(CLASS_STORES));
        vgpu_judge_lanes(access, suspects | 1U << first_cell(CLASS_STORES));
        return false;
    }
    record_stores(view, shadow, access->origin, access->pattern);
    return true;
}

HOT void put_lanes(vgpu_cells cells, uint64_t word, const uint32_t offsets[LANES], uint32_t time,
                   const uint32_t who[LANES], uint32_t lanes) {
    uint8_t *times = (uint8_t *)(cells.times + word), *whos = (uint8_t *)(cells.who + word);
    if (lanes == ALL_LANES) {
#pragma GCC unroll 32
        FOR_ALL_LANES (lane) {
            const size_t offset = offsets[lane];
            *(uint32_t *)(times + offset) = time;
            *(uint32_t *)(whos + offset) = who[lane];
        }
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        *(uint32_t *)(times + offsets[lane]) = time;
        *(uint32_t *)(whos + offsets[lane]) = who[lane];
    }
}

// Of the lanes of an atomic, those whose word's first cell holds nothing that may still race.
HOT uint32_t lanes_with_room(const vgpu_view *view, vgpu_cells first, uint64_t word,
                             const vgpu_pattern *pattern, const uint32_t offsets[LANES]) {
    uint32_t times[LANES], room = 0;
    gather_words(times, (const uint8_t *)(first.times + word), offsets, (pattern->span + 3) & ~3U);
    for (int i = 0; i < LANES; i += VECTOR_WORDS) {
        const vgpu_vector some = vector_at(times + i);
        const uint32_t stale =
            ~vector_at_least(some, view->settled) |
            (vector_at_least(some, view->own) & ~vector_at_least(some, view->block_synced));
        room |= part_of(stale, 0) << i;
    }
    return room & pattern_lanes(pattern);
}

// Atomics are scattered, so this goes lane by lane and needs no pieces. One whose result is used
// has observed all the earlier ones, and takes their place. Of lanes that share a word the lowest
// may get the first cell, and the highest the second.
HOT void record_atomics(const vgpu_access *access, const vgpu_view *view, vgpu_class class) {
    vgpu_shadow *shadow = access->region->shadow;
    const vgpu_pattern *pattern = access->pattern;
    const uint32_t size = access->site->size, lanes = pattern_lanes(pattern);
    const bool observes = access->site->kind == ACCESS_ATOMIC && !access->site->result_unused;
    const vgpu_cells first = open_cell(view, shadow, first_cell(class));
    const vgpu_cells second = observes ? shadow->cells[first_cell(class) + 1]
                                       : open_cell(view, shadow, first_cell(class) + 1);
    uint32_t offsets[LANES], who[LANES];
    FOR_ALL_LANES (lane) {
        offsets[lane] = pattern->offsets[lane] & ~3U;
        who[lane] =
            view->who | bytes_in_word(pattern->offsets[lane], size) << WHO_BYTES_SHIFT | lane;
    }
    for (uint64_t word = access->origin / 4; 4 * word < access->origin + size; word++) {
        if (observes) {
            put_lanes(first, word, offsets, view->time, who, lanes);
            if (second.times)
                put_lanes(second, word, offsets, 0, who, lanes);
            continue;
        }
        const uint32_t room = lanes_with_room(view, first, word, pattern, offsets);
        uint32_t placed = 0;
        FOR_EACH_LANE (lane, room) {
            const uint32_t time = first.times[word + offsets[lane] / 4];
            placed |= (uint32_t)(time != view->time) << lane;
            put_lanes(first, word, offsets, view->time, who, placed & 1U << lane);
        }
        put_lanes(second, word, offsets, view->time, who, lanes & ~placed);
    }
}

HOT void check_atomic(const vgpu_access *access, const vgpu_view *view, vgpu_class class) {
    uint32_t cells = recent_cells(view, access->region->shadow, cells_in_conflict(class));
    // No scope is too narrow within one block.
    const uint32_t same_kind = cells & CELLS_OF(class);
    vgpu_view as_one_block = *view;
    as_one_block.block_synced = UINT32_MAX;
    if (cells && !access->pattern->piece_count)
        WIDE(vgpu_cut_pattern)(access->pattern);
    uint32_t suspects = suspect_cells(access, view, cells & ~same_kind) |
                        suspect_cells(access, &as_one_block, same_kind);
    if (RARELY(suspects))
        vgpu_judge_lanes(access, suspects);
    record_atomics(access, view, class);
}

// The pattern must have been cut, unless the access is an atomic. Returns whether it is a load
// or a plain store that needed no judging.
HOT bool check_races(const vgpu_access *access, vgpu_access_kind kind, bool shared,
                     bool asks_spans) {
    vgpu_shadow *shadow = access->region->shadow;
    vgpu_checks *checks = checks_of(access->warp);
    const vgpu_site_checks *site = site_checks_of(access);
    const vgpu_view view = view_of(access->warp, shared, asks_spans,
                                   site->who | access->warp->index * LANES, checks->history.now);
    if (RARELY(shadow->transfers.latest >= view.settled))
        vgpu_check_against_transfers(access);
    if (kind == ACCESS_LOAD)
        return check_read(access, &view, site->class, shared);
    note_write(checks, &view, shadow);
    if (kind == ACCESS_STORE && site->class == CLASS_STORES)
        return check_store(access, &view);
    check_atomic(access, &view, shared ? CLASS_ATOMICS : site->class);
    return false;
}

#endif
