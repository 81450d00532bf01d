// The race checker's fast path: it proves, 16 words at a time, that nothing needs judging.
#ifndef VGPU_CHECK_RACE_FILTER_H
#define VGPU_CHECK_RACE_FILTER_H

#include "check/state.h"
#include "exec/addresses.h"

// Accesses from `settled` on may race. Those from `launched` on are this kernel's too, and those
// from `own` on this block's.
typedef struct {
    uint32_t settled, launched, own, block_synced, warp_synced;
    uint32_t who, time;
} vgpu_view;

HOT vgpu_view view_of(const vgpu_warp *warp, bool shared, uint32_t who, uint32_t time) {
    const vgpu_order *order = order_of(warp);
    const vgpu_history *history = &checks_of(warp)->history;
    uint32_t settled = shared ? order->block_synced : order->device_synced;
    return (vgpu_view){settled,
                       settled > history->launched ? settled : history->launched,
                       shared ? 0 : history->block_turn,
                       order->block_synced,
                       order->warp_synced,
                       who,
                       time};
}

HOT vgpu_vector who_touches(const vgpu_view *view, const vgpu_piece *piece, const uint8_t *lanes,
                            int part) {
    return vector_of_bytes(lanes + part) | view->who |
           vector_of_bytes(piece->lane_bytes + part) << WHO_BYTES_SHIFT;
}

// Of the words whose cells these are, those last touched by a thread that is not known to be
// ordered before `who`.
HOT uint32_t unordered(const vgpu_view *view, const vgpu_cells *cells, uint64_t word,
                       vgpu_vector who) {
    vgpu_vector times = vector_at(cells->times + word);
    uint32_t recent = vector_at_least(times, view->settled);
    uint32_t own = recent & vector_at_least(times, view->own);
    if (!own)
        return recent;
    vgpu_vector difference = vector_at(cells->who + word) ^ who;
    uint32_t apart =
        vector_mask(difference & (WHO_THREAD & ~WHO_LANE)) |
        (vector_mask(difference & WHO_LANE) & vector_at_least(times, view->warp_synced));
    return (recent & ~own) | (own & apart & vector_at_least(times, view->block_synced));
}

HOT void record(const vgpu_view *view, vgpu_cells *cells, uint64_t word, vgpu_vector who,
                uint32_t mask) {
    vector_put(cells->times + word, (vgpu_vector){0} + view->time, mask);
    vector_put(cells->who + word, who, mask);
    cells->latest = view->time > cells->latest ? view->time : cells->latest;
}

#define FOR_EACH_PART(piece, part, pattern)                                                        \
    for (const vgpu_piece *piece = (pattern)->pieces;                                              \
         (piece) < (pattern)->pieces + (pattern)->piece_count; (piece)++)                          \
        for (int part = 0; (part) < PIECE_WORDS; (part) += VECTOR_WORDS)

HOT uint32_t part_of(uint32_t words, int part) {
    return words >> part & ((1U << VECTOR_WORDS) - 1);
}

// Of several lanes on one word, the first and the last stand for all.
HOT bool may_race(const vgpu_view *view, const vgpu_cells *cells, uint64_t origin,
                  const vgpu_pattern *pattern) {
    if (cells->latest < view->settled)
        return false;
    uint32_t suspects = 0;
    FOR_EACH_PART (piece, part, pattern) {
        uint64_t word = origin / 4 + piece->word + part;
        vgpu_vector who = who_touches(view, piece, piece->lanes, part);
        uint32_t found = unordered(view, cells, word, who) & part_of(piece->words, part);
        if (piece->crowded)
            found |=
                unordered(view, cells, word, who_touches(view, piece, piece->other_lanes, part)) &
                part_of(piece->crowded, part);
        if (found && view->who & WHO_ATOMIC)
            found &= ~vector_mask(vector_at(cells->who + word) & WHO_ATOMIC);
        suspects |= found;
    }
    return suspects;
}

// A read from an earlier block races with any write that this one would race with, so it is enough.
HOT void record_reads(const vgpu_view *view, vgpu_shadow *shadow, uint64_t origin,
                      const vgpu_pattern *pattern) {
    vgpu_cells *first = &shadow->cells[READER], *second = &shadow->cells[OTHER_READER];
    FOR_EACH_PART (piece, part, pattern) {
        uint64_t word = origin / 4 + piece->word + part;
        vgpu_vector times = vector_at(first->times + word);
        uint32_t enough =
            vector_at_least(times, view->launched) & ~vector_at_least(times, view->own);
        uint32_t wanted = part_of(piece->words, part) & ~enough;
        if (!wanted)
            continue;
        vgpu_vector who = who_touches(view, piece, piece->lanes, part);
        uint32_t taken = wanted & unordered(view, first, word, who);
        uint32_t crowded = wanted & ~taken & part_of(piece->crowded, part);
        if (wanted & ~taken)
            record(view, first, word, who, wanted & ~taken);
        if (taken | crowded)
            record(view, second, word,
                   vector_choose(taken, who, who_touches(view, piece, piece->other_lanes, part)),
                   taken | crowded);
    }
}

