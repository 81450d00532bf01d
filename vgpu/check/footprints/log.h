// What a worker's checkers do with an access to global memory: they only log it. When the block
// ends, the log of each region becomes a visit. Whatever a log cannot describe spoils the batch.
#ifndef VGPU_CHECK_FOOTPRINTS_LOG_H
#define VGPU_CHECK_FOOTPRINTS_LOG_H

#include <pthread.h>

#include "check/footprints/visits.h"
#include "check/read_only.h"
#include "check/state.h"
#include "exec/held_stores.h"

typedef struct vgpu_region_log {
    vgpu_region *region;
    vgpu_logged_access *accesses, *next, *end; // of the running block, with origins in the region
    vgpu_block_footprint *latest;
    bool is_visited, is_written; // in this batch
} vgpu_region_log;

enum { MOST_LOGGED_REGIONS = 64 };

// A worker's. It starts as zeros, apart from the lock.
typedef struct vgpu_access_log {
    pthread_mutex_t *lock; // for regions' footprints, which all workers share
    vgpu_region_log regions[MOST_LOGGED_REGIONS];
    uint32_t region_count;
    uint64_t work, repeated_accesses; // for new footprints, and in known ones
    vgpu_visit *visits;               // of this batch
    size_t visit_count, visit_room;
    struct vgpu_new_marks *marks; // of bytes that this batch was the first to write, in place
    size_t mark_count, mark_room;
    bool needs_place; // a block may have read what it had stored
} vgpu_access_log;

// The site's log, with room for one more.
vgpu_region_log *vgpu_open_region_log(const vgpu_access *access);

// For an access to a region that is not all written.
void vgpu_follow_written_marks(const vgpu_access *access);
void vgpu_undo_written_marks(const vgpu_access_log *log);

// Adds the block's visits.
void vgpu_close_block_log(vgpu_access_log *log, const vgpu_block *block);

void vgpu_free_access_log(vgpu_access_log *log);

HOT bool follows_written_marks(const vgpu_access *access) {
    return access->region->shadow->unwritten_bytes &&
           RARELY(kind_of(access) != ACCESS_STORE || access->warp->held->in_place);
}

HOT vgpu_logged_access as_logged(const vgpu_access *access) {
    const vgpu_history *history = &checks_of(access->warp)->history;
    const vgpu_order *order = order_of(access->warp);
    const uint32_t start = history->block_turn;
    return (vgpu_logged_access){lasting_pattern(access),
                                access->instruction,
                                (int64_t)access->origin,
                                access->warp->index,
                                history->now - start,
                                order->block_synced - start,
                                order->warp_synced > start ? order->warp_synced - start : 0};
}

// The slow paths get a copy of the access, so that the caller's can stay in registers.
HOT void log_access(const vgpu_access *access) {
    if (follows_written_marks(access))
        vgpu_follow_written_marks((vgpu_access[]){*access});
    if (kind_of(access) == ACCESS_LOAD &&
        (needs_no_record(access) || (!access->known.loads_word && access->site->is_hoisted)))
        return;
    vgpu_region_log *log = site_checks_of(access)->log;
    if (RARELY(!log || log->region != access->region || log->next == log->end))
        log = vgpu_open_region_log((vgpu_access[]){*access});
    *log->next++ = as_logged(access);
}

// The same for warps in lockstep, from the first's on. False if it has done nothing.
HOT bool log_group_access(const vgpu_access *first, const uint64_t origins[], uint32_t count) {
    vgpu_region_log *log = site_checks_of(first)->log;
    if (follows_written_marks(first) || !log || log->region != first->region ||
        log->end - log->next < count || (kind_of(first) == ACCESS_LOAD && needs_no_record(first)))
        return false;
    vgpu_logged_access logged = as_logged(first), *entries = log->next;
#pragma GCC unroll 1
    for (uint32_t i = 0; i < count; i++, logged.warp++) {
        logged.origin = (int64_t)origins[i];
        entries[i] = logged;
    }
    log->next += count;
    return true;
}

#endif
