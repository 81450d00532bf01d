#include "check/footprints/footprint.h"

#include <stdlib.h>
#include <sys/param.h>

#include "base/room.h"

// A footprint whose pieces overlap more than this, on average, is not worth checking in this way.
enum { MOST_PAIRS_PER_RUN = 64 };

// Neighbouring lanes of one access that touch neighbouring bytes.
typedef struct {
    vgpu_byte_range bytes;
    const vgpu_logged_access *access, *last_repeat;
    uint8_t first_lane, size, kind;
} run;

typedef struct {
    run *items;
    size_t count, room;
} run_list;

uint64_t vgpu_hash_accesses(const vgpu_logged_access *accesses, uint32_t count) {
    uint64_t hash = count;
    for (const vgpu_logged_access *a = accesses; a < accesses + count; a++)
        hash = (hash ^ hash >> 32) * 0x9E3779B97F4A7C15 + (uintptr_t)a->pattern + a->origin;
    return hash ^ hash >> 32;
}

static void add_runs(run_list *runs, const vgpu_logged_access *access) {
    runs->items = vgpu_with_room(runs->items, runs->count + LANES, &runs->room, sizeof(run));
    const vgpu_site *site = access->instruction->site;
    run *latest = NULL;
    uint32_t next_lane = 0;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const int64_t start = access->origin + access->pattern->offsets[lane];
        if (!latest || lane != next_lane || start != latest->bytes.end) {
            latest = &runs->items[runs->count++];
            *latest = (run){{start, start}, access, access, lane, site->size, site->kind};
        }
        latest->bytes.end += site->size;
        next_lane = lane + 1;
    }
}

static int by_start_then_time(const void *left, const void *right) {
    const run *a = left, *b = right;
    if (a->bytes.start != b->bytes.start)
        return a->bytes.start < b->bytes.start ? -1 : 1;
    return (a->access > b->access) - (a->access < b->access);
}

// Whether each byte that both touch is touched by one thread.
static bool by_same_threads(const run *a, const run *b) {
    return a->access->warp == b->access->warp && a->size == b->size &&
           a->bytes.start - (int64_t)a->first_lane * a->size ==
               b->bytes.start - (int64_t)b->first_lane * b->size;
}

// Whether other threads stand to the later as they do to the earlier. A loop that keeps a sum in
// memory loads and stores it many times between two barriers.
static bool repeats(const run *earlier, const run *later) {
    return later->kind == earlier->kind &&
           !memcmp(&later->bytes, &earlier->bytes, sizeof later->bytes) &&
           by_same_threads(earlier, later) &&
           later->access->block_synced == earlier->access->block_synced &&
           later->access->warp_synced == earlier->access->warp_synced;
}

static run_list sorted_runs(const vgpu_logged_access *accesses, uint32_t count) {
    run_list runs = {0};
    for (uint32_t i = 0; i < count; i++)
        add_runs(&runs, &accesses[i]);
    if (runs.count > 1)
        qsort(runs.items, runs.count, sizeof(run), by_start_then_time);
    size_t kept = 0;
    for (size_t i = 0; i < runs.count; i++) {
        const run *next = &runs.items[i];
        if (kept > 0 && repeats(&runs.items[kept - 1], next))
            runs.items[kept - 1].last_repeat = next->access;
        else if (kept > 1 && repeats(&runs.items[kept - 2], next))
            runs.items[kept - 2].last_repeat = next->access;
        else
            runs.items[kept++] = *next;
    }
    runs.count = kept;
    return runs;
}

// Of two runs that overlap.
static bool go_together(const run *a, const run *b) {
    if (a->kind == b->kind && a->kind != ACCESS_STORE)
        return true;
    const run *earlier = a->access < b->access ? a : b, *later = earlier == a ? b : a;
    if (a->access == b->access)
        return false;
    return earlier->access->time < later->access->block_synced || by_same_threads(a, b) ||
           (a->access->warp == b->access->warp &&
            earlier->access->time < later->access->warp_synced);
}

static bool reads_after(const run *read, const run *write) {
    return read->kind == ACCESS_LOAD && write->kind != ACCESS_LOAD &&
           read->last_repeat > write->access;
}

