// How a warp's paths split, wait for each other and merge.
#include "exec/async/state.h"
#include "exec/events.h"

void vgpu_add_path(vgpu_warp *warp, vgpu_path path) {
    if (!path.lanes)
        return;
    for (vgpu_path *other = warp->paths; other < warp->paths + warp->path_count; other++) {
        if (other->at == path.at && other->depth == path.depth && other->state == path.state) {
            other->lanes |= path.lanes;
            return;
        }
    }
    warp->paths[warp->path_count++] = path;
}

// A path that waited at an instruction goes on after it.
static bool wake(vgpu_warp *warp, vgpu_path_state from, uint32_t lanes) {
    bool woke = false;
    for (vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state == from && path->lanes & lanes) {
            path->at += from != PATH_YIELDED && from != PATH_WAITING;
            path->state = PATH_READY;
            woke = true;
        }
    }
    return woke;
}

bool vgpu_wake_paths(vgpu_warp *warp, vgpu_path_state from) {
    return wake(warp, from, ALL_LANES);
}

static uint32_t lanes_named(const vgpu_warp *warp, const vgpu_path *path) {
    const uint32_t *members = words_of(warp, path->at, MEMBERS);
    uint32_t named = 0;
    FOR_ALL_LANES (lane)
        named |= path->lanes & LANE_BIT[lane] ? members[lane] : 0;
    return named & warp->live;
}

static uint32_t mask_of(const vgpu_warp *warp, uint32_t lane) {
    const vgpu_path *path = warp->paths;
    while (!(path->lanes >> lane & 1))
        path++;
    return words_of(warp, path->at, MEMBERS)[lane] & warp->live;
}

// Whether one of the path's lanes waits with the same mask as one of `present` that it names.
static bool shares_mask(const vgpu_warp *warp, const vgpu_path *path, uint32_t present) {
    FOR_EACH_LANE (lane, path->lanes) {
        const uint32_t mask = words_of(warp, path->at, MEMBERS)[lane] & warp->live;
        if (mask & present && mask_of(warp, first_lane(mask & present)) == mask)
            return true;
    }
    return false;
}

// Lanes may meet at different instructions of one kind, such as a __syncwarp in each branch.
static uint32_t gather_partners(const vgpu_warp *warp, const vgpu_path *first, uint32_t *named) {
    uint32_t present = first->lanes;
    *named = lanes_named(warp, first);
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count;) {
        if (path->state == PATH_AT_COLLECTIVE && path->at->run == first->at->run &&
            path->lanes & *named & ~present && shares_mask(warp, path, present)) {
            present |= path->lanes;
            *named |= lanes_named(warp, path);
            path = warp->paths;
        } else {
            path++;
        }
    }
    return present;
}

static void check_own_masks(const vgpu_warp *warp, const vgpu_path *path) {
    const uint32_t *members = words_of(warp, path->at, MEMBERS);
    uint32_t left_out = 0;
    FOR_ALL_LANES (lane)
        left_out |= path->lanes & LANE_BIT[lane] & ~members[lane];
    if (left_out)
        vgpu_on_bad_mask(warp, path->at, first_lane(left_out), 0);
}

static void run_collective(vgpu_warp *warp, uint32_t lanes) {
    warp->together = lanes;
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->lanes & lanes) {
            check_own_masks(warp, path);
            path->at->run(warp, path->at, path->lanes);
        }
    }
    wake(warp, PATH_AT_COLLECTIVE, lanes);
}

static bool try_collectives(vgpu_warp *warp) {
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state != PATH_AT_COLLECTIVE)
            continue;
        uint32_t named, present = gather_partners(warp, path, &named);
        if (!(named & ~present)) {
            run_collective(warp, present);
            return true;
        }
    }
    return false;
}

// With no path ready: runs a collective whose missing lanes have exited, or else can never come.
bool vgpu_force_collective(vgpu_warp *warp) {
    const vgpu_path *stuck = NULL;
    bool spinning = false;
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        stuck = path->state == PATH_AT_COLLECTIVE ? path : stuck;
        spinning |= path->state == PATH_YIELDED || path->state == PATH_WAITING;
    }
    if (!stuck || try_collectives(warp))
        return stuck;
    if (spinning)
        return false;
    uint32_t named, present = gather_partners(warp, stuck, &named);
    vgpu_on_bad_mask(warp, stuck->at, first_lane(stuck->lanes), named & ~present);
    run_collective(warp, present);
    return true;
}

static void follow_switch(vgpu_warp *warp, vgpu_path path) {
    const vgpu_instruction *code = warp->block->launch->kernel->code;
    const uint32_t *choices = words_of(warp, path.at, 0);
    FOR_EACH_LANE (lane, path.lanes) {
        if (choices[lane] >= path.at->immediate)
            vgpu_stop(warp, VGPU_TRAPPED);
        const vgpu_instruction *target = code + path.at->targets[choices[lane]];
        vgpu_add_path(warp, (vgpu_path){target, 1U << lane, path.depth, PATH_READY});
    }
}

void vgpu_follow_control(vgpu_warp *warp, vgpu_path path) {
    switch (path.at->control) {
    case CONTROL_SWITCH:
        follow_switch(warp, path);
        break;
    case CONTROL_CALL:
        vgpu_call_function(warp, path);
        break;
    case CONTROL_RETURN:
        vgpu_return(warp, path);
        break;
    case CONTROL_BARRIER:
        if (path.at->immediate == BARRIER_ARRIVE)
            vgpu_arrive(warp, path.at++, path.lanes);
        else
            path.state = PATH_AT_BARRIER;
        warp->polls = 0;
        vgpu_add_path(warp, path);
        break;
    case CONTROL_WAIT:
        vgpu_wait(warp, path);
        break;
    case CONTROL_COLLECTIVE:
        path.state = PATH_AT_COLLECTIVE;
        vgpu_add_path(warp, path);
        try_collectives(warp);
        break;
    default:
        warp->live &= ~path.lanes;
        if (path.depth)
            vgpu_unwind(warp, path.lanes);
    }
}
