#include "check/footprints/log.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "base/room.h"
#include "check/unwritten.h"

// Making a footprint costs more than checking its accesses one by one would, so a kernel whose
// blocks all differ is soon left to that. The work, in runs of lanes, is kept to this much at
// first,
enum { FREE_WORK = 512 };
// and one more for so many of the accesses that the whole launch is likely to make,
enum { ACCESSES_PER_WORK = 32 };
// and for so many of those that needed no new footprint.
enum { REPEATED_ACCESSES_PER_WORK = 2 };

enum { WIDEST_LANE = 16 };

typedef struct vgpu_new_marks {
    const vgpu_region *region;
    uint64_t offset, bytes; // a bit for each of the 64 from there
} new_marks;

// Others are or may be how blocks talk to each other, or have values that depend on their order.
static bool can_wait_for_commit(const vgpu_access *access) {
    const vgpu_site *site = access->site;
    if (is_read_only(access))
        return false; // a strong load, or an index so wild that it reached another allocation
    if (site->kind != ACCESS_ATOMIC)
        return site->strength == STRENGTH_WEAK;
    return site->result_unused && site->size <= sizeof(uint64_t) &&
           site->ordering.scope != SCOPE_BLOCK && !site->ordering.acquires &&
           !site->ordering.releases && !access->region->shadow->flags;
}

vgpu_region_log *vgpu_open_region_log(const vgpu_access *access) {
    vgpu_access_log *all = access->warp->checks->log;
    vgpu_region_log *log = all->regions;
    while (log < all->regions + all->region_count && log->region != access->region)
        log++;
    if (log == all->regions + MOST_LOGGED_REGIONS || !can_wait_for_commit(access))
        vgpu_spoil_batch(access->warp);
    if (log == all->regions + all->region_count)
        all->regions[all->region_count++] = (vgpu_region_log){.region = access->region};
    if (log->next == log->end) {
        const size_t count = log->next - log->accesses, room = 2 * count + 64;
        if (count * sizeof *log->accesses > vgpu_visit_allowance(access->region))
            vgpu_spoil_batch(access->warp);
        log->accesses = vgpu_needed(reallocarray(log->accesses, room, sizeof *log->accesses));
        log->next = log->accesses + count;
        log->end = log->accesses + room;
    }
    return site_checks_of(access)->log = log;
}

static bool is_written(const vgpu_shadow *shadow, uint64_t start, uint64_t size) {
    uint64_t missing = 0;
    for (uint64_t done = 0; done < size; done += 64)
        missing |= ~written_at(shadow, start + done) & vgpu_low_bits(size - done);
    return !missing;
}

static bool are_lanes_written(const vgpu_access *access) {
    const vgpu_shadow *shadow = access->region->shadow;
    const vgpu_pattern *pattern = access->pattern;
    if (pattern->span <= LANES * WIDEST_LANE && is_written(shadow, access->origin, pattern->span))
        return true;
    FOR_EACH_LANE (lane, pattern_lanes(pattern))
        if (!is_written(shadow, access->origin + pattern->offsets[lane], access->site->size))
            return false;
    return true;
}

static void mark_in_place(const vgpu_access *access) {
    vgpu_access_log *log = access->warp->checks->log;
    vgpu_shadow *shadow = access->region->shadow;
    const vgpu_pattern *pattern = lasting_pattern(access);
    log->marks = vgpu_with_room(log->marks, log->mark_count + pattern->piece_count, &log->mark_room,
                                sizeof *log->marks);
    for (uint32_t i = 0; i < pattern->piece_count; i++) {
        const uint64_t offset = access->origin + 4UL * pattern->pieces[i].word;
        const uint64_t bytes = pattern->pieces[i].bytes & ~written_at(shadow, offset);
        if (bytes)
            log->marks[log->mark_count++] = (new_marks){access->region, offset, bytes};
        mark_written(shadow, offset, bytes);
    }
}

