// Races between streams in which one side is a copy, a fill or a library call. These are remembered
// as ranges, not word by word, so that a copy costs no more than the copying.
#include <inttypes.h>
#include <stdlib.h>

#include "check/phrases.h"
#include "check/race.h"
#include "check/unwritten.h"

const char VGPU_STREAM_RACE_CAUSE[] =
    "Work in different streams runs in any order. Keep the copies and the kernel for one piece of "
    "data in one stream, with its own buffers, or make one wait with cudaStreamWaitEvent or "
    "cudaStreamSynchronize.";

static const char *verb(bool writes) {
    return vgpu_access_verb(writes ? ACCESS_STORE : ACCESS_LOAD);
}

static vgpu_finding_key race_between(vgpu_place later, vgpu_place earlier) {
    return (vgpu_finding_key){
        FINDING_RACE, SEVERITY_ERROR, VGPU_STREAM_RACE_CAUSE, {later, earlier}};
}

static const vgpu_transfer *racing_transfer(const vgpu_shadow *shadow, vgpu_transfer later) {
    for (uint32_t i = 0; i < shadow->transfer_count && i < REMEMBERED_TRANSFERS; i++) {
        const vgpu_transfer *earlier = &shadow->transfers[i];
        if (earlier->offset < later.offset + later.size &&
            later.offset < earlier->offset + earlier->size && (earlier->writes || later.writes) &&
            earlier->time < vgpu_current_operation()->start && !vgpu_waited_for(earlier->time))
            return earlier;
    }
    return NULL;
}

static void report_against_transfer(vgpu_place place, vgpu_phrase deed,
                                    const vgpu_transfer *other) {
    const vgpu_operation_record *operation = vgpu_operation_at(other->time);
    vgpu_finding_key key = race_between(place, operation->place);
    vgpu_add_finding(&key, 1,
                     "%s at line %d, and %s, in another stream, %s it at line %d. Nothing decides "
                     "which comes first.",
                     deed.text, place.line, operation->name, verb(other->writes),
                     operation->place.line);
}

void vgpu_check_against_transfers(const vgpu_access *access) {
    const vgpu_site *site = access->site;
    vgpu_transfer range = {access->origin, access->pattern->span, 0, site->kind != ACCESS_LOAD};
    if (!racing_transfer(access->region->shadow, range))
        return;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        range.offset = access->origin + access->pattern->offsets[lane];
        range.size = site->size;
        const vgpu_transfer *other = racing_transfer(access->region->shadow, range);
        if (!other)
            continue;
        vgpu_place place = vgpu_blamed_place(access->warp, lane, access->instruction);
        vgpu_finding_key key = race_between(place, vgpu_operation_at(other->time)->place);
        if (vgpu_count_repeat(&key, 1))
            continue;
        vgpu_phrase element =
            vgpu_element_phrase(access->region, (int64_t)range.offset, site->size / site->elements);
        report_against_transfer(place,
                                vgpu_phrase_of("In %s, %s %s %s", vgpu_current_operation()->name,
                                               vgpu_lane_phrase(access->warp, lane).text,
                                               vgpu_access_verb(site->kind), element.text),
                                other);
    }
}

static vgpu_phrase deed_of(const vgpu_region *region, uint64_t offset, bool writes) {
    return vgpu_phrase_of("%s %s byte %" PRIu64 " of %s", vgpu_current_operation()->name,
                          verb(writes), offset, vgpu_region_phrase(region).text);
}

static void check_against_cells(const vgpu_region *region, const vgpu_cells *cells,
                                vgpu_transfer range) {
    uint32_t cleared = 0;
    if (cells->latest < vgpu_time.settled)
        return;
    for (uint64_t word = (range.offset + 3) / 4; word < (range.offset + range.size) / 4; word++) {
        uint32_t time = cells->times[word], who = cells->who[word];
        if (time == cleared || vgpu_waited_for(time)) {
            cleared = time;
            continue;
        }
        const vgpu_line *line = vgpu_line_of(who);
        vgpu_finding_key key =
            race_between(vgpu_current_operation()->place,
                         line->place.file ? line->place : vgpu_operation_at(time)->place);
        vgpu_add_finding(
            &key, 1, "%s at line %d, and %s %s it at line %d. Nothing decides which comes first.",
            deed_of(region, 4 * word, range.writes).text, key.places[0].line,
            vgpu_toucher_phrase(time, who, true).text, vgpu_access_verb(line->kind),
            key.places[1].line);
        return;
    }
}

static void observe(const vgpu_region *region, uint64_t offset, uint64_t size, bool writes) {
    const vgpu_transfer range = {offset, size, vgpu_time.now, writes};
    vgpu_shadow *shadow = region->shadow;
    if (!shadow || !size)
        return;
    const vgpu_transfer *other = racing_transfer(shadow, range);
    if (other)
        report_against_transfer(
            vgpu_current_operation()->place,
            deed_of(region, offset > other->offset ? offset : other->offset, writes), other);
    for (int kind = WRITER; kind < (writes ? CELL_KINDS : READER); kind++)
        check_against_cells(region, &shadow->cells[kind], range);
    if (!shadow->transfers)
        shadow->transfers = vgpu_needed(calloc(REMEMBERED_TRANSFERS, sizeof range));
    shadow->transfers[shadow->transfer_count++ % REMEMBERED_TRANSFERS] = range;
    shadow->latest_transfer = range.time;
}

void vgpu_observe_read(vgpu_region *region, uint64_t offset, uint64_t size) {
    observe(region, offset, size, false);
    vgpu_check_range_written(region, offset, size);
}

void vgpu_observe_write(vgpu_region *region, uint64_t offset, uint64_t size) {
    observe(region, offset, size, true);
    vgpu_mark_range_written(region, offset, size);
}

void vgpu_observe_copy(vgpu_region *to, uint64_t to_offset, vgpu_region *from, uint64_t from_offset,
                       uint64_t size) {
    observe(from, from_offset, size, false);
    observe(to, to_offset, size, true);
    vgpu_copy_written_marks(to, to_offset, from, from_offset, size);
}

bool vgpu_find_unawaited_store(const vgpu_region *region, uint64_t offset, const vgpu_clock *clock,
                               vgpu_place *place) {
    const vgpu_cells *cells = &region->shadow->cells[WRITER];
    uint32_t time = cells->times && offset < region->size ? cells->times[offset / 4] : 0;
    const vgpu_operation_record *launch = time ? vgpu_operation_at(time) : NULL;
    if (!launch || time <= clock->seen[launch->stream % VGPU_TIMELINES])
        return false;
    const vgpu_line *line = vgpu_line_of(cells->who[offset / 4]);
    *place = line->place.file ? line->place : launch->place;
    return line->strength == STRENGTH_PLAIN;
}
