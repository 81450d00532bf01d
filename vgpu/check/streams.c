// Races between streams in which one side is a copy, a fill, a library call or the host.
#include <inttypes.h>
#include <sys/param.h>

#include "check/footprints/visits.h"
#include "check/phrases.h"
#include "check/state.h"
#include "check/unwritten.h"

static const char STREAM_RACE_CAUSE[] =
    "Work in different streams runs in any order. Keep the copies and the kernel for one piece of "
    "data in one stream, with its own buffers, or make one wait with cudaStreamWaitEvent or "
    "cudaStreamSynchronize.";

const char VGPU_MISSING_EDGE_CAUSE[] =
    "Nodes of a graph run in any order unless a path of edges joins them. Put one among the "
    "other's dependencies. In a capture, keep both in one stream, or join their streams with "
    "cudaEventRecord and cudaStreamWaitEvent.";

vgpu_stream_race vgpu_describe_stream_race(const vgpu_checks *checks, uint32_t time) {
    const vgpu_operation_record *current = vgpu_current_operation(checks);
    const vgpu_operation_record *other = vgpu_operation_at(checks, time);
    const bool in_one_graph =
        other && other->graph_launch && other->graph_launch == current->graph_launch;
    if (!in_one_graph || vgpu_root_of(other) == vgpu_root_of(current))
        return (vgpu_stream_race){
            "in another stream", STREAM_RACE_CAUSE, {"Nothing decides which comes first."}};
    return (vgpu_stream_race){
        "in another node", VGPU_MISSING_EDGE_CAUSE,
        vgpu_phrase_of(VGPU_MISSING_EDGE, other->place.line, current->place.line)};
}

static const char *verb(bool writes) {
    return vgpu_access_verb(writes ? ACCESS_STORE : ACCESS_LOAD);
}

static vgpu_finding_key race_between(vgpu_place later, vgpu_place earlier, const char *cause) {
    return (vgpu_finding_key){FINDING_RACE, SEVERITY_ERROR, cause, {later, earlier}};
}

static const vgpu_transfer *racing_transfer(const vgpu_checks *checks, const vgpu_shadow *shadow,
                                            vgpu_transfer later) {
    const vgpu_transfer *found =
        vgpu_unawaited_transfer(&shadow->transfers, later, &vgpu_current_operation(checks)->waited);
    return found && vgpu_operation_at(checks, found->time) ? found : NULL;
}

static void report_against_transfer(vgpu_checks *checks, vgpu_place place, vgpu_phrase deed,
                                    const vgpu_transfer *other) {
    const vgpu_operation_record *operation = vgpu_operation_at(checks, other->time);
    const vgpu_stream_race race = vgpu_describe_stream_race(checks, other->time);
    vgpu_finding_key key = race_between(place, operation->place, race.cause);
    vgpu_add_finding(checks, &key, 1, "%s at line %d, and %s, %s, %s it at line %d. %s", deed.text,
                     place.line, operation->name, race.where, verb(other->writes),
                     operation->place.line, race.ending.text);
}

// A copy is no atomic, so an atomic update goes with one only if it is there to wait for it.
static bool is_waiting(vgpu_checks *checks, uint32_t who) {
    if (vgpu_line_of(checks, who)->site->kind == ACCESS_ATOMIC)
        return vgpu_intent_of(checks, who)->spins;
    return vgpu_awaits(checks, who);
}

// Skips those that the lane has learned of through flags.
static const vgpu_transfer *racing_with_lane(const vgpu_access *access, uint32_t lane) {
    const vgpu_checks *checks = checks_of(access->warp);
    const uint64_t start = access->origin + access->pattern->offsets[lane];
    const vgpu_transfer range = {start, start + access->site->size, checks->history.now,
                                 access->site->kind != ACCESS_LOAD};
    vgpu_clock waited = vgpu_current_operation(checks)->waited;
    for (;;) {
        const vgpu_transfer *found =
            vgpu_unawaited_transfer(&access->region->shadow->transfers, range, &waited);
        const vgpu_operation_record *other = found ? vgpu_operation_at(checks, found->time) : NULL;
        if (!other)
            return NULL;
        const uint32_t timeline = other->stream % VGPU_TIMELINES;
        if (!vgpu_knows(access->warp, lane, actor_of_timeline(timeline), found->time))
            return found;
        waited.seen[timeline] = found->time;
    }
}

