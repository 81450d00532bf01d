// Decides whether a visit can be listed unchecked. It may refuse a sound one, whose block then runs
// again with every access checked, but never admits one in which the race checker finds anything.
#include "check/footprints/visits.h"
#include "check/state.h"

#define FOR_EACH_RANGE(range, list)                                                                \
    for (const vgpu_byte_range *range = (list).ranges; (range) < (list).ranges + (list).count;     \
         (range)++)

static bool meets_transfer(const vgpu_checks *checks, const vgpu_shadow *shadow,
                           vgpu_byte_range bytes, bool writes) {
    const vgpu_transfer range = {bytes.start, bytes.end, checks->history.now, writes};
    return vgpu_unawaited_transfer(&shadow->transfers, range,
                                   &vgpu_current_operation(checks)->waited);
}

static bool meets_cells(const vgpu_checks *checks, const vgpu_visit_row *row,
                        vgpu_access_kind kind) {
    static const vgpu_class CLASSES_OF[] = {[ACCESS_LOAD] = CLASS_LOADS,
                                            [ACCESS_STORE] = CLASS_STORES,
                                            [ACCESS_ATOMIC] = CLASS_ATOMICS};
    const vgpu_shadow *shadow = row->first.region->shadow;
    FOR_EACH_LANE (cell, shadow->used_cells & cells_in_conflict(CLASSES_OF[kind])) {
        if (shadow->latest[cell] < checks->history.settled)
            continue;
        vgpu_find_footprint_bytes(row->first.footprint);
        FOR_EACH_RANGE (range, row->first.footprint->bytes[kind]) {
            const vgpu_byte_range bytes = bytes_of_row(row, *range);
            if (vgpu_holds_unawaited_access(checks, &shadow->cells[cell], bytes.start, bytes.end))
                return true;
        }
    }
    return false;
}

static bool meets_set(const vgpu_byte_set *set, const vgpu_visit_row *row,
                      vgpu_byte_ranges ranges) {
    FOR_EACH_RANGE (range, ranges) {
        const vgpu_byte_range bytes = bytes_of_row(row, *range);
        if (vgpu_set_meets(set, bytes.start, bytes.end))
            return true;
    }
    return false;
}

static bool meets_own_turn(const vgpu_visits *visits, const vgpu_visit_row *row) {
    vgpu_find_footprint_bytes(row->first.footprint);
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        for (int other = 0; other < ACCESS_KINDS; other++)
            if (other != kind && visits->touched[other].pages &&
                meets_set(&visits->touched[other], row, row->first.footprint->bytes[kind]))
                return true;
    return false;
}

// If a row is so wide that one of its ranges reaches the next, it stores to the same bytes twice.
bool vgpu_touch_visited_bytes(vgpu_visits *visits, const vgpu_visit_row *row) {
    bool stores_again = false;
    vgpu_find_footprint_bytes(row->first.footprint);
    for (int kind = 0; kind < ACCESS_KINDS; kind++) {
        FOR_EACH_RANGE (range, row->first.footprint->bytes[kind]) {
            const vgpu_byte_range bytes = bytes_of_row(row, *range);
            if (vgpu_add_to_set(&visits->touched[kind], bytes.start, bytes.end))
                stores_again |= kind == ACCESS_STORE;
        }
    }
    return stores_again;
}

vgpu_visit_row vgpu_take_row(const vgpu_visit **start, const vgpu_visit *end) {
    const vgpu_visit *first = *start, *next = first + 1;
    const int64_t width = first->footprint->tile_width;
    // Each region has footprints of its own.
    while (width && next < end && next->footprint == first->footprint &&
           next->origin == next[-1].origin + width)
        next++;
    *start = next;
    return (vgpu_visit_row){*first, next[-1].origin - first->origin};
}

bool vgpu_admit_row(const vgpu_checks *checks, const vgpu_visit_row *row) {
    const vgpu_shadow *shadow = row->first.region->shadow;
    vgpu_visits *visits = shadow->visits;
    const vgpu_byte_range read = shifted_range(row->first.footprint->read, row->first.origin);
    const vgpu_byte_range written = bytes_of_row(row, row->first.footprint->written);
    if (visits->turn_bytes > vgpu_visit_allowance(row->first.region) ||
        ranges_meet(read, visits->written_by_others) ||
        ranges_meet(written, visits->written_by_others) ||
        ranges_meet(written, visits->read_by_others))
        return false;
    if (shadow->transfers.latest >= checks->history.settled &&
        (meets_transfer(checks, shadow, read, false) ||
         meets_transfer(checks, shadow, written, true)))
        return false;
    for (int kind = 0; shadow->used_cells && kind < ACCESS_KINDS; kind++)
        if (!is_empty_range(kind == ACCESS_LOAD ? read : written) && meets_cells(checks, row, kind))
            return false;
    return !visits->is_written ||
           (!meets_own_turn(visits, row) && !vgpu_touch_visited_bytes(visits, row));
}
