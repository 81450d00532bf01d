#include "check/unwritten.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "check/phrases.h"
#include "check/state.h"

static const char GLOBAL_CAUSE[] =
    "cudaMalloc does not clear memory. Is a cudaMemcpy or cudaMemset missing, or too short? "
    "This is harmless if the value is never used.";
static const char SHARED_CAUSE[] =
    "Shared memory starts with junk in every block. Threads outside the data should store a 0 in "
    "their place, and __syncthreads() must come between storing and reading. This is harmless if "
    "the value is never used.";
static const char GLOBAL_ATOMIC_CAUSE[] =
    "cudaMalloc does not clear memory, so the result starts from junk. Clear it first with "
    "cudaMemset.";
static const char SHARED_ATOMIC_CAUSE[] =
    "Shared memory starts with junk in every block. Have the block clear all of the array, and "
    "call __syncthreads() before the first update.";
static const char RANGE_CAUSE[] =
    "No kernel or copy filled this part. Does the grid cover all the data, and is the size right?";

// A copy this short may be one structure with padding, such as the result of thrust::find.
enum { SMALL_STRUCTURE = 32 };

// Thrust and CUB load padding that they then ignore.
static bool is_excused(const vgpu_access *access, uint32_t lane) {
    if (access->site->kind == ACCESS_ATOMIC)
        return access->site->strength == STRENGTH_EXCHANGE;
    return access->site->in_library &&
           (access->region->kind == REGION_SHARED ||
            !vgpu_place_of(access->warp, lane, access->instruction).file);
}

void vgpu_report_unwritten(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    const vgpu_site *site = access->site;
    uint32_t lanes = 0;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        // A wide load of a structure takes its padding along, so any written byte will do.
        uint64_t offset = access->origin + access->pattern->offsets[lane];
        if (!(written_at(access->region->shadow, offset) & vgpu_low_bits(site->size)))
            lanes |= 1U << lane;
    }
    if (!lanes)
        return;
    const uint32_t lane = first_lane(lanes);
    const bool atomic = site->kind == ACCESS_ATOMIC, shared = access->region->kind == REGION_SHARED;
    const vgpu_finding_key key = {FINDING_UNINITIALIZED,
                                  atomic ? SEVERITY_ERROR : SEVERITY_WARNING,
                                  atomic ? (shared ? SHARED_ATOMIC_CAUSE : GLOBAL_ATOMIC_CAUSE)
                                         : (shared ? SHARED_CAUSE : GLOBAL_CAUSE),
                                  {vgpu_blamed_place(access->warp, lane, access->instruction)}};
    if (is_excused(access, lane) || vgpu_count_repeat(checks, &key, lane_count(lanes)))
        return;
    int64_t offset = (int64_t)(access->origin + access->pattern->offsets[lane]);
    vgpu_add_finding(checks, &key, lane_count(lanes), "In %s, %s %s %s, which nothing has written.",
                     vgpu_current_operation(checks)->name,
                     vgpu_lane_phrase(access->warp, lane).text, vgpu_access_verb(site->kind),
                     vgpu_element_phrase(access->region, offset, site->size / site->elements).text);
}

static bool all_written(const vgpu_region *region) {
    return !region->shadow || !region->shadow->unwritten_bytes;
}

void vgpu_check_range_written(vgpu_checks *checks, const vgpu_region *region, uint64_t offset,
                              uint64_t size) {
    uint64_t count = 0, first = 0;
    for (uint64_t done = 0; done < size && !all_written(region); done += 64) {
        uint64_t missing = ~written_at(region->shadow, offset + done) & vgpu_low_bits(size - done);
        first = count || !missing ? first : offset + done + __builtin_ctzll(missing);
        count += __builtin_popcountll(missing);
    }
    if (!count || (size <= SMALL_STRUCTURE && count < size))
        return;
    const vgpu_operation_record *operation = vgpu_current_operation(checks);
    vgpu_add_finding(checks,
                     &(vgpu_finding_key){
                         FINDING_UNINITIALIZED, SEVERITY_WARNING, RANGE_CAUSE, {operation->place}},
                     1,
                     "%s reads %" PRIu64
                     " bytes that nothing has written, starting at byte %" PRIu64 " of %s.",
                     operation->name, count, first, vgpu_region_phrase(region).text);
}

void vgpu_mark_range_written(const vgpu_region *region, uint64_t offset, uint64_t size) {
    if (region->shadow && size == region->size)
        region->shadow->unwritten_bytes = 0;
    for (uint64_t done = 0; done < size && !all_written(region); done += 64)
        mark_written(region->shadow, offset + done, vgpu_low_bits(size - done));
}

static void mark_unwritten(const vgpu_region *region, uint64_t offset, uint64_t bytes) {
    vgpu_shadow *shadow = region->shadow;
    if (!bytes || !shadow || !shadow->written)
        return;
    if (!shadow->unwritten_bytes)
        memset(shadow->written, 0xFF, (region->size + 7) / 8);
    shadow->unwritten_bytes += __builtin_popcountll(bytes & written_at(shadow, offset));
    shadow->written[offset / 64] &= ~(bytes << offset % 64);
    shadow->written[offset / 64 + 1] &= ~(bytes >> 1 >> (63 - offset % 64));
}

void vgpu_copy_written_marks(const vgpu_region *to, uint64_t to_offset, const vgpu_region *from,
                             uint64_t from_offset, uint64_t size) {
    if (all_written(from)) {
        vgpu_mark_range_written(to, to_offset, size);
        return;
    }
    for (uint64_t done = 0; done < size; done += 64) {
        uint64_t written = written_at(from->shadow, from_offset + done);
        if (!all_written(to))
            mark_written(to->shadow, to_offset + done, written & vgpu_low_bits(size - done));
        mark_unwritten(to, to_offset + done, ~written & vgpu_low_bits(size - done));
    }
}
