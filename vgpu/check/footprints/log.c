#include "check/footprints/log.h"

#include <stdlib.h>

#include "base/numbers.h"
#include "check/unwritten.h"

// A new footprint costs more than checking its accesses one by one would. Apart from the first few,
// which the edges of a grid need, only so many blocks may make one.
enum { FREE_FOOTPRINTS = 32, BLOCKS_PER_FOOTPRINT = 4 };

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

void vgpu_insist_on_written(const vgpu_access *access) {
    const vgpu_shadow *shadow = access->region->shadow;
    const vgpu_pattern *pattern = access->pattern;
    if (pattern->span <= 64 * LANES / 4 && is_written(shadow, access->origin, pattern->span))
        return;
    FOR_EACH_LANE (lane, pattern_lanes(pattern))
        if (!is_written(shadow, access->origin + pattern->offsets[lane], access->site->size))
            vgpu_spoil_batch(access->warp);
}

// NULL if the accesses can have none.
static vgpu_footprint *find_footprint(vgpu_access_log *all, const vgpu_region_log *log) {
    const uint32_t count = log->next - log->accesses;
    if (log->latest && log->latest->count == count &&
        !memcmp(log->latest->accesses, log->accesses, count * sizeof *log->accesses))
        return log->latest;
    const uint64_t hash = vgpu_hash_accesses(log->accesses, count);
    pthread_mutex_lock(all->lock);
    vgpu_footprint *known = vgpu_known_footprint(log->region, log->accesses, count, hash);
    pthread_mutex_unlock(all->lock);
    if (known || all->new_footprints++ > FREE_FOOTPRINTS + all->blocks / BLOCKS_PER_FOOTPRINT)
        return known;

    vgpu_footprint *made = vgpu_new_footprint(log->accesses, count);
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
    if (log->visit_count == log->visit_room) {
        log->visit_room = 2 * log->visit_room + 64;
        log->visits = vgpu_needed(reallocarray(log->visits, log->visit_room, sizeof visit));
    }
    log->visits[log->visit_count++] = visit;
}

void vgpu_close_block_log(vgpu_access_log *log, const vgpu_block *block) {
    const vgpu_checks *checks = block->launch->gpu->checks;
    // The first undefined value of a launch is the one that its findings describe.
    if (checks->history.now - checks->history.block_turn > UINT16_MAX || checks->origins.count ||
        block_order_of(block)->has_clocks)
        vgpu_spoil_batch(block->warps[0]);
    log->blocks++;
    for (vgpu_region_log *own = log->regions; own < log->regions + log->region_count; own++) {
        if (own->next == own->accesses)
            continue;
        const int64_t origin = own->accesses->origin;
        for (vgpu_logged_access *access = own->accesses; access < own->next; access++)
            access->origin -= origin;
        own->latest = find_footprint(log, own);
        if (!own->latest || (own->latest->writes_part_of_word && has_partial_barriers(block)))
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
}
