// The dispatch loop. Of a warp's ready paths, the one deepest in calls and earliest in the code
// runs, until it reaches the next one. Code is laid out so that this is where lanes reconverge.
//
// The observers compile this file, once for each vector instruction set: see quick_accesses.h.
#ifndef VGPU_EXEC_DISPATCH_H
#define VGPU_EXEC_DISPATCH_H

#include <sys/param.h>

#include "exec/laps.h"
#include "exec/ops/common.h"
#include "exec/quick_accesses.h"

// Any loop may be waiting for another block or stream, so no warp keeps its turn for ever.
enum { LAPS_PER_CHECK = 1 << 12, LAPS_PER_TURN = 1 << 20 };

HOT bool runs_before(const vgpu_path *a, const vgpu_path *b) {
    return a->depth != b->depth ? a->depth > b->depth : a->at < b->at;
}

// Takes the first ready path, with any that stand at the same place.
HOT bool take_path(vgpu_warp *warp, vgpu_path *taken) {
    if (warp->path_count <= 1) {
        if (!warp->path_count || warp->paths->state != PATH_READY || warp->preempted)
            return false;
        *taken = warp->paths[--warp->path_count];
        return true;
    }
    const vgpu_path *first = NULL;
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (!first || runs_before(path, first)))
            first = path;
    if (!first || warp->preempted)
        return false;
    *taken = *first;
    for (vgpu_path *path = warp->paths + warp->path_count; path-- > warp->paths;) {
        if (path->state == PATH_READY && !runs_before(taken, path)) {
            taken->lanes |= path->lanes;
            *path = warp->paths[--warp->path_count];
        }
    }
    return true;
}

HOT void add_path(vgpu_warp *warp, vgpu_path path) {
    if (warp->path_count)
        vgpu_add_path(warp, path);
    else
        warp->paths[warp->path_count++] = path;
}

HOT bool waits_at_collective(const vgpu_warp *warp) {
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_AT_COLLECTIVE)
            return true;
    return false;
}

HOT const vgpu_instruction *meeting_point(const vgpu_warp *warp, uint32_t depth) {
    const vgpu_kernel *kernel = warp->block->launch->kernel;
    const vgpu_instruction *end = kernel->code + kernel->length;
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && path->depth == depth && path->at < end)
            end = path->at;
    return end;
}

static void check_long_loop(vgpu_warp *warp, const vgpu_instruction *branch, uint32_t lanes) {
    const vgpu_hooks *hooks = &gpu_of(warp)->hooks;
    vgpu_note_place(warp, branch, lanes);
    if (!hooks->carry_on(hooks->context))
        vgpu_stop(warp, VGPU_INTERRUPTED);
    warp->preempted = warp->laps % LAPS_PER_TURN == 0;
}

HOT bool is_polling(const vgpu_warp *warp) {
    return warp->polls + warp->outside_polls >= POLLS_BEFORE_YIELDING;
}

// On a backward branch: whether these lanes should stop for now, and in which state.
HOT bool gives_way(vgpu_warp *warp, const vgpu_instruction *branch, uint32_t lanes,
                   vgpu_path_state *state) {
    if (RARELY(is_polling(warp))) {
        warp->polls = warp->outside_polls = 0;
        vgpu_note_place(warp, branch, lanes);
        *state = PATH_YIELDED;
        return true;
    }
    if (!RARELY(++warp->laps % LAPS_PER_CHECK == 0))
        return false;
    check_long_loop(warp, branch, lanes);
    return warp->preempted;
}

// What the loop needs of its launch, at hand.
typedef struct {
    vgpu_launch *launch;
    const vgpu_instruction *code;
    vgpu_tally *tallies;
    const uint32_t *cycles_before;
} context;

HOT context context_of(vgpu_launch *launch) {
    return (context){launch, launch->kernel->code, launch->tallies, launch->cycles_before};
}