// A flag that a copy or fill sets brings all that came before it in its stream.
static void acquire_from_transfer(const vgpu_access *access, uint32_t lane, uint32_t time) {
    const vgpu_operation_record *transfer = vgpu_operation_at(checks_of(access->warp), time);
    vgpu_clock waited = transfer->waited;
    waited.seen[transfer->stream % VGPU_TIMELINES] = time;
    vgpu_add_timelines(&vgpu_order_of_thread(access->warp, lane)->causality.known.own, &waited);
}

void vgpu_check_against_transfers(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    const vgpu_site *site = access->site;
    const vgpu_transfer all = {access->origin, access->origin + access->pattern->span,
                               checks->history.now, site->kind != ACCESS_LOAD};
    if (!racing_transfer(checks, access->region->shadow, all))
        return;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const vgpu_transfer *other = racing_with_lane(access, lane);
        if (!other)
            continue;
        if (is_waiting(checks, site_checks_of(access)->who)) {
            if (other->writes)
                acquire_from_transfer(access, lane, other->time);
            continue;
        }
        vgpu_place place = vgpu_blamed_place(access->warp, lane, access->instruction);
        vgpu_finding_key key =
            race_between(place, vgpu_operation_at(checks, other->time)->place, STREAM_RACE_CAUSE);
        if (vgpu_count_repeat(checks, &key, 1))
            continue;
        vgpu_phrase element = vgpu_element_phrase(
            access->region, (int64_t)(access->origin + access->pattern->offsets[lane]),
            site->size / site->elements);
        report_against_transfer(checks, place,
                                vgpu_phrase_of("In %s, %s %s %s",
                                               vgpu_current_operation(checks)->name,
                                               vgpu_lane_phrase(access->warp, lane).text,
                                               vgpu_access_verb(site->kind), element.text),
                                other);
    }
}

// Of a word's bytes, those in the range, as a cell's `who` has them.
static uint32_t bytes_within(uint64_t word, uint64_t start, uint64_t end) {
    uint32_t first = MAX(start, 4 * word) - 4 * word, last = MIN(end, 4 * word + 4) - 4 * word;
    return ((1U << last) - (1U << first)) << WHO_BYTES_SHIFT;
}

// The first word, from `word` on, whose cell holds an access to the range that `clock` has not
// waited for. UINT64_MAX if there is none.
static uint64_t next_unawaited(const vgpu_checks *checks, const vgpu_cells *cells, uint64_t word,
                               vgpu_transfer range, const vgpu_clock *clock) {
    uint32_t awaited = 0;
    for (; cells->times && 4 * word < range.end; word++) {
        const uint32_t time = cells->times[word];
        if (!time || time < checks->history.horizon || time == awaited ||
            !(cells->who[word] & bytes_within(word, range.start, range.end)))
            continue;
        const vgpu_operation_record *launch = vgpu_operation_at(checks, time);
        if (launch && time > clock->seen[launch->stream % VGPU_TIMELINES])
            return word;
        awaited = time;
    }
    return UINT64_MAX;
}

bool vgpu_holds_unawaited_access(const vgpu_checks *checks, const vgpu_cells *cells, uint64_t start,
                                 uint64_t end) {
    return next_unawaited(checks, cells, start / 4, (vgpu_transfer){.start = start, .end = end},
                          &vgpu_current_operation(checks)->waited) != UINT64_MAX;
}

static vgpu_kernel_access access_in_cell(const vgpu_checks *checks, const vgpu_cells *cells,
                                         uint64_t word) {
    const vgpu_operation_record *launch = vgpu_operation_at(checks, cells->times[word]);
    const vgpu_line *line = vgpu_line_of(checks, cells->who[word]);
    return (vgpu_kernel_access){line->place.file ? line->place : launch->place,
                                launch->name,
                                line->site->kind != ACCESS_LOAD,
                                line->site->strength != STRENGTH_WEAK &&
                                    line->site->ordering.scope == SCOPE_SYSTEM,
                                cells->times[word],
                                launch->graph_launch,
                                launch->place};
}

static vgpu_phrase deed_of(const vgpu_checks *checks, const vgpu_region *region, uint64_t offset,
                           const char *deed) {
    return vgpu_phrase_of("%s %s byte %" PRIu64 " of %s", vgpu_current_operation(checks)->name,
                          deed, offset, vgpu_region_phrase(region).text);
}

