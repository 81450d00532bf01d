#include "check/footprints/visits.h"

#include <stdlib.h>

#include "check/state.h"

// A loop's launches repeat, but the launches between two of them are few.
enum { TURNS_SEARCHED_FOR_REPEAT = 8 };

vgpu_block_footprint *vgpu_known_footprint(const vgpu_region *region,
                                           const vgpu_logged_access *accesses, uint32_t count,
                                           uint64_t hash) {
    const vgpu_visits *visits = region->shadow->visits;
    vgpu_block_footprint *known = visits ? visits->footprints[hash % FOOTPRINT_BUCKETS] : NULL;
    while (known && (known->hash != hash || known->count != count ||
                     memcmp(known->accesses, accesses, count * sizeof *accesses) != 0))
        known = known->next;
    return known;
}

bool vgpu_keep_footprint(const vgpu_region *region, vgpu_block_footprint *footprint) {
    vgpu_visits *visits = region->shadow->visits;
    if (!visits) {
        visits = region->shadow->visits = vgpu_needed(calloc(1, sizeof *visits));
        for (int kind = 0; kind < ACCESS_KINDS; kind++)
            visits->touched[kind].region_size = region->size;
    }
    if (visits->footprint_bytes + vgpu_footprint_size(footprint) > vgpu_visit_allowance(region))
        return false;
    visits->footprint_bytes += vgpu_footprint_size(footprint);
    footprint->next = visits->footprints[footprint->hash % FOOTPRINT_BUCKETS];
    visits->footprints[footprint->hash % FOOTPRINT_BUCKETS] = footprint;
    return true;
}

static void forget_turn(vgpu_visits *visits, vgpu_visiting_turn *turn) {
    visits->turn_bytes -= sizeof *turn + turn->series_room * sizeof *turn->series;
    free(turn->series);
    memmove(turn, turn + 1, (visits->turns + --visits->turn_count - turn) * sizeof *turn);
}

static void forget_all_turns(vgpu_visits *visits) {
    while (visits->turn_count)
        forget_turn(visits, &visits->turns[visits->turn_count - 1]);
    visits->hull = (vgpu_byte_range){0};
}

static void forget_touched_bytes(vgpu_visits *visits) {
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        vgpu_empty_set(&visits->touched[kind]);
    visits->is_written = false;
}

void vgpu_free_visits(vgpu_visits *visits) {
    if (!visits)
        return;
    forget_all_turns(visits);
    forget_touched_bytes(visits);
    for (int bucket = 0; bucket < FOOTPRINT_BUCKETS; bucket++) {
        for (vgpu_block_footprint *footprint = visits->footprints[bucket], *next; footprint;
             footprint = next) {
            next = footprint->next;
            vgpu_free_footprint(footprint);
        }
    }
    free(visits->turns);
    free(visits);
}

bool vgpu_are_visits_past(const vgpu_history *history, const vgpu_visits *visits) {
    return !visits->turn_count || visits->turns[visits->turn_count - 1].latest < history->horizon;
}

void vgpu_find_unawaited_visits(const vgpu_checks *checks, const vgpu_visits *visits,
                                const vgpu_clock *waited, vgpu_byte_range *read,
                                vgpu_byte_range *written) {
    *read = *written = (vgpu_byte_range){0};
    for (uint32_t i = visits->turn_count; i--;) {
        const vgpu_visiting_turn *turn = &visits->turns[i];
        const vgpu_operation_record *launch = vgpu_operation_at(checks, turn->launched);
        if (!launch)
            return;
        if (turn->latest > waited->seen[launch->stream % VGPU_TIMELINES]) {
            *read = hull_of_ranges(*read, turn->read);
            *written = hull_of_ranges(*written, turn->written);
        } else if (turn->settled == turn->launched) {
            return; // it had waited for all the earlier ones
        }
    }
}