// Held stores are marked when they are applied.
void vgpu_follow_written_marks(const vgpu_access *access) {
    if (access->site->kind == ACCESS_STORE) {
        mark_in_place(access);
    } else if (!are_lanes_written(access)) {
        vgpu_access_log *all = access->warp->checks->log;
        for (const vgpu_region_log *log = all->regions; log < all->regions + all->region_count;
             log++)
            all->needs_place |= log->region == access->region && log->next != log->accesses;
        vgpu_spoil_batch(access->warp);
    }
}

void vgpu_undo_written_marks(const vgpu_access_log *log) {
    for (size_t i = 0; i < log->mark_count; i++)
        vgpu_mark_unwritten(log->marks[i].region, log->marks[i].offset, log->marks[i].bytes);
}

// NULL if the accesses can have none.
static vgpu_block_footprint *find_footprint(vgpu_access_log *all, const vgpu_region_log *log,
                                            uint64_t grid_blocks) {
    const uint32_t count = log->next - log->accesses;
    all->repeated_accesses += count;
    if (log->latest && log->latest->count == count &&
        !memcmp(log->latest->accesses, log->accesses, count * sizeof *log->accesses))
        return log->latest;
    const uint64_t hash = vgpu_hash_accesses(log->accesses, count);
    pthread_mutex_lock(all->lock);
    vgpu_block_footprint *known = vgpu_known_footprint(log->region, log->accesses, count, hash);
    pthread_mutex_unlock(all->lock);
    if (known)
        return known;
    all->repeated_accesses -= count;
    if (log->latest && all->work > FREE_WORK + grid_blocks * count / ACCESSES_PER_WORK +
                                       all->repeated_accesses / REPEATED_ACCESSES_PER_WORK)
        return NULL;

    vgpu_block_footprint *made = vgpu_new_footprint(log->accesses, count, &all->work);
    if (!made)
        return NULL;
    pthread_mutex_lock(all->lock);
    known = vgpu_known_footprint(log->region, log->accesses, count, hash);
    if (!known && vgpu_keep_footprint(log->region, made))
        known = made;
    pthread_mutex_unlock(all->lock);
    if (known != made)
        vgpu_free_footprint(made);
    return known;
}

// Which of two threads' stores to one word the cells keep depends on all the order between them.
static bool has_partial_barriers(const vgpu_block *block) {
    bool found = block_order_of(block)->arrivals;
    for (uint32_t i = 0; i < block->warp_count; i++)
        found |= order_of(block->warps[i])->lanes_met >= block_order_of(block)->born;
    return found;
}

static void add_visit(vgpu_access_log *log, vgpu_visit visit) {
    log->visits = vgpu_with_room(log->visits, log->visit_count + 1, &log->visit_room, sizeof visit);
    log->visits[log->visit_count++] = visit;
}

void vgpu_close_block_log(vgpu_access_log *log, const vgpu_block *block) {
    const vgpu_checks *checks = block->launch->gpu->checks;
    // The first undefined value of a launch is the one that its findings describe.
    if (checks->history.now - checks->history.block_turn > UINT16_MAX || checks->origins.count ||
        block_order_of(block)->has_clocks)
        vgpu_spoil_batch(block->warps[0]);
    for (vgpu_region_log *own = log->regions; own < log->regions + log->region_count; own++) {
        if (own->next == own->accesses)
            continue;
        const int64_t origin = own->accesses->origin;
        for (vgpu_logged_access *access = own->accesses; access < own->next; access++)
            access->origin -= origin;
        own->latest = find_footprint(log, own, block->launch->grid_blocks);
        if (!own->latest || (own->latest->writes_part_of_word && has_partial_barriers(block)))
            vgpu_spoil_batch(block->warps[0]);
        log->needs_place = own->latest->reads_own_writes && !block->warps[0]->held->in_place;
        if (log->needs_place)
            vgpu_spoil_batch(block->warps[0]);
        own->next = own->accesses;
        own->is_visited = true;
        own->is_written |= !is_empty_range(own->latest->written);
        add_visit(log, (vgpu_visit){own->region, own->latest, origin});
    }
}

void vgpu_free_access_log(vgpu_access_log *log) {
    for (uint32_t i = 0; i < log->region_count; i++)
        free(log->regions[i].accesses);
    free(log->visits);
    free(log->marks);
}
