// Block barriers. A warp has reached one when all its live lanes have; exited threads never count.
// Warps leave it together, so their clocks all move on to the latest.
#include <sys/param.h>

#include "exec/events.h"
#include "exec/steps.h"

static uint32_t uniform_operand(const vgpu_warp *warp, const vgpu_path *path, int number) {
    return words_of(warp, path->at, number)[first_lane(path->lanes)];
}

void vgpu_arrive(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t lanes) {
    uint32_t id = words_of(warp, instruction, BARRIER_ID)[first_lane(lanes)] % BARRIERS;
    warp->block->arrivals[id] |= 1U << warp->index;
    vgpu_on_arrival(warp, id);
}

// BARRIERS when it is not waiting as a whole at one.
static uint32_t barrier_of(const vgpu_warp *warp) {
    uint32_t id = BARRIERS;
    for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        if (path->state != PATH_AT_BARRIER)
            return BARRIERS;
        uint32_t own = uniform_operand(warp, path, BARRIER_ID) % BARRIERS;
        if (id != BARRIERS && id != own)
            return BARRIERS;
        id = own;
    }
    return id;
}

static void put_reduction(vgpu_warp *warp, const vgpu_path *path, uint32_t agreeing,
                          uint32_t threads) {
    uint32_t *result = words_of(warp, path->at, BARRIER_RESULT);
    if (path->at->immediate == BARRIER_COUNT) {
        FOR_EACH_LANE (lane, path->lanes)
            result[lane] = agreeing;
    } else if (path->at->immediate != BARRIER_SYNC) {
        bool holds = path->at->immediate == BARRIER_AND ? agreeing == threads : agreeing > 0;
        put_predicate(result, holds ? ALL_LANES : 0, path->lanes);
    }
}

static void reduce(vgpu_block *block, uint32_t warps) {
    uint32_t agreeing = 0, threads = 0;
    FOR_EACH_LANE (index, warps) {
        const vgpu_warp *warp = block->warps[index];
        threads += lane_count(warp->live);
        for (const vgpu_path *path = warp->paths; path < warp->paths + warp->path_count; path++)
            agreeing += lane_count(predicate_of(warp, path->at, BARRIER_PREDICATE) & path->lanes);
    }
    FOR_EACH_LANE (index, warps) {
        vgpu_warp *warp = block->warps[index];
        for (uint32_t i = 0; i < warp->path_count; i++)
            put_reduction(warp, &warp->paths[i], agreeing, threads);
    }
}

static bool release(vgpu_block *block, uint32_t id, uint32_t waiting) {
    const vgpu_warp *first = block->warps[first_lane(waiting)];
    uint32_t needed = uniform_operand(first, first->paths, BARRIER_THREADS);
    uint32_t arrived = block->arrivals[id];
    if (needed ? LANES * (lane_count(waiting) + lane_count(arrived)) < needed
               : waiting != live_warps(block))
        return false;
    block->launch->tallies[first->paths->at - block->launch->kernel->code].releases++;
    vgpu_on_barrier(block, id, waiting,
                    !arrived && (!needed || lane_count(waiting) == block->warp_count), false);
    if (first->paths->at->immediate != BARRIER_SYNC)
        reduce(block, waiting);
    block->arrivals[id] = 0;
    uint64_t cycles = 0;
    FOR_EACH_LANE (index, waiting)
        cycles = MAX(cycles, block->warps[index]->cycles);
    FOR_EACH_LANE (index, waiting) {
        block->warps[index]->cycles = cycles;
        vgpu_wake_paths(block->warps[index], PATH_AT_BARRIER);
    }
    return true;
}

bool vgpu_release_common_barrier(vgpu_block *block, const vgpu_standing *standing) {
    const vgpu_instruction *barrier = standing->barrier;
    const uint64_t cycles = standing->cycles;
    const uint32_t id = words_of(block->warps[0], barrier, BARRIER_ID)[0] % BARRIERS;
    if (barrier->step != STEP_SYNC_THREADS || block->arrivals[id])
        return false;
    block->launch->tallies[barrier - block->launch->kernel->code].releases++;
    vgpu_on_barrier(block, id, standing->live, true, true);
    FOR_EACH_LANE (index, standing->live) {
        vgpu_warp *warp = block->warps[index];
        warp->paths->at = barrier + 1;
        warp->paths->state = PATH_READY;
        warp->cycles = cycles;
    }
    return true;
}

bool vgpu_release_barriers(vgpu_block *block) {
    uint32_t waiting[BARRIERS + 1] = {0}, used = 0;
    for (uint32_t i = 0; i < block->warp_count; i++) {
        uint32_t id = barrier_of(block->warps[i]);
        waiting[id] |= 1U << i;
        used |= id < BARRIERS ? 1U << id : 0;
    }
    bool released = false;
    FOR_EACH_LANE (id, used)
        released |= release(block, id, waiting[id]);
    return released;
}
