#include "check/async/copies.h"

#include <stdlib.h>
#include <sys/param.h>

#include "check/async/clusters.h"
#include "check/phrases.h"
#include "check/state.h"
#include "exec/access.h"

void vgpu_on_async_block_started(vgpu_block *block) {
    vgpu_async_checks *own = block->async->checks =
        vgpu_needed(calloc(1, sizeof *own + block->shared_count * sizeof *own->arrays));
    own->array_count = block->shared_count;
    for (uint32_t i = 0; i < block->shared_count; i++)
        own->arrays[i].words = (block->shared[i].size + 3) / 4;
    for (uint32_t i = 0; i < block->warp_count; i++)
        block->warps[i]->checks->sees_every_access =
            block->launch->kernel->features & (FEATURE_COPIES | FEATURE_DISTRIBUTED);
}

static void unlist(vgpu_copy_record *record) {
    if (record->link.le_prev)
        LIST_REMOVE(record, link);
    record->link.le_prev = NULL;
}

static void release(vgpu_copy_record *record) {
    if (--record->references)
        return;
    unlist(record);
    free(record);
}

static void put_record(vgpu_copy_map *map, uint32_t word, vgpu_copy_record *record) {
    if (map->records[word]) {
        release(map->records[word]);
        map->count--;
    }
    map->records[word] = record;
    if (record) {
        record->references++;
        map->count++;
    }
}

void vgpu_on_async_block_cleared(vgpu_block *block) {
    vgpu_async_checks *own = block->async->checks;
    vgpu_drop_fetches(&own->fetches);
    while (!LIST_EMPTY(&own->records))
        unlist(LIST_FIRST(&own->records));
    for (vgpu_array_copies *array = own->arrays; array < own->arrays + own->array_count; array++) {
        for (vgpu_copy_map *map = array->maps; map < array->maps + COPY_SIDES; map++) {
            for (uint32_t word = 0; map->count; word++)
                put_record(map, word, NULL);
            free(map->records);
            free(map->lanes);
        }
        free(array->stores);
    }
    free(own);
    block->async->checks = NULL;
}

static vgpu_array_copies *copies_of(const vgpu_warp *warp, const vgpu_region *array) {
    const vgpu_block *owner = block_holding(warp->block, array->address);
    return &owner->async->checks->arrays[array - owner->shared];
}

// Points the words of one lane's side at the record or, where they do point at it, at nothing.
static void mark_words(vgpu_copy_record *record, vgpu_copy_side side, uint32_t lane, bool adds) {
    const uint64_t address = record->extent.addresses[side][lane];
    const uint32_t size = record->extent.sizes[side][lane];
    if (!size || !in_window(address, SHARED_WINDOW))
        return;
    const vgpu_region *region = shared_array_near(record->warp, address);
    if (!region || !vgpu_region_holds(region, address, size))
        return;
    vgpu_array_copies *array = copies_of(record->warp, region);
    vgpu_copy_map *map = &array->maps[side];
    if (!map->records) {
        map->records = vgpu_needed(calloc(array->words, sizeof(vgpu_copy_record *)));
        map->lanes = vgpu_needed(calloc(array->words, 1));
    }
    const uint32_t first = (address - region->address) / 4;
    for (uint32_t word = first; word < first + size / 4; word++) {
        if (adds)
            map->lanes[word] = lane;
        if (adds || map->records[word] == record)
            put_record(map, word, adds ? record : NULL);
    }
}

void vgpu_on_copy_issued(vgpu_copy *copy) {
    const vgpu_warp *warp = copy->warp;
    vgpu_async_checks *own = warp->block->async->checks;
    vgpu_copy_record *record = copy->record = vgpu_needed(malloc(sizeof *record));
    *record = (vgpu_copy_record){
        .references = 1,
        .extent = copy->extent,
        .lowest = {UINT64_MAX, UINT64_MAX},
        .warp = warp,
        .place = vgpu_blamed_place(warp, first_lane(copy->extent.lanes), copy->instruction),
        .completion = copy->completion,
        .reduces = copy->instruction[STEP_WRITE].site->kind == ACCESS_ATOMIC,
        .issued_at = checks_of(warp)->history.now};
    LIST_INSERT_HEAD(&own->records, record, link);
    vgpu_open_fetch(copy);
    own->writes_global_memory |= copy->completion == BY_BULK_GROUP;
    for (vgpu_copy_side side = 0; side < COPY_SIDES; side++) {
        FOR_EACH_LANE (lane, record->extent.lanes) {
            const uint64_t address = record->extent.addresses[side][lane];
            record->lowest[side] = MIN(record->lowest[side], address);
            record->highest[side] =
                MAX(record->highest[side], address + record->extent.sizes[side][lane]);
            mark_words(record, side, lane, true);
        }
    }
}