// Lanes are counted, and the warp's clock moves, only at the two ends of a stretch of code.
HOT void enter_stretch(vgpu_warp *warp, context c, const vgpu_instruction *first, uint32_t lanes) {
    c.tallies[first - c.code].entered += (vgpu_passage){1, lane_count(lanes)};
    warp->cycles -= c.cycles_before[first - c.code];
}

HOT void leave_stretch(vgpu_warp *warp, context c, const vgpu_instruction *end, uint32_t lanes) {
    c.tallies[end - c.code].entered -= (vgpu_passage){1, lane_count(lanes)};
    warp->cycles += c.cycles_before[end - c.code];
}

// The lanes in `mask` take the branch at which the path stands. It becomes the part that is earlier
// in the code, and the other is left among the warp's paths, where it may be the new `limit`.
// Returns false if the whole has been left there.
HOT bool take_branch(vgpu_warp *warp, context c, vgpu_path *path, uint32_t mask,
                     const vgpu_instruction **limit) {
    const vgpu_instruction *at = path->at;
    const vgpu_path staying = {at + 1, path->lanes & ~mask, path->depth, PATH_READY};
    vgpu_path jumping = {c.code + at->target, mask, path->depth, PATH_READY};
    const bool goes_back = jumping.at <= at;
    *path = goes_back || !staying.lanes ? jumping : staying;
    if (staying.lanes) {
        const vgpu_path later = goes_back ? staying : jumping;
        c.tallies[at - c.code].splits++;
        add_path(warp, later);
        *limit = MIN(*limit, later.at);
    }
    vgpu_path_state state = PATH_READY;
    if (!goes_back || !gives_way(warp, at, mask, &state))
        return true;
    jumping.state = state;
    add_path(warp, jumping);
    return false;
}

// Any other instruction of control, after which the lanes are always among the warp's paths.
static void take_control(vgpu_warp *warp, vgpu_path path, uint32_t mask) {
    const vgpu_instruction *at = path.at;
    if (mask != path.lanes)
        add_path(warp, (vgpu_path){at + 1, path.lanes & ~mask, path.depth, PATH_READY});
    // Recursion and jump tables can also go on for ever.
    if ((at->control == CONTROL_CALL || at->control == CONTROL_SWITCH) &&
        RARELY(++warp->laps % LAPS_PER_CHECK == 0))
        check_long_loop(warp, at, mask);
    vgpu_follow_control(warp, (vgpu_path){at, mask, path.depth, PATH_READY});
}

HOT void run_general(vgpu_warp *warp, context c, const vgpu_instruction *at, uint32_t lanes) {
    const uint32_t mask = passing_guard(warp, at, lanes);
    c.tallies[at - c.code].issues++;
    c.tallies[at - c.code].runs += lane_count(mask);
    c.launch->latest_handler = at;
    if (mask)
        at->run(warp, at, mask);
}

// Returns the instruction that comes next. `limit` is NULL for a whole warp.
HOT const vgpu_instruction *load_global_word(vgpu_warp *warp, context c, const vgpu_instruction *at,
                                             uint32_t lanes, const vgpu_instruction *limit,
                                             bool is_indexed) {
    const vgpu_site_cache *cache = site_cache_of(warp, at);
    if (RARELY(cache->permit.mask != lanes) && cache->gathers_from && at->site->loop) {
        // Laps leave to this loop each branch at which the lanes may have to give way.
        const vgpu_instruction *branch = c.code + at->site->loop->branch;
        const uint32_t most_laps = LAPS_PER_CHECK - warp->laps % LAPS_PER_CHECK;
        if ((!limit || limit > branch) && !is_polling(warp) &&
            run_laps(warp, at, branch, lanes, most_laps))
            return branch;
    }
    access_global_quickly(warp, at, lanes, (vgpu_known_access){.loads_word = true}, is_indexed);
    return at + 1;
}

// A whole warp then has nobody to wait for.
HOT bool names_whole_warp(const vgpu_warp *warp, const vgpu_instruction *collective) {
    vgpu_vector left_out = {0};
    FOR_EACH_VECTOR (i, LANES)
        left_out |= ~vector_at(words_of(warp, collective, MEMBERS) + i);
    return !vector_mask(left_out);
}

