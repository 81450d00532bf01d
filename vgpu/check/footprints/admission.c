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

static bool meets_cells(const vgpu_checks *checks, const vgpu_visit *visit, vgpu_access_kind kind) {
    static const vgpu_class CLASSES_OF[] = {[ACCESS_LOAD] = CLASS_LOADS,
                                            [ACCESS_STORE] = CLASS_STORES,
                                            [ACCESS_ATOMIC] = CLASS_ATOMICS};
    const vgpu_shadow *shadow = visit->region->shadow;
    FOR_EACH_LANE (cell, shadow->used_cells & cells_in_conflict(CLASSES_OF[kind])) {
        if (shadow->latest[cell] < checks->history.settled)
            continue;
        vgpu_find_footprint_bytes(visit->footprint);
        FOR_EACH_RANGE (range, visit->footprint->bytes[kind]) {
            const vgpu_byte_range bytes = shifted_range(*range, visit->origin);
            if (vgpu_holds_unawaited_access(checks, &shadow->cells[cell], bytes.start, bytes.end))
                return true;
        }
    }
    return false;
}

static bool meets_own_turn(const vgpu_visits *visits, const vgpu_visit *visit) {
    vgpu_find_footprint_bytes(visit->footprint);
    for (int kind = 0; kind < ACCESS_KINDS; kind++) {
        for (int other = 0; other < ACCESS_KINDS; other++) {
            if (other == kind || !visits->touched[other].pages)
                continue;
            FOR_EACH_RANGE (range, visit->footprint->bytes[kind])
                if (vgpu_set_meets(&visits->touched[other], range->start + visit->origin,
                                   range->end + visit->origin))
                    return true;
        }
    }
    return false;
}

bool vgpu_touch_visited_bytes(vgpu_visits *visits, vgpu_block_footprint *footprint,
                              int64_t origin) {
    bool stores_again = false;
    vgpu_find_footprint_bytes(footprint);
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        FOR_EACH_RANGE (range, footprint->bytes[kind])
            if (vgpu_add_to_set(&visits->touched[kind], range->start + origin, range->end + origin))
                stores_again |= kind == ACCESS_STORE;
    return stores_again;
}

bool vgpu_admit_visit(const vgpu_checks *checks, const vgpu_visit *visit) {
    const vgpu_shadow *shadow = visit->region->shadow;
    vgpu_visits *visits = shadow->visits;
    const vgpu_byte_range read = shifted_range(visit->footprint->read, visit->origin);
    const vgpu_byte_range written = shifted_range(visit->footprint->written, visit->origin);
    if (visits->turn_bytes > vgpu_visit_allowance(visit->region) ||
        ranges_meet(read, visits->written_by_others) ||
        ranges_meet(written, visits->written_by_others) ||
        ranges_meet(written, visits->read_by_others))
        return false;
    if (shadow->transfers.latest >= checks->history.settled &&
        (meets_transfer(checks, shadow, read, false) ||
         meets_transfer(checks, shadow, written, true)))
        return false;
    for (int kind = 0; shadow->used_cells && kind < ACCESS_KINDS; kind++)
        if (!is_empty_range(kind == ACCESS_LOAD ? read : written) &&
            meets_cells(checks, visit, kind))
            return false;
    return !visits->is_written ||
           (!meets_own_turn(visits, visit) &&
            !vgpu_touch_visited_bytes(visits, visit->footprint, visit->origin));
}