void vgpu_on_copy_freed(vgpu_copy *copy) {
    if (copy->record)
        release(copy->record);
}

void vgpu_on_copy_awaited(const vgpu_copy *copy, const vgpu_instruction *wait, uint32_t lanes,
                          bool only_source) {
    vgpu_copy_record *record = copy->record;
    const uint32_t now = checks_of(copy->warp)->history.now;
    FOR_EACH_LANE (lane, lanes) {
        record->awaited_at[SOURCE][lane] = record->awaited_at[SOURCE][lane] ?: now;
        record->awaited_at[DESTINATION][lane] = only_source ? 0 : now;
    }
    record->seen_complete |= only_source ? 0 : lanes;
    record->awaited_place = vgpu_blamed_place(copy->warp, first_lane(lanes), wait);
}

void vgpu_on_copy_passed_over(const vgpu_copy *copy, const vgpu_instruction *wait, uint32_t lanes) {
    vgpu_copy_record *record = copy->record;
    const uint32_t *committed = async_of(copy->warp)->committed[copy->completion];
    record->passed_over |= lanes;
    record->never_committed &= ~lanes;
    FOR_EACH_LANE (lane, lanes)
        record->never_committed |= (uint32_t)(committed[lane] == copy->groups[lane]) << lane;
    record->passing_place = vgpu_blamed_place(copy->warp, first_lane(lanes), wait);
}

void vgpu_on_copy_landed(const vgpu_copy *copy, uint32_t lanes, const vgpu_waiter *waiter) {
    if (waiter->warp->block == copy->warp->block)
        copy->record->seen_complete |= lanes;
}

static void forget(vgpu_copy_record *record) {
    record->references++;
    for (vgpu_copy_side side = 0; side < COPY_SIDES; side++)
        FOR_EACH_LANE (lane, record->extent.lanes)
            mark_words(record, side, lane, false);
    release(record);
}

void vgpu_on_copy_forgotten(const vgpu_copy *copy) {
    forget(copy->record);
}

void vgpu_forget_ordered_copies(vgpu_block *block) {
    // The barrier orders nothing for the cluster's other blocks.
    if (block->launch->kernel->features & FEATURE_DISTRIBUTED)
        return;
    for (vgpu_copy_record *record = LIST_FIRST(&block->async->checks->records), *next; record;
         record = next) {
        next = LIST_NEXT(record, link);
        if (record->seen_complete == record->extent.lanes)
            forget(record);
    }
}

static bool is_ordered(const vgpu_warp *warp, uint32_t lane, vgpu_met_copy met) {
    const vgpu_copy_record *record = met.record;
    const vgpu_warp *issuer = record->warp;
    const uint32_t thread = issuer->index * LANES + met.lane;
    const uint32_t awaited_at = record->awaited_at[met.side][met.lane];
    if (awaited_at &&
        vgpu_relation_to(warp, lane, awaited_at, thread, issuer->block == warp->block) == ORDERED)
        return true;
    if (!(record->tied >> met.lane & 1))
        return false;
    if (record->completion == BY_MBARRIER)
        return vgpu_knows(warp, lane, record->actors[met.lane], record->tied_at[met.lane]);
    const uint32_t born = block_order_of(issuer->block)->born;
    return vgpu_knows(warp, lane, actor_of_copies(born, ACTOR_WARPS + issuer->index),
                      record->issued_at) ||
           vgpu_knows(warp, lane, actor_of_copies(born, thread), record->issued_at);
}

static void judge(const vgpu_access *access, uint32_t lane, uint64_t address, vgpu_met_copy met) {
    const bool both_atomic =
        met.side == DESTINATION && met.record->reduces && access->site->strength == STRENGTH_ATOMIC;
    if (!both_atomic && !is_ordered(access->warp, lane, met))
        vgpu_report_race_with_copy(access, lane, address, met);
}

// Whether no word of a short span is marked, which is quicker to see than lane by lane.
static bool is_clear(const vgpu_access *access, const vgpu_copy_map *map) {
    const uint64_t first = access->origin / 4;
    const uint64_t end = (access->origin + access->pattern->span + 3) / 4;
    if (end - first > 2UL * LANES)
        return false;
    uintptr_t any = 0;
    for (uint64_t word = first; word < end; word++)
        any |= (uintptr_t)map->records[word];
    return !any;
}

static void check_against_map(const vgpu_access *access, const vgpu_copy_map *map,
                              vgpu_copy_side side) {
    if (!map->count || is_clear(access, map))
        return;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const uint64_t start = access->origin + access->pattern->offsets[lane];
        vgpu_met_copy previous = {0};
        for (uint64_t offset = start; offset < start + access->site->size; offset += 4) {
            const vgpu_met_copy met = {map->records[offset / 4], map->lanes[offset / 4], side};
            if (met.record && (met.record != previous.record || met.lane != previous.lane))
                judge(access, lane, access->region->address + offset, met);
            previous = met;
        }
    }
}