static void check_against_cells(vgpu_checks *checks, const vgpu_region *region,
                                const vgpu_cells *cells, vgpu_transfer range, const char *deed) {
    const vgpu_operation_record *current = vgpu_current_operation(checks);
    for (uint64_t word = range.start / 4;
         (word = next_unawaited(checks, cells, word, range, &current->waited)) != UINT64_MAX;
         word++) {
        const vgpu_kernel_access other = access_in_cell(checks, cells, word);
        if (is_waiting(checks, cells->who[word]))
            continue;
        const vgpu_stream_race race = vgpu_describe_stream_race(checks, other.time);
        vgpu_finding_key key = race_between(current->place, other.place, race.cause);
        vgpu_add_finding(checks, &key, 1, "%s at line %d, and %s %s it at line %d. %s",
                         deed_of(checks, region, MAX(4 * word, range.start), deed).text,
                         key.places[0].line,
                         vgpu_toucher_phrase(checks, other.time, cells->who[word], true).text,
                         vgpu_access_verb(vgpu_line_of(checks, cells->who[word])->site->kind),
                         key.places[1].line, race.ending.text);
        return;
    }
}

static void observe(vgpu_checks *checks, const vgpu_region *region, uint64_t offset, uint64_t size,
                    bool writes, const char *deed) {
    const vgpu_operation_record *current = vgpu_current_operation(checks);
    vgpu_transfer range = {offset, offset + size, current->began, writes};
    vgpu_shadow *shadow = region->shadow;
    if (!shadow || !size)
        return;
    if (shadow->visits)
        vgpu_replay_for_transfer(checks, region, range, &current->waited);
    const vgpu_transfer *other = racing_transfer(checks, shadow, range);
    if (other)
        report_against_transfer(checks, current->place,
                                deed_of(checks, region, MAX(offset, other->start), deed), other);
    FOR_EACH_LANE (cell, cells_in_conflict(writes ? CLASS_STORES : CLASS_LOADS))
        if (shadow->latest[cell] >= checks->history.settled)
            check_against_cells(checks, region, &shadow->cells[cell], range, deed);
    range.time = checks->history.now;
    vgpu_remember_transfer(&shadow->transfers, current->stream % VGPU_TIMELINES, range);
}

void vgpu_observe_read(vgpu_checks *checks, vgpu_region *region, uint64_t offset, uint64_t size) {
    observe(checks, region, offset, size, false, verb(false));
    vgpu_check_range_written(checks, region, offset, size);
}

void vgpu_observe_write(vgpu_checks *checks, vgpu_region *region, uint64_t offset, uint64_t size) {
    observe(checks, region, offset, size, true, verb(true));
    vgpu_mark_range_written(region, offset, size);
}

void vgpu_observe_copy(vgpu_checks *checks, vgpu_region *to, uint64_t to_offset, vgpu_region *from,
                       uint64_t from_offset, uint64_t size) {
    observe(checks, from, from_offset, size, false, verb(false));
    observe(checks, to, to_offset, size, true, verb(true));
    vgpu_copy_written_marks(to, to_offset, from, from_offset, size);
}

void vgpu_observe_lifetime(vgpu_checks *checks, vgpu_region *region, const char *verb) {
    observe(checks, region, 0, region->size, true, verb);
}

bool vgpu_find_unawaited_access(vgpu_checks *checks, const vgpu_region *region, uint64_t offset,
                                uint64_t size, bool host_writes, const vgpu_clock *host,
                                vgpu_kernel_access *found) {
    if (!region->shadow || offset >= region->size)
        return false;
    const vgpu_transfer range = {offset, offset + MIN(size, region->size - offset), 0, host_writes};
    if (region->shadow->visits)
        vgpu_replay_for_transfer(checks, region, range, host);
    bool any = false;
    FOR_EACH_LANE (cell, cells_in_conflict(host_writes ? CLASS_STORES : CLASS_LOADS)) {
        const vgpu_cells *cells = &region->shadow->cells[cell];
        for (uint64_t word = offset / 4;
             (word = next_unawaited(checks, cells, word, range, host)) != UINT64_MAX; word++) {
            const vgpu_kernel_access access = access_in_cell(checks, cells, word);
            if (!any || !access.strong || access.time > found->time)
                *found = access;
            if (!access.strong)
                return true;
            any = true;
        }
    }
    return any;
}
