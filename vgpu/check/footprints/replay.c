// Puts a region's visits into its cells. Each access goes through the race checker as it would
// have at its own time, made by a stand-in for its warp. Admission has shown that none races.
#include <stdlib.h>
#include <sys/param.h>

#include "check/footprints/visits.h"
#include "check/state.h"
#include "exec/variants.h"

typedef struct {
    vgpu_warp warp;
    vgpu_block block;
    vgpu_warp_checks warp_checks;
    vgpu_block_checks block_checks;
} stand_in;

static int by_time_then_warp(const void *left, const void *right) {
    const vgpu_logged_access *a = *(const vgpu_logged_access *const *)left;
    const vgpu_logged_access *b = *(const vgpu_logged_access *const *)right;
    if (a->time != b->time)
        return a->time - b->time;
    return a->warp != b->warp ? a->warp - b->warp : (a > b) - (a < b);
}

// Warps in lockstep log their accesses in turn. This is their order when warps run one by one. The
// list ends with NULL, and is to be freed.
static const vgpu_logged_access **accesses_in_order(const vgpu_block_footprint *footprint) {
    const size_t size = sizeof(vgpu_logged_access *);
    const vgpu_logged_access **list = vgpu_needed(calloc(footprint->count + 1, size));
    for (uint32_t i = 0; i < footprint->count; i++)
        list[i] = &footprint->accesses[i];
    qsort(list, footprint->count, size, by_time_then_warp);
    return list;
}

static void replay_visit(stand_in *as, vgpu_region *region,
                         const vgpu_logged_access *const *accesses, int64_t origin,
                         uint32_t start) {
    vgpu_history *history = &as->warp_checks.all->history;
    vgpu_order *order = &as->warp_checks.order;
    history->block_turn = as->block_checks.order.born = start;
    order->span = (vgpu_span){0};
    for (; *accesses; accesses++) {
        const vgpu_logged_access *logged = *accesses;
        as->warp.index = logged->warp;
        history->now = start + logged->time;
        order->block_synced = start + logged->block_synced;
        order->warp_synced = start + logged->warp_synced;
        gpu_of(&as->warp)->variant->check_global_races(
            &(vgpu_access){.warp = &as->warp,
                           .instruction = logged->instruction,
                           .site = logged->instruction->site,
                           .region = region,
                           .pattern = logged->pattern,
                           .origin = origin + logged->origin});
    }
}

static void replay_turn(vgpu_checks *checks, vgpu_region *region, const vgpu_visiting_turn *turn) {
    if (!vgpu_rewind_history(&checks->history, turn->launched, turn->settled))
        return;
    stand_in as = {.warp = {.block = &as.block, .checks = &as.warp_checks},
                   .block = {.launch = turn->launch, .checks = &as.block_checks},
                   .warp_checks = {.all = checks,
                                   .sites = turn->launch->checks->sites,
                                   .order = {.strangers_since = turn->launched,
                                             .asks_spans = turn->settled < turn->launched}}};
    for (uint32_t i = 0; i < turn->series_count; i++) {
        const vgpu_visit_series *series = &turn->series[i];
        const vgpu_logged_access **accesses = accesses_in_order(series->footprint);
        for (int64_t n = 0; n < series->count; n++)
            replay_visit(&as, region, accesses, series->origin + n * series->stride,
                         turn->launched + series->time + n * series->period);
        free(accesses);
    }
}

static void replay_all(vgpu_checks *checks, const vgpu_region *region) {
    vgpu_shadow *shadow = region->shadow;
    vgpu_visits *visits = shadow->visits;
    const vgpu_history present = checks->history;
    const uint32_t latest_write = shadow->latest_write, latest_transfer = shadow->transfers.latest;
    shadow->visits = NULL;
    shadow->transfers.latest = 0; // they were checked on admission
    for (uint32_t i = 0; i < visits->turn_count && !vgpu_are_visits_past(&present, visits); i++)
        replay_turn(checks, (vgpu_region *)region, &visits->turns[i]);
    shadow->transfers.latest = latest_transfer;
    shadow->latest_write = MAX(shadow->latest_write, latest_write);
    checks->history = present;
    vgpu_free_visits(visits);
}

// Cells are for whole words.
static vgpu_byte_range words_holding(uint64_t start, uint64_t end) {
    return (vgpu_byte_range){(int64_t)(start & ~3ULL), (int64_t)((end + 3) & ~3ULL)};
}

void vgpu_replay_for_access(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    const vgpu_visits *visits = access->region->shadow->visits;
    const vgpu_byte_range words =
        words_holding(access->origin, access->origin + access->pattern->span);
    if (vgpu_are_visits_past(&checks->history, visits) || ranges_meet(words, visits->hull))
        replay_all(checks, access->region);
}

static bool has_recent_second_cells(const vgpu_shadow *shadow, uint32_t horizon) {
    for (vgpu_class class = 0; class < CLASSES; class ++)
        if (shadow->cells[first_cell(class) + 1].times &&
            shadow->latest[first_cell(class) + 1] >= horizon)
            return true;
    return false;
}

void vgpu_replay_for_transfer(vgpu_checks *checks, const vgpu_region *region, vgpu_transfer range,
                              const vgpu_clock *waited) {
    const vgpu_visits *visits = region->shadow->visits;
    if (vgpu_are_visits_past(&checks->history, visits))
        return;
    const vgpu_byte_range words = words_holding(range.start, range.end);
    vgpu_byte_range read, written;
    vgpu_find_unawaited_visits(checks, visits, waited, &read, &written);
    // A visit that was waited for may still have taken the place of an access that was not.
    const bool may_displace = ranges_meet(words, visits->hull) &&
                              has_recent_second_cells(region->shadow, checks->history.horizon);
    if (ranges_meet(words, written) || (range.writes && ranges_meet(words, read)) || may_displace)
        replay_all(checks, region);
}
