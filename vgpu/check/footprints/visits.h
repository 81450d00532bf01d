// The accesses to a region that its cells do not hold yet, because the blocks that made them ran in
// batches. A visit is one block's footprint, with its place and time.
//
// A visit is admitted only if the race checker would have found nothing in it. It is then merely
// listed. If anything needs the cells of bytes that were visited, the visits are first replayed
// through the race checker, which leaves the cells as if no block had run in a batch.
#ifndef VGPU_CHECK_FOOTPRINTS_VISITS_H
#define VGPU_CHECK_FOOTPRINTS_VISITS_H

#include "check/footprints/byte_set.h"
#include "check/footprints/footprint.h"
#include "check/history.h"
#include "check/shadow.h"

typedef struct {
    vgpu_region *region;
    vgpu_block_footprint *footprint;
    int64_t origin; // of its first access
} vgpu_visit;

// One visit, or several that store tiles side by side. Those are checked as one wider tile.
typedef struct {
    vgpu_visit first;
    int64_t further; // the last one's origin, from the first's
} vgpu_visit_row;

// One of the footprint's ranges, as the whole row touches it.
static inline vgpu_byte_range bytes_of_row(const vgpu_visit_row *row, vgpu_byte_range range) {
    return (vgpu_byte_range){range.start + row->first.origin,
                             range.end + row->first.origin + row->further};
}

// Visits with one footprint, evenly spaced in memory and in time.
typedef struct {
    vgpu_block_footprint *footprint;
    int64_t origin, stride;
    uint32_t time, period; // from the start of the launch's turn
    int64_t count;
} vgpu_visit_series;

// The visits of one turn of one launch.
typedef struct {
    vgpu_launch *launch;
    uint32_t launched, settled; // as the history had them
    uint32_t latest;            // the end of its last visit
    vgpu_byte_range read, written;
    vgpu_visit_series *series;
    uint32_t series_count, series_room;
} vgpu_visiting_turn;

enum { FOOTPRINT_BUCKETS = 64 };

typedef struct vgpu_visits {
    vgpu_block_footprint *footprints[FOOTPRINT_BUCKETS];
    uint64_t footprint_bytes, turn_bytes;
    vgpu_visiting_turn *turns;
    uint32_t turn_count;
    vgpu_byte_range hull; // of all turns

    // For the latest turn: the hulls of the earlier ones that it has not waited for,
    vgpu_byte_range read_by_others, written_by_others;
    // and, once it writes, the bytes that it has touched in each way.
    bool is_written;
    vgpu_byte_set touched[ACCESS_KINDS];
} vgpu_visits;

// How much memory a region's footprints may take, and likewise its turns. Cells take more.
static inline uint64_t vgpu_visit_allowance(const vgpu_region *region) {
    return (1 << 20) + region->size / 8;
}

// visits.c. Workers call the first two, one at a time. NULL if the region has none like it.
vgpu_block_footprint *vgpu_known_footprint(const vgpu_region *region,
                                           const vgpu_logged_access *accesses, uint32_t count,
                                           uint64_t hash);
// Takes it over, unless that would exceed the allowance.
bool vgpu_keep_footprint(const vgpu_region *region, vgpu_block_footprint *footprint);

// Comes before a batch's visits to the region are admitted.
void vgpu_expect_visits(vgpu_launch *launch, const vgpu_region *region, bool some_write);

// Lists a visit that has been admitted, by the block whose turn has just passed.
void vgpu_list_visit(const vgpu_history *history, const vgpu_visit *visit);

// Whether everything has waited for the region's visits, so that they no longer matter.
bool vgpu_are_visits_past(const vgpu_history *history, const vgpu_visits *visits);

// The hulls of what turns that `waited` does not cover have read and written.
void vgpu_find_unawaited_visits(const vgpu_checks *checks, const vgpu_visits *visits,
                                const vgpu_clock *waited, vgpu_byte_range *read,
                                vgpu_byte_range *written);

void vgpu_free_visits(vgpu_visits *visits);

// admission.c: takes the longest row from the start of a list of visits, and moves that on.
vgpu_visit_row vgpu_take_row(const vgpu_visit **start, const vgpu_visit *end);

// Whether it conflicts with nothing that came before, in its batch or earlier.
bool vgpu_admit_row(const vgpu_checks *checks, const vgpu_visit_row *row);

// Adds a row's bytes to `touched`. Returns whether it stores to any that were stored to before.
bool vgpu_touch_visited_bytes(vgpu_visits *visits, const vgpu_visit_row *row);

// replay.c. For a region that has visits: makes its cells right for a kernel's access,
void vgpu_replay_for_access(const vgpu_access *access);
// and for one by a copy or the host, which has waited for this much.
void vgpu_replay_for_transfer(vgpu_checks *checks, const vgpu_region *region, vgpu_transfer range,
                              const vgpu_clock *waited);

#endif
