// The dispatch loop. Of a warp's ready paths, the one deepest in calls and earliest in the code
// runs, until it reaches the next one. Code is laid out so that this is where lanes reconverge.
#include "exec/events.h"
#include "exec/ops/common.h"
#include "exec/variants.h"

// Any loop may be waiting for another block or stream, so no warp keeps its turn for ever.
enum { LAPS_PER_CHECK = 1 << 12, LAPS_PER_TURN = 1 << 20 };

HOT bool runs_before(const vgpu_path *a, const vgpu_path *b) {
    return a->depth != b->depth ? a->depth > b->depth : a->at < b->at;
}

// Takes the first ready path, with any that stand at the same place.
HOT bool take_path(vgpu_warp *warp, vgpu_path *taken) {
    if (warp->path_count == 1) {
        if (warp->paths->state != PATH_READY || warp->preempted)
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

// On a backward branch: whether these lanes should stop for now, and in which state.
HOT bool gives_way(vgpu_warp *warp, const vgpu_instruction *branch, uint32_t lanes,
                   vgpu_path_state *state) {
    if (RARELY(warp->polls + warp->outside_polls >= POLLS_BEFORE_YIELDING)) {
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

// The warp has run the instructions from `first` up to `end`.
HOT void advance_clock(vgpu_warp *warp, const vgpu_launch *launch, const vgpu_instruction *first,
                       const vgpu_instruction *end) {
    const vgpu_instruction *code = launch->kernel->code;
    warp->cycles += launch->cycles_before[end - code] - launch->cycles_before[first - code];
}

HOT vgpu_tally *tally_of(const vgpu_launch *launch, const vgpu_instruction *at) {
    return launch->tallies + (at - launch->kernel->code);
}

HOT uint32_t passing_guard(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes) {
    return lanes & (*(uint32_t *)register_at(warp, at->guard) ^ at->guard_flip);
}

// Runs the instruction of control at which a path stands, for the lanes in `mask`. Returns where
// the whole path goes on at once, or NULL when its lanes have been left among the warp's paths.
HOT const vgpu_instruction *take_control(vgpu_warp *warp, const vgpu_launch *launch, vgpu_path path,
                                         uint32_t mask) {
    const vgpu_instruction *at = path.at;
    if (mask != path.lanes)
        add_path(warp, (vgpu_path){at + 1, path.lanes & ~mask, path.depth, PATH_READY});
    if (at->control != CONTROL_BRANCH) {
        // Recursion and jump tables can also go on for ever.
        if ((at->control == CONTROL_CALL || at->control == CONTROL_SWITCH) &&
            RARELY(++warp->laps % LAPS_PER_CHECK == 0))
            check_long_loop(warp, at, mask);
        vgpu_follow_control(warp, (vgpu_path){at, mask, path.depth, PATH_READY});
        return NULL;
    }
    const vgpu_instruction *target = launch->kernel->code + at->target;
    vgpu_path_state state = PATH_READY;
    if ((target <= at && gives_way(warp, at, mask, &state)) || mask != path.lanes) {
        tally_of(launch, at)->splits += mask != path.lanes;
        add_path(warp, (vgpu_path){target, mask, path.depth, state});
        return NULL;
    }
    return target;
}

HOT void enter_stretch(const vgpu_launch *launch, const vgpu_instruction *first, uint32_t lanes) {
    tally_of(launch, first)->entered += (vgpu_passage){1, lane_count(lanes)};
}

HOT void leave_stretch(vgpu_warp *warp, const vgpu_launch *launch, const vgpu_instruction *first,
                       const vgpu_instruction *end, uint32_t lanes) {
    tally_of(launch, end)->entered -= (vgpu_passage){1, lane_count(lanes)};
    advance_clock(warp, launch, first, end);
}

HOT void run_general(vgpu_warp *warp, vgpu_launch *launch, const vgpu_instruction *at,
                     uint32_t lanes) {
    const uint32_t mask = passing_guard(warp, at, lanes);
    vgpu_tally *tally = tally_of(launch, at);
    tally->issues++;
    tally->runs += lane_count(mask);
    launch->latest_handler = at;
    if (mask)
        at->run(warp, at, mask);
}

#define OPERATION_CASE(name)                                                                       \
    case STEP_##name:                                                                              \
        run_##name(warp, at++, lanes);                                                             \
        continue;

#define ACCESS_CASE(name)                                                                          \
    case STEP_##name:                                                                              \
        launch->latest_handler = at;                                                               \
        WIDE(vgpu_##name)(warp, at++, lanes);                                                      \
        break;

// Compiled twice: for a whole warp, which has no other path to meet and no lanes to leave alone,
// and for a part of one.
HOT void run_path(vgpu_warp *warp, vgpu_launch *launch, vgpu_path path, bool is_whole) {
    const uint32_t lanes = is_whole ? ALL_LANES : path.lanes;
    const vgpu_instruction *const limit = is_whole ? NULL : meeting_point(warp, path.depth);
    const vgpu_instruction *at = path.at, *first = at;
    enter_stretch(launch, first, lanes);
    while (is_whole || at < limit) {
        switch ((vgpu_step)at->step) {
            BUILT_IN_OPERATIONS(OPERATION_CASE)
            BUILT_IN_ACCESSES(ACCESS_CASE)
        case STEP_GENERAL:
            run_general(warp, launch, at++, lanes);
            break;
        case STEP_CONTROL: {
            const uint32_t mask = passing_guard(warp, at, lanes);
            if (!mask) {
                at++;
                continue;
            }
            leave_stretch(warp, launch, first, at + 1, lanes);
            at = first = take_control(warp, launch, (vgpu_path){at, lanes, path.depth, 0}, mask);
            if (!at)
                return;
            enter_stretch(launch, first, lanes);
            continue;
        }
        default:
            __builtin_unreachable();
        }
        if (RARELY(warp->is_traced))
            break;
    }
    leave_stretch(warp, launch, first, at, lanes);
    add_path(warp, (vgpu_path){at, lanes, path.depth, PATH_READY});
}

// The same for a warp that is traced, watched or hooked, with no instruction built in.
__attribute__((noinline)) static void run_observed_path(vgpu_warp *warp, const vgpu_launch *launch,
                                                        vgpu_path path) {
    const vgpu_gpu *gpu = launch->gpu;
    const vgpu_instruction *const limit = meeting_point(warp, path.depth);
    while (path.at < limit) {
        const vgpu_instruction *at = path.at;
        if (warp->is_traced)
            vgpu_on_step(warp, at, path.lanes);
        const uint32_t mask = passing_guard(warp, at, path.lanes);
        if (mask && gpu->hooks.before_instruction)
            gpu->hooks.before_instruction(gpu->hooks.context, warp, at, mask);
        tally_of(launch, at)->issues++;
        tally_of(launch, at)->runs += at->control ? 1 : lane_count(mask);
        advance_clock(warp, launch, at, at + 1);
        if (at->control && gpu->watch)
            vgpu_on_watched_control(warp, at, path.lanes, mask);
        if (mask && !at->control)
            (gpu->watch ? vgpu_run_watched : at->run)(warp, at, mask);
        path.at = mask && at->control ? take_control(warp, launch, path, mask) : at + 1;
        if (!path.at)
            return;
    }
    add_path(warp, path);
}

static void run_warp(vgpu_warp *warp) {
    vgpu_launch *launch = warp->block->launch;
    const bool is_watched = launch->gpu->hooks.before_instruction || launch->gpu->watch;
    do {
        for (vgpu_path path; take_path(warp, &path);) {
            if (RARELY(warp->is_traced || is_watched))
                run_observed_path(warp, launch, path);
            else if (path.lanes == ALL_LANES)
                run_path(warp, launch, path, true);
            else
                run_path(warp, launch, path, false);
        }
    } while (waits_at_collective(warp) && !warp->preempted && vgpu_force_collective(warp));
}

const vgpu_variant WIDE(vgpu_variant) = {run_warp, WIDE(vgpu_common_operations),
                                         WIDE(vgpu_built_in_handlers), WIDE(vgpu_access_handler),
                                         WIDE(vgpu_check_global_races)};