#define OPERATION_CASE(name)                                                                       \
    case STEP_##name:                                                                              \
        run_##name(warp, at++, lanes);                                                             \
        continue;

// Compiled twice: for a whole warp, which has no other path to meet and no lanes to leave alone,
// and for a part of one. In its switches, `break` is for what may have begun to trace the warp.
// Returns whether the lanes have reached a barrier or their end.
HOT bool run_path(vgpu_warp *warp, context c, vgpu_path path, bool is_whole) {
    const vgpu_known_access store = {.stores_word = true};
    const vgpu_known_access shared_load = {.is_shared = true, .loads_word = true};
    const vgpu_known_access shared_store = {.is_shared = true, .stores_word = true};
    uint32_t lanes = is_whole ? ALL_LANES : path.lanes;
    const vgpu_instruction *limit = is_whole ? NULL : meeting_point(warp, path.depth);
    const vgpu_instruction *at = path.at;
    uint32_t mask;
    enter_stretch(warp, c, at, lanes);
    while (is_whole || at < limit) {
        const uint32_t step = at->step;
        if (step < SECOND_TIER) {
            switch (step) {
                FIRST_OPERATIONS(OPERATION_CASE)
            case STEP_GENERAL:
                run_general(warp, c, at++, lanes);
                break;
            case STEP_BRANCH:
                if (!(mask = passing_guard(warp, at, lanes))) {
                    at++;
                    continue;
                }
                leave_stretch(warp, c, at + 1, lanes);
                path = (vgpu_path){at, lanes, path.depth, PATH_READY};
                if (!take_branch(warp, c, &path, mask, &limit))
                    return false;
                if (is_whole && mask != ALL_LANES) {
                    add_path(warp, path);
                    return false;
                }
                at = path.at;
                lanes = is_whole ? ALL_LANES : path.lanes;
                enter_stretch(warp, c, at, lanes);
                continue;
            case STEP_LOAD_SHARED:
                access_shared_quickly(warp, at++, lanes, shared_load);
                break;
            case STEP_LOAD_INDEXED:
                at = load_global_word(warp, c, at, lanes, limit, true);
                break;
            case STEP_LOAD_GENERIC:
                at = load_global_word(warp, c, at, lanes, limit, false);
                break;
            default:
                __builtin_unreachable();
            }
        } else if (step < THIRD_TIER) {
            switch (step) {
                SECOND_OPERATIONS(OPERATION_CASE)
            case STEP_STORE_SHARED:
                access_shared_quickly(warp, at++, lanes, shared_store);
                break;
            case STEP_SYNC_THREADS:
                leave_stretch(warp, c, at + 1, lanes);
                warp->polls = 0;
                add_path(warp, (vgpu_path){at, lanes, path.depth, PATH_AT_BARRIER});
                return true;
            default:
                __builtin_unreachable();
            }
        } else {
            switch (step) {
                OTHER_OPERATIONS(OPERATION_CASE)
            case STEP_STORE_INDEXED:
                access_global_quickly(warp, at++, lanes, store, true);
                break;
            case STEP_STORE_GENERIC:
                access_global_quickly(warp, at++, lanes, store, false);
                break;
            case STEP_MOVE_SHARED:
                move_shared_quickly(warp, at++, lanes);
                break;
            case STEP_MOVE_GLOBAL:
                move_global_quickly(warp, at++, lanes);
                break;
            case STEP_EXIT:
                leave_stretch(warp, c, at + 1, lanes);
                warp->live &= ~lanes;
                return true;
            case STEP_COLLECTIVE:
            case STEP_CONTROL:
                c.tallies[at - c.code].issues++;
                c.tallies[at - c.code].runs++;
                if (is_whole && step == STEP_COLLECTIVE && names_whole_warp(warp, at)) {
                    warp->together = ALL_LANES;
                    c.launch->latest_handler = at;
                    at->run(warp, at, ALL_LANES);
                    at++;
                    break;
                }
                if (!(mask = passing_guard(warp, at, lanes))) {
                    at++;
                    continue;
                }
                leave_stretch(warp, c, at + 1, lanes);
                take_control(warp, (vgpu_path){at, lanes, path.depth, PATH_READY}, mask);
                return false;
            default:
                __builtin_unreachable();
            }
        }
        if (RARELY(warp->is_traced))
            break;
    }
    leave_stretch(warp, c, at, lanes);
    add_path(warp, (vgpu_path){at, lanes, path.depth, PATH_READY});
    return false;
}

