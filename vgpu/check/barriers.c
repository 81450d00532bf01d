#include "check/barriers.h"

#include "check/phrases.h"
#include "check/state.h"
#include "exec/ops/matrix.h"

static const char DIVERGENT_CAUSE[] =
    "Every thread of a block must reach the same __syncthreads(), or a GPU can hang. Move it out "
    "of any `if` or loop whose condition differs between threads.";
static const char DEADLOCK_CAUSE[] =
    "A barrier waits for more threads than can reach it. Check its number and its thread count.";
static const char MASK_CAUSE[] =
    "The mask must name the calling thread, and every thread that it names must make the same "
    "call. Inside an `if`, get the mask from __ballot_sync before the branch.";

static vgpu_place place_of_path(const vgpu_warp *warp, const vgpu_path *path) {
    return vgpu_blamed_place(warp, first_lane(path->lanes), path->at);
}

static void report_pair(const vgpu_warp *a, const vgpu_path *a_path, const vgpu_warp *b,
                        const vgpu_path *b_path) {
    vgpu_checks *checks = checks_of(a);
    const vgpu_finding_key key = {FINDING_BARRIER,
                                  SEVERITY_ERROR,
                                  DIVERGENT_CAUSE,
                                  {place_of_path(a, a_path), place_of_path(b, b_path)}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    vgpu_add_finding(
        checks, &key, 1, "In %s, %s waits at the barrier at line %d, while %s waits at %s %d.",
        vgpu_current_operation(checks)->name, vgpu_lane_phrase(a, first_lane(a_path->lanes)).text,
        key.places[0].line, vgpu_lane_phrase(b, first_lane(b_path->lanes)).text,
        key.places[0].line == key.places[1].line ? "another use of line" : "the one at line",
        key.places[1].line);
}

static void note_early_returns(const vgpu_block *block) {
    vgpu_block_checks *own = block->checks;
    own->has_passed_barrier = true;
    for (uint32_t i = 0; i < block->warp_count && !own->some_returned_early; i++) {
        const uint32_t returned = existing_lanes(block->warps[i]) & ~block->warps[i]->live;
        own->some_returned_early = returned;
        own->first_to_return = returned ? i * LANES + first_lane(returned) : 0;
    }
}

// An aligned barrier, as __syncthreads() is, must be one instruction for the whole block. With a
// thread count it is meant to be reached from different places, though by whole warps.
void vgpu_check_barrier(const vgpu_block *block, uint32_t waiting) {
    const vgpu_warp *first = block->warps[first_lane(waiting)];
    const bool has_count =
        words_of(first, first->paths->at, BARRIER_THREADS)[first_lane(first->paths->lanes)];
    if (!block->checks->has_passed_barrier)
        note_early_returns(block);
    FOR_EACH_LANE (index, waiting) {
        const vgpu_warp *warp = block->warps[index];
        first = has_count ? warp : first;
        for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
            if (path->at != first->paths->at &&
                (path->at->is_aligned || first->paths->at->is_aligned)) {
                report_pair(first, first->paths, warp, path);
                return;
            }
        }
    }
}

void vgpu_on_deadlock(const vgpu_warp *warp) {
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {
        FINDING_BARRIER, SEVERITY_ERROR, DEADLOCK_CAUSE, {place_of_path(warp, warp->paths)}};
    vgpu_add_finding(checks, &key, 1, "In %s, %s waits for ever at a barrier.",
                     vgpu_current_operation(checks)->name,
                     vgpu_lane_phrase(warp, first_lane(warp->paths->lanes)).text);
}

void vgpu_on_bad_mask(const vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lane,
                      uint32_t absent) {
    // These have no mask of the program's, and report the missing lanes themselves.
    if (is_matrix_collective(instruction))
        return;
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {
        FINDING_BARRIER, SEVERITY_ERROR, MASK_CAUSE, {vgpu_blamed_place(warp, lane, instruction)}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    vgpu_phrase fault = absent ? vgpu_phrase_of("names %s, which waits elsewhere",
                                                vgpu_lane_phrase(warp, first_lane(absent)).text)
                               : vgpu_phrase_of("leaves the thread itself out");
    vgpu_add_finding(checks, &key, 1,
                     "In %s, %s calls a warp function with the mask 0x%08x, which %s.",
                     vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
                     words_of(warp, instruction, MEMBERS)[lane], fault.text);
}
