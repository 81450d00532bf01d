// The dispatch loop. Of a warp's ready paths, the one deepest in calls and earliest in the code
// runs, until it reaches the next one. Code is laid out so that this is where lanes reconverge.
#include "exec/events.h"
#include "exec/variants.h"

// Any loop may be waiting for another block or stream, so no warp keeps its turn for ever.
enum { LAPS_PER_CHECK = 1 << 12, LAPS_PER_TURN = 1 << 20 };

HOT bool runs_before(const vgpu_path *a, const vgpu_path *b) {
    return a->depth != b->depth ? a->depth > b->depth : a->at < b->at;
}

// Takes the first ready path, with any that stand at the same place.
HOT bool take_path(vgpu_warp *warp, vgpu_path *taken) {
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

HOT const vgpu_instruction *meeting_point(const vgpu_warp *warp, uint32_t depth,
                                          const vgpu_instruction *end) {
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

HOT void run_path(vgpu_warp *warp, const vgpu_launch *launch, vgpu_path path, bool observed) {
    const vgpu_instruction *const code = launch->kernel->code;
    warp->limit = meeting_point(warp, path.depth, code + launch->kernel->length);
    const uint32_t lanes = path.lanes;
    const vgpu_instruction *at = path.at, *first = at;
    vgpu_tally *tally = launch->tallies + (at - code);
    while (at < warp->limit) {
        tally->issues++;
        if (observed && warp->is_traced)
            vgpu_on_step(warp, at, lanes);
        uint32_t mask = lanes & (*(uint32_t *)register_at(warp, at->guard) ^ at->guard_flip);
        if (observed && mask && launch->gpu->hooks.before_instruction)
            launch->gpu->hooks.before_instruction(launch->gpu->hooks.context, warp, at, mask);
        if (__builtin_expect(at->control == CONTROL_NONE, 1)) {
            tally->runs += lane_count(mask);
            if (mask && observed && launch->gpu->watch)
                vgpu_run_watched(warp, at, mask);
            else if (mask)
                at->run(warp, at, mask);
            at++, tally++;
            continue;
        }
        tally->runs++;
        if (observed && launch->gpu->watch)
            vgpu_on_watched_control(warp, at, lanes, mask);
        if (!mask) {
            at++, tally++;
            continue;
        }
        advance_clock(warp, launch, first, at + 1);
        if (mask != lanes)
            vgpu_add_path(warp, (vgpu_path){at + 1, lanes & ~mask, path.depth, PATH_READY});
        if (at->control != CONTROL_BRANCH) {
            // Recursion and jump tables can also go on for ever.
            if ((at->control == CONTROL_CALL || at->control == CONTROL_SWITCH) &&
                RARELY(++warp->laps % LAPS_PER_CHECK == 0))
                check_long_loop(warp, at, mask);
            vgpu_follow_control(warp, (vgpu_path){at, mask, path.depth, PATH_READY});
            return;
        }
        const vgpu_instruction *target = code + at->target;
        vgpu_path_state state = PATH_READY;
        if ((target <= at && gives_way(warp, at, mask, &state)) || mask != lanes) {
            tally->splits += mask != lanes;
            vgpu_add_path(warp, (vgpu_path){target, mask, path.depth, state});
            return;
        }
        tally = launch->tallies + at->target;
        at = first = target;
    }
    advance_clock(warp, launch, first, at);
    vgpu_add_path(warp, (vgpu_path){at, lanes, path.depth, PATH_READY});
}

// The loop is compiled twice, so that it makes no test for observers that are seldom there.
__attribute__((noinline)) static void run_observed_path(vgpu_warp *warp, const vgpu_launch *launch,
                                                        vgpu_path path) {
    run_path(warp, launch, path, true);
}

static void run_warp(vgpu_warp *warp) {
    const vgpu_launch *launch = warp->block->launch;
    const bool is_watched = launch->gpu->hooks.before_instruction || launch->gpu->watch;
    do {
        for (vgpu_path path; take_path(warp, &path);) {
            if (RARELY(warp->is_traced || is_watched))
                run_observed_path(warp, launch, path);
            else
                run_path(warp, launch, path, false);
        }
    } while (warp->path_count && !warp->preempted && vgpu_force_collective(warp));
}

const vgpu_variant WIDE(vgpu_variant) = {run_warp, WIDE(vgpu_common_operations),
                                         WIDE(vgpu_access_handler)};
