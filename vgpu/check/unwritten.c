#include "check/unwritten.h"

#include <inttypes.h>

#include "base/numbers.h"
#include "check/phrases.h"
#include "check/state.h"

static const char GLOBAL_CAUSE[] =
    "cudaMalloc does not clear memory. Is a cudaMemcpy or cudaMemset missing, or too short?";
static const char SHARED_CAUSE[] =
    "Shared memory starts with junk in every block. Threads outside the data should store a 0 in "
    "their place, and __syncthreads() must come between storing and reading.";
static const char RETURNED_CAUSE[] =
    "A thread that returns early never loads its part of the tile, though other threads need it. "
    "Let every thread load, storing a 0 where it is outside the data, and put the `if` round the "
    "computing instead.";
static const char GLOBAL_SUM_CAUSE[] =
    "cudaMalloc does not clear memory, so the result starts from junk. Clear it first with "
    "cudaMemset.";
static const char SHARED_SUM_CAUSE[] =
    "Shared memory starts with junk in every block. Have the block fill or clear all of the array, "
    "and call __syncthreads() before the first update.";
static const char RANGE_CAUSE[] =
    "No kernel or copy filled this part. Does the grid cover all the data, and is the size right?";

// A copy this short may be one structure with padding, such as the result of thrust::find.
enum { SMALL_STRUCTURE = 32 };

void vgpu_mark_unwritten(const vgpu_region *region, uint64_t offset, uint64_t bytes) {
    vgpu_shadow *shadow = region->shadow;
    if (!bytes || !shadow || !shadow->written)
        return;
    if (!shadow->unwritten_bytes)
        memset(shadow->written, 0xFF, (region->size + 7) / 8);
    shadow->unwritten_bytes += __builtin_popcountll(bytes & written_at(shadow, offset));
    shadow->written[offset / 64] &= ~(bytes << offset % 64);
    shadow->written[offset / 64 + 1] &= ~(bytes >> 1 >> (63 - offset % 64));
}

static const char *cause_of(const vgpu_access *access, bool updates) {
    if (access->region->kind != REGION_SHARED)
        return updates ? GLOBAL_SUM_CAUSE : GLOBAL_CAUSE;
    if (access->warp->block->checks->some_returned_early)
        return RETURNED_CAUSE;
    return updates ? SHARED_SUM_CAUSE : SHARED_CAUSE;
}

// An exchange keeps nothing of what it finds.
static vgpu_undefined_level level_of_read(const vgpu_access *access) {
    if (access->site->kind == ACCESS_ATOMIC)
        return access->site->operation == ATOMIC_EXCHANGE ? UNDEFINED_READ : UNDEFINED_ERROR;
    if (!vgpu_intent_of(checks_of(access->warp), site_checks_of(access)->who)->accumulates)
        return UNDEFINED_READ;
    return access->region->kind == REGION_SHARED ? UNDEFINED_SHARED_SUM : UNDEFINED_ERROR;
}

static vgpu_undefined origin_of_read(const vgpu_access *access, uint32_t lane, uint64_t offset) {
    const vgpu_site *site = access->site;
    const vgpu_block *block = access->warp->block;
    const vgpu_undefined_level level = level_of_read(access);
    vgpu_origin *fresh;
    const vgpu_undefined why = vgpu_origin_at(access->warp, access->instruction, level, &fresh);
    if (!fresh)
        return why;
    const bool adds = level != UNDEFINED_READ && site->kind == ACCESS_LOAD;
    vgpu_phrase returned = {""};
    fresh->place = vgpu_blamed_place(access->warp, lane, access->instruction);
    fresh->cause = cause_of(access, level != UNDEFINED_READ);
    if (fresh->cause == RETURNED_CAUSE)
        returned = vgpu_phrase_of(" By then %s had returned, before the first barrier.",
                                  vgpu_thread_phrase(block->launch->request.grid,
                                                     block->launch->request.block, block->index,
                                                     block->checks->first_to_return)
                                      .text);
    fresh->deed = vgpu_phrase_of(
        "In %s, %s %s %s, which nothing has written.%s",
        vgpu_current_operation(checks_of(access->warp))->name,
        vgpu_lane_phrase(access->warp, lane).text, adds ? "adds to" : vgpu_access_verb(site->kind),
        vgpu_element_phrase(access->region, (int64_t)offset, site->size / site->elements).text,
        returned.text);
    return why;
}

