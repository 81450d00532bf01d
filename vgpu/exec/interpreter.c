// The dispatch loop. Of a warp's ready paths, the one deepest in calls and earliest in the code
// runs, until it reaches the next one. Code is laid out so that this is where lanes reconverge.
#include "exec/variants.h"

enum { LAPS_PER_LOOK_AT_THE_CLOCK = 1 << 12 };

HOT bool runs_before(const vgpu_path *a, const vgpu_path *b) {
    return a->depth != b->depth ? a->depth > b->depth : a->at < b->at;
}

// Takes the first ready path, with any that stand at the same place.
HOT bool take_path(vgpu_warp *warp, vgpu_path *taken) {
    const vgpu_path *first = NULL;
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
        if (path->state == PATH_READY && (!first || runs_before(path, first)))
            first = path;
    if (!first)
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

// On a backward branch: whether these lanes should let others run.
HOT bool yields(vgpu_warp *warp, vgpu_instruction *branch, uint32_t lanes) {
    if (RARELY(++warp->laps % LAPS_PER_LOOK_AT_THE_CLOCK == 0))
        vgpu_watch_lap(warp, branch, lanes);
    if (warp->polls < POLLS_BEFORE_YIELDING)
        return false;
    warp->polls = 0;
    return true;
}

HOT void run_path(vgpu_warp *warp, const vgpu_kernel *kernel, vgpu_path path) {
    const vgpu_instruction *meeting =
        meeting_point(warp, path.depth, kernel->code + kernel->length);
    const uint32_t lanes = path.lanes;
    vgpu_instruction *at = path.at;
    while (at < meeting) {
        uint32_t mask = lanes & (*(uint32_t *)register_at(warp, at->guard) ^ at->guard_flip);
        if (__builtin_expect(at->control == CONTROL_NONE, 1)) {
            at->tally += lane_count(mask);
            if (mask)
                at->run(warp, at, mask);
            at++;
            continue;
        }
        at->tally++;
        if (!mask) {
            at++;
            continue;
        }
        if (mask != lanes)
            vgpu_add_path(warp, (vgpu_path){at + 1, lanes & ~mask, path.depth, PATH_READY});
        if (at->control != CONTROL_BRANCH) {
            vgpu_follow_control(warp, (vgpu_path){at, mask, path.depth, PATH_READY});
            return;
        }
        vgpu_instruction *target = kernel->code + at->target;
        bool spins = target <= at && yields(warp, at, mask);
        if (mask != lanes || spins) {
            at->splits += mask != lanes;
            vgpu_add_path(warp,
                          (vgpu_path){target, mask, path.depth, spins ? PATH_YIELDED : PATH_READY});
            return;
        }
        at = target;
    }
    vgpu_add_path(warp, (vgpu_path){at, lanes, path.depth, PATH_READY});
}

static void run_warp(vgpu_warp *warp) {
    const vgpu_kernel *kernel = warp->block->run->kernel;
    do {
        for (vgpu_path path; take_path(warp, &path);)
            run_path(warp, kernel, path);
    } while (warp->path_count && vgpu_force_collective(warp));
}

const vgpu_variant WIDE(vgpu_variant) = {run_warp, WIDE(vgpu_common_operations),
                                         WIDE(vgpu_access_handler)};