// The latest turn leaves nothing in the cells of an earlier one that did just the same, provided
// that each turn from there on waited for everything before it.
static void forget_repeated_turn(vgpu_visits *visits) {
    const vgpu_visiting_turn *latest = &visits->turns[visits->turn_count - 1];
    for (uint32_t back = 0; back < visits->turn_count && back <= TURNS_SEARCHED_FOR_REPEAT;
         back++) {
        vgpu_visiting_turn *turn = &visits->turns[visits->turn_count - 1 - back];
        if (turn->settled != turn->launched)
            return;
        if (back && turn->series_count == latest->series_count &&
            (!turn->series_count ||
             !memcmp(turn->series, latest->series, turn->series_count * sizeof *turn->series))) {
            forget_turn(visits, turn);
            return;
        }
    }
}

static void begin_turn(vgpu_launch *launch, vgpu_visits *visits) {
    const vgpu_checks *checks = launch->gpu->checks;
    const vgpu_history *history = &checks->history;
    if (vgpu_are_visits_past(history, visits))
        forget_all_turns(visits);
    else
        forget_repeated_turn(visits);
    forget_touched_bytes(visits);
    vgpu_find_unawaited_visits(checks, visits, &vgpu_current_operation(checks)->waited,
                               &visits->read_by_others, &visits->written_by_others);
    visits->turns =
        vgpu_needed(reallocarray(visits->turns, visits->turn_count + 1, sizeof *visits->turns));
    visits->turns[visits->turn_count++] = (vgpu_visiting_turn){
        launch, history->launched, history->settled, .latest = history->launched};
    visits->turn_bytes += sizeof *visits->turns;
}

void vgpu_expect_visits(vgpu_launch *launch, const vgpu_region *region, bool some_write) {
    vgpu_visits *visits = region->shadow->visits;
    if (!visits->turn_count ||
        visits->turns[visits->turn_count - 1].launched != launch->gpu->checks->history.launched)
        begin_turn(launch, visits);
    if (visits->is_written || !some_write)
        return;
    // Until now, the turn's reads could not conflict with each other.
    visits->is_written = true;
    const vgpu_visiting_turn *turn = &visits->turns[visits->turn_count - 1];
    for (uint32_t i = 0; i < turn->series_count; i++) {
        const vgpu_visit_series *series = &turn->series[i];
        for (int64_t n = 0; n < series->count; n++)
            vgpu_touch_visited_bytes(
                visits,
                &(vgpu_visit_row){.first = {.footprint = series->footprint,
                                            .origin = series->origin + n * series->stride}});
    }
}

static bool extend_series(vgpu_visit_series *series, const vgpu_visit *visit, uint32_t time) {
    if (series->footprint != visit->footprint)
        return false;
    if (series->count == 1) {
        series->stride = visit->origin - series->origin;
        series->period = time - series->time;
    }
    if (visit->origin != series->origin + series->count * series->stride ||
        time != series->time + series->count * series->period)
        return false;
    series->count++;
    return true;
}

void vgpu_list_visit(const vgpu_history *history, const vgpu_visit *visit) {
    vgpu_visits *visits = visit->region->shadow->visits;
    vgpu_visiting_turn *turn = &visits->turns[visits->turn_count - 1];
    const uint32_t time = history->block_turn - turn->launched;
    turn->latest = history->now;
    turn->read = hull_of_ranges(turn->read, shifted_range(visit->footprint->read, visit->origin));
    turn->written =
        hull_of_ranges(turn->written, shifted_range(visit->footprint->written, visit->origin));
    visits->hull = hull_of_ranges(visits->hull, hull_of_ranges(turn->read, turn->written));
    if (turn->series_count && extend_series(&turn->series[turn->series_count - 1], visit, time))
        return;
    if (turn->series_count == turn->series_room) {
        const uint32_t more = turn->series_room + 4;
        turn->series_room += more;
        turn->series =
            vgpu_needed(reallocarray(turn->series, turn->series_room, sizeof *turn->series));
        visits->turn_bytes += more * sizeof *turn->series;
    }
    turn->series[turn->series_count++] =
        (vgpu_visit_series){visit->footprint, visit->origin, .time = time, .count = 1};
}