void vgpu_read_unwritten(const vgpu_access *access) {
    const vgpu_site *site = access->site;
    const vgpu_shadow *shadow = access->region->shadow;
    const uint32_t size = site->size / site->elements;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const uint64_t start = access->origin + access->pattern->offsets[lane];
        // A wide load of a structure takes its padding along, so any written byte will do.
        const bool is_blank = !(written_at(shadow, start) & vgpu_low_bits(site->size));
        for (int element = 0; element < site->elements; element++) {
            const uint64_t offset = start + (uint64_t)element * size;
            if (written_at(shadow, offset) & vgpu_low_bits(size))
                continue;
            vgpu_undefined why = shadow->origins ? shadow->origins[offset / 4] : 0;
            if (!why && is_blank)
                why = origin_of_read(access, lane, offset);
            if (why && site->kind == ACCESS_ATOMIC && site->operation != ATOMIC_EXCHANGE)
                vgpu_report_undefined(checks_of(access->warp), why, SEVERITY_ERROR,
                                      vgpu_blamed_place(access->warp, lane, access->instruction));
            else
                vgpu_undefine(access->warp, access->instruction->operands[element], lane, why);
        }
    }
}

// The bytes stay as good as unwritten, and remember why.
static void keep_undefined(const vgpu_region *region, uint64_t offset, uint32_t size,
                           vgpu_undefined why) {
    vgpu_shadow *shadow = region->shadow;
    if (!shadow->origins)
        shadow->origins = vgpu_needed(vgpu_zeroed_bytes(shadow->words * sizeof *shadow->origins));
    vgpu_mark_unwritten(region, offset, vgpu_low_bits(size));
    for (uint32_t done = 0; done < size; done += 4)
        shadow->origins[(offset + done) / 4] = why;
}

// Shared memory only holds a value on its way. In global memory it is a result.
void vgpu_store_undefined(const vgpu_access *access) {
    const vgpu_site *site = access->site;
    const uint32_t size = site->size / site->elements;
    const bool is_update = site->kind == ACCESS_ATOMIC;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        for (int element = 0; element < site->elements; element++) {
            const uint32_t slot = access->instruction->operands[is_update ? 2 : element];
            const vgpu_undefined why = vgpu_undefined_in(access->warp, slot, lane);
            if (!why)
                continue;
            const bool in_shared = access->region->kind == REGION_SHARED;
            const bool waits_for_host = vgpu_level_of(why) == UNDEFINED_SHARED_SUM &&
                                        access->region->shadow->written && !is_update;
            const bool is_error = vgpu_level_of(why) != UNDEFINED_READ && !waits_for_host;
            if (!in_shared || is_update)
                vgpu_report_undefined(checks_of(access->warp), why,
                                      is_error ? SEVERITY_ERROR : SEVERITY_WARNING,
                                      vgpu_blamed_place(access->warp, lane, access->instruction));
            if ((in_shared && !is_update) || waits_for_host)
                keep_undefined(access->region,
                               access->origin + access->pattern->offsets[lane] +
                                   (uint64_t)element * size,
                               size, why);
        }
    }
}

// Reports the bytes among `missing` that hold an undefined sum, and returns the others.
static uint64_t report_undefined_sums(vgpu_checks *checks, const vgpu_shadow *shadow,
                                      uint64_t offset, uint64_t missing) {
    for (uint64_t left = shadow->origins ? missing : 0; left; left &= left - 1) {
        const uint32_t byte = __builtin_ctzll(left);
        const vgpu_undefined why = shadow->origins[(offset + byte) / 4];
        if (why && (offset + byte) % 4 == 0)
            vgpu_report_undefined(checks, why, SEVERITY_ERROR,
                                  vgpu_current_operation(checks)->place);
        missing &= why ? ~(1ULL << byte) : ~0ULL;
    }
    return missing;
}

static bool all_written(const vgpu_region *region) {
    return !region->shadow || !region->shadow->unwritten_bytes;
}

void vgpu_check_range_written(vgpu_checks *checks, const vgpu_region *region, uint64_t offset,
                              uint64_t size) {
    uint64_t count = 0, first = 0;
    for (uint64_t done = 0; done < size && !all_written(region); done += 64) {
        uint64_t missing = ~written_at(region->shadow, offset + done) & vgpu_low_bits(size - done);
        missing = report_undefined_sums(checks, region->shadow, offset + done, missing);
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
        vgpu_mark_unwritten(to, to_offset + done, ~written & vgpu_low_bits(size - done));
    }
}