HOT void record_deferred_reads(vgpu_checks *checks) {
    vgpu_deferred_reads *deferred = &checks->races.deferred;
    for (uint32_t i = 0; i < deferred->count; i++) {
        const vgpu_deferred_read *read = &deferred->reads[i];
        const vgpu_block *block = deferred->block;
        const vgpu_region *array = &block->shared[shared_array_at(read->address)];
        vgpu_view view =
            view_of(block->warps[(read->who & WHO_THREAD) / LANES], true, read->who, read->time);
        record_reads(&view, array->shadow, read->address - (uint32_t)array->address, read->pattern);
    }
    deferred->count = 0;
}

HOT void defer_read(const vgpu_access *access, uint32_t who) {
    vgpu_deferred_reads *deferred = &checks_of(access->warp)->races.deferred;
    deferred->reads[deferred->count++] =
        (vgpu_deferred_read){access->pattern, access->region->address + access->origin, who,
                             checks_of(access->warp)->history.now};
    access->region->shadow->latest_deferred_read = checks_of(access->warp)->history.now;
}

// Atomics never race with each other, so one must not displace the only trace of a plain store.
HOT void keep_plain_stores(const vgpu_view *view, vgpu_shadow *shadow, uint64_t origin,
                           const vgpu_pattern *pattern) {
    const vgpu_cells *from = &shadow->cells[WRITER];
    vgpu_cells *to = &shadow->cells[OTHER_READER];
    if (shadow->latest_plain_store < view->settled)
        return;
    to->latest = view->time;
    FOR_EACH_PART (piece, part, pattern) {
        uint64_t word = origin / 4 + piece->word + part;
        vgpu_vector times = vector_at(from->times + word), who = vector_at(from->who + word);
        uint32_t plain = part_of(piece->words, part) & vector_at_least(times, view->settled) &
                         ~vector_mask(who & WHO_ATOMIC);
        vector_put(to->times + word, times, plain);
        vector_put(to->who + word, who, plain);
    }
}

HOT void check_write(const vgpu_access *access, const vgpu_view *view) {
    vgpu_shadow *shadow = access->region->shadow;
    const vgpu_pattern *pattern = access->pattern;
    if (shadow->latest_deferred_read >= view->settled)
        record_deferred_reads(checks_of(access->warp));
    bool suspect = pattern->overlaps && !(view->who & WHO_ATOMIC);
    for (int kind = 0; kind < CELL_KINDS && !suspect; kind++)
        suspect = may_race(view, &shadow->cells[kind], access->origin, pattern);
    if (view->who & WHO_ATOMIC)
        keep_plain_stores(view, shadow, access->origin, pattern);
    else
        shadow->latest_plain_store = view->time;
    if (RARELY(suspect)) {
        shadow->cells[WRITER].latest = view->time;
        vgpu_judge_lanes(access);
        return;
    }
    FOR_EACH_PART (piece, part, pattern)
        record(view, &shadow->cells[WRITER], access->origin / 4 + piece->word + part,
               who_touches(view, piece, piece->lanes, part), part_of(piece->words, part));
}

HOT vgpu_view prepare(const vgpu_access *access, bool shared) {
    if (RARELY(!site_checks_of(access)->who))
        vgpu_number_line(access);
    if (RARELY(!access->region->shadow->cells[0].times))
        vgpu_allocate_cells(access->region);
    return view_of(access->warp, shared, site_checks_of(access)->who | access->warp->index * LANES,
                   checks_of(access->warp)->history.now);
}

// The whole check for a read of a shared array that nothing has written since the last barrier.
HOT bool defer_quiet_read(const vgpu_access *access) {
    const uint32_t who = site_checks_of(access)->who;
    if (access->region->shadow->cells[WRITER].latest >= order_of(access->warp)->block_synced ||
        !who || checks_of(access->warp)->races.deferred.count == MOST_DEFERRED_READS)
        return false;
    defer_read(access, who | access->warp->index * LANES);
    return true;
}

// The whole check for an atomic on words that only atomics have touched lately.
HOT bool record_quiet_atomic(const vgpu_access *access, bool shared) {
    vgpu_shadow *shadow = access->region->shadow;
    vgpu_cells *cells = shadow->cells;
    const vgpu_view view = prepare(access, shared);
    if (access->site->kind != ACCESS_ATOMIC || access->site->size != 4 ||
        shadow->latest_plain_store >= view.settled ||
        shadow->latest_deferred_read >= view.settled || cells[READER].latest >= view.settled ||
        shadow->transfers.latest >= view.settled)
        return false;
    uint32_t *times = cells[WRITER].times + access->origin / 4;
    uint32_t *who = cells[WRITER].who + access->origin / 4;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        uint32_t word = access->pattern->offsets[lane] / 4;
        times[word] = view.time;
        who[word] = view.who | 0xF << WHO_BYTES_SHIFT | lane;
    }
    cells[WRITER].latest = view.time;
    return true;
}

HOT void check_races(const vgpu_access *access, bool shared) {
    vgpu_shadow *shadow = access->region->shadow;
    const vgpu_view view = prepare(access, shared);
    if (RARELY(shadow->transfers.latest >= view.settled))
        vgpu_check_against_transfers(access);
    if (access->site->kind != ACCESS_LOAD) {
        check_write(access, &view);
        return;
    }
    if (RARELY(may_race(&view, &shadow->cells[WRITER], access->origin, access->pattern)))
        vgpu_judge_lanes(access);
    if (shared && checks_of(access->warp)->races.deferred.count < MOST_DEFERRED_READS)
        defer_read(access, view.who);
    else
        record_reads(&view, shadow, access->origin, access->pattern);
}

#endif