__attribute__((noinline)) static void run_partial_path(vgpu_warp *warp, vgpu_path path) {
    run_path(warp, context_of(warp->block->launch), path, false);
}

// The same for a warp that is traced, watched or hooked, with no instruction built in.
__attribute__((noinline)) static void run_observed_path(vgpu_warp *warp, vgpu_path path) {
    const context c = context_of(warp->block->launch);
    const vgpu_gpu *gpu = c.launch->gpu;
    const vgpu_instruction *limit = meeting_point(warp, path.depth);
    while (path.at < limit) {
        const vgpu_instruction *at = path.at;
        const ptrdiff_t number = at - c.code;
        if (warp->is_traced)
            vgpu_on_step(warp, at, path.lanes);
        const uint32_t mask = passing_guard(warp, at, path.lanes);
        if (mask && gpu->hooks.before_instruction)
            gpu->hooks.before_instruction(gpu->hooks.context, warp, at, mask);
        c.tallies[number].issues++;
        c.tallies[number].runs += at->control ? 1 : lane_count(mask);
        warp->cycles += c.cycles_before[number + 1] - c.cycles_before[number];
        if (at->control && gpu->watch)
            vgpu_on_watched_control(warp, at, path.lanes, mask);
        if (!mask || !at->control) {
            if (mask)
                (gpu->watch ? vgpu_run_watched : at->run)(warp, at, mask);
            path.at++;
        } else if (at->control != CONTROL_BRANCH) {
            take_control(warp, path, mask);
            return;
        } else if (!take_branch(warp, c, &path, mask, &limit)) {
            return;
        }
    }
    add_path(warp, path);
}

// An access takes its leader's pattern to be this warp's, but other warps have run since.
__attribute__((noinline)) static void leave_lockstep(vgpu_warp *warp) {
    for (const vgpu_instruction *at = warp->lockstep_stretch; at < warp->paths->at; at++)
        if (at->accesses_memory)
            site_cache_of(warp, at)->found_pattern = NULL;
    warp->lockstep_stretch = NULL;
}

HOT void run_warp(vgpu_warp *warp, context c, bool is_watched) {
    if (RARELY(warp->lockstep_stretch))
        leave_lockstep(warp);
    do {
        for (vgpu_path path; take_path(warp, &path);) {
            if (RARELY(warp->is_traced || is_watched))
                run_observed_path(warp, path);
            else if (path.lanes != ALL_LANES)
                run_partial_path(warp, path);
            else if (run_path(warp, c, path, true))
                return;
        }
    } while (waits_at_collective(warp) && !warp->preempted && vgpu_force_collective(warp));
}

vgpu_standing WIDE(vgpu_run_warps)(vgpu_block *block) {
    const context c = context_of(block->launch);
    const bool is_watched = c.launch->gpu->hooks.before_instruction || c.launch->gpu->watch;
    vgpu_standing standing = {0};
    bool is_common = true;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        vgpu_warp *warp = block->warps[i];
        run_warp(warp, c, is_watched);
        if (!warp->path_count)
            continue;
        if (RARELY(warp->path_count > 1) || RARELY(warp->paths->state != PATH_AT_BARRIER) ||
            RARELY(warp->preempted) || RARELY(standing.live && standing.barrier != warp->paths->at))
            is_common = false;
        standing.barrier = warp->paths->at;
        standing.live |= 1U << i;
        standing.cycles = MAX(standing.cycles, warp->cycles);
    }
    standing.barrier = is_common ? standing.barrier : NULL;
    return standing;
}

#endif