static bool all_go_together(run_list runs, bool *reads_own_writes) {
    uint64_t pairs_left = MOST_PAIRS_PER_RUN * runs.count;
    const run *end = runs.items + runs.count;
    for (const run *a = runs.items; a < end; a++) {
        for (const run *b = a + 1; b < end && b->bytes.start < a->bytes.end; b++) {
            if (!pairs_left-- || !go_together(a, b))
                return false;
            *reads_own_writes |= reads_after(a, b) || reads_after(b, a);
        }
    }
    return true;
}

static void keep_bytes(vgpu_block_footprint *footprint, run_list runs) {
    for (int kind = 0; kind < ACCESS_KINDS; kind++) {
        vgpu_byte_range *ranges = vgpu_needed(calloc(runs.count + 1, sizeof *ranges));
        uint32_t count = 0;
        for (const run *r = runs.items; r < runs.items + runs.count; r++) {
            if (r->kind != kind)
                continue;
            if (count && r->bytes.start <= ranges[count - 1].end)
                ranges[count - 1].end = MAX(ranges[count - 1].end, r->bytes.end);
            else
                ranges[count++] = r->bytes;
        }
        footprint->bytes[kind] =
            (vgpu_byte_ranges){vgpu_needed(reallocarray(ranges, count + 1, sizeof *ranges)), count};
    }
    footprint->has_bytes = true;
}

void vgpu_find_footprint_bytes(vgpu_block_footprint *footprint) {
    if (footprint->has_bytes)
        return;
    const run_list runs = sorted_runs(footprint->accesses, footprint->count);
    keep_bytes(footprint, runs);
    free(runs.items);
}

static int64_t tile_width_of(const vgpu_block_footprint *footprint) {
    const vgpu_byte_ranges rows = footprint->bytes[ACCESS_STORE];
    if (footprint->bytes[ACCESS_LOAD].count || footprint->bytes[ACCESS_ATOMIC].count)
        return 0;
    const int64_t width = rows.ranges->end - rows.ranges->start;
    for (uint32_t i = 1; i < rows.count; i++)
        if (rows.ranges[i].end - rows.ranges[i].start != width)
            return 0;
    return width;
}

vgpu_block_footprint *vgpu_new_footprint(const vgpu_logged_access *accesses, uint32_t count,
                                         uint64_t *work) {
    vgpu_block_footprint *footprint =
        vgpu_needed(malloc(sizeof *footprint + count * sizeof *accesses));
    *footprint =
        (vgpu_block_footprint){.hash = vgpu_hash_accesses(accesses, count), .count = count};
    memcpy(footprint->accesses, accesses, count * sizeof *accesses);
    bool only_updates = true;
    for (const vgpu_logged_access *a = accesses; a < accesses + count; a++) {
        const vgpu_site *site = a->instruction->site;
        vgpu_byte_range *hull = site->kind == ACCESS_LOAD ? &footprint->read : &footprint->written;
        *hull = hull_of_ranges(*hull, (vgpu_byte_range){a->origin, a->origin + a->pattern->span});
        footprint->writes_part_of_word |= site->kind != ACCESS_LOAD && site->size < 4;
        only_updates &= site->kind == ACCESS_ATOMIC;
    }
    if (is_empty_range(footprint->written)) {
        *work += count / 4; // for the copy
        return footprint;
    }
    const run_list runs = sorted_runs(accesses, count);
    *work += runs.count;
    const bool is_sound = only_updates || all_go_together(runs, &footprint->reads_own_writes);
    keep_bytes(footprint, runs);
    footprint->tile_width = tile_width_of(footprint);
    free(runs.items);
    if (is_sound)
        return footprint;
    vgpu_free_footprint(footprint);
    return NULL;
}

void vgpu_free_footprint(vgpu_block_footprint *footprint) {
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        free(footprint->bytes[kind].ranges);
    free(footprint);
}

uint64_t vgpu_footprint_size(const vgpu_block_footprint *footprint) {
    uint64_t size = sizeof *footprint + footprint->count * sizeof *footprint->accesses;
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        size += footprint->bytes[kind].count * sizeof(vgpu_byte_range);
    return size;
}