static void check_against_record(const vgpu_access *access, const vgpu_copy_record *record,
                                 vgpu_copy_side side) {
    const uint64_t origin = access->region->address + access->origin;
    if (origin >= record->highest[side] || origin + access->pattern->span <= record->lowest[side])
        return;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const uint64_t address = origin + access->pattern->offsets[lane];
        FOR_EACH_LANE (other, record->extent.lanes) {
            const uint64_t start = record->extent.addresses[side][other];
            const uint64_t end = start + record->extent.sizes[side][other];
            if (MAX(address, start) < MIN(address + access->site->size, end))
                judge(access, lane, MAX(address, start), (vgpu_met_copy){record, other, side});
        }
    }
}

static void check_global_access(const vgpu_access *access) {
    const vgpu_async_checks *own = access->warp->block->async->checks;
    const bool writes = access->site->kind != ACCESS_LOAD;
    if (!writes && !own->writes_global_memory)
        return;
    const vgpu_copy_record *record;
    LIST_FOREACH (record, &own->records, link) {
        check_against_record(access, record, DESTINATION);
        if (writes)
            check_against_record(access, record, SOURCE);
    }
}

void vgpu_on_proxy_fence(const vgpu_warp *warp) {
    if (warp->block->async)
        warp->block->async->checks->proxy_fences++;
}

// A bulk copy sees an ordinary store only through a proxy fence between them.
static void check_proxies(const vgpu_access *access, vgpu_array_copies *array) {
    const vgpu_site *site = access->site;
    const uint32_t fences = access->warp->block->async->checks->proxy_fences;
    if ((site->kind == ACCESS_LOAD && !site->is_bulk) ||
        block_holding(access->warp->block, access->region->address) != access->warp->block)
        return;
    if (!array->stores)
        array->stores = vgpu_needed(calloc(array->words, sizeof *array->stores));
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const uint64_t start = access->origin + access->pattern->offsets[lane];
        for (uint64_t offset = start; offset < start + site->size; offset += 4) {
            vgpu_generic_store *store = &array->stores[offset / 4];
            if (site->kind != ACCESS_LOAD)
                *store = (vgpu_generic_store){site->is_async ? NULL : access->instruction, fences};
            else if (store->instruction && store->fences == fences)
                vgpu_report_missing_proxy_fence(access, lane, offset, store->instruction);
        }
    }
}

void vgpu_check_against_copies(const vgpu_access *access) {
    if (access->site->is_hoisted)
        return;
    if (access->region->kind != REGION_SHARED) {
        check_global_access(access);
        return;
    }
    if (block_holding(access->warp->block, access->region->address) != access->warp->block)
        vgpu_check_remote_access(access->warp, access->instruction, pattern_lanes(access->pattern),
                                 access->region->address);
    vgpu_array_copies *array = copies_of(access->warp, access->region);
    vgpu_note_use_of_fetches(access);
    check_against_map(access, &array->maps[DESTINATION], DESTINATION);
    if (access->site->kind != ACCESS_LOAD)
        check_against_map(access, &array->maps[SOURCE], SOURCE);
    if (access->warp->block->launch->kernel->features & FEATURE_BULK_READS)
        check_proxies(access, array);
}

// The block's shared memory goes to another, so bulk copies must have read it by then, and other
// blocks' copies must have filled it.
void vgpu_on_async_block_exited(vgpu_block *block) {
    vgpu_settle_fetches(block);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        for (const vgpu_copy *copy = block->async->warps[i].first; copy; copy = copy->next) {
            const uint32_t lane = first_lane(copy->pending);
            if (in_window(copy->extent.addresses[SOURCE][lane], SHARED_WINDOW) &&
                copy->extent.sizes[SOURCE][lane] && !copy->record->awaited_at[SOURCE][lane])
                vgpu_report_exit_during_copy((vgpu_met_copy){copy->record, lane, SOURCE});
        }
    }
    if (!block->cluster)
        return;
    for (const vgpu_mbarrier *barrier = block->async->mbarriers; barrier; barrier = barrier->next) {
        for (const vgpu_tie *tie = barrier->ties; tie < barrier->ties + barrier->tie_count; tie++) {
            const vgpu_copy *copy = tie->warp->block == block ? NULL : async_of(tie->warp)->first;
            for (; copy; copy = copy->next)
                if (vgpu_is_tied(copy, tie))
                    vgpu_report_exit_during_copy(
                        (vgpu_met_copy){copy->record, first_lane(tie->lanes), DESTINATION});
        }
    }
    vgpu_check_exit_from_cluster(block);
}
