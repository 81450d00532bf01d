#include "check/order.h"

#include "check/state.h"

static void raise_to(uint32_t *time, uint32_t at_least) {
    *time = *time > at_least ? *time : at_least;
}

void vgpu_order_block_start(vgpu_block *block) {
    vgpu_checks *checks = checks_of(block->warps[0]);
    for (uint32_t i = 0; i < block->warp_count; i++) {
        vgpu_order *order = order_of(block->warps[i]);
        order->device_synced = checks->history.settled;
        order->block_synced = order->block_born = checks->history.block_turn;
        order->fenced = 0;
        order->takes_locks = false;
    }
}

void vgpu_order_barrier(vgpu_block *block, uint32_t waiting, uint32_t arrived) {
    vgpu_checks *checks = checks_of(block->warps[0]);
    uint32_t now = vgpu_tick(&checks->history), device_synced = checks->history.settled, fenced = 0;
    FOR_EACH_LANE (index, waiting | arrived) {
        raise_to(&device_synced, order_of(block->warps[index])->device_synced);
        raise_to(&fenced, order_of(block->warps[index])->fenced);
    }
    FOR_EACH_LANE (index, waiting) {
        vgpu_order *order = order_of(block->warps[index]);
        order->block_synced = now;
        order->device_synced = device_synced;
        order->fenced = fenced;
    }
}

void vgpu_on_warp_sync(vgpu_warp *warp, uint32_t lanes) {
    vgpu_checks *checks = checks_of(warp);
    vgpu_order *order = order_of(warp);
    uint32_t now = vgpu_tick(&checks->history), before = 0;
    if (lanes == warp->live) {
        order->warp_synced = now;
        return;
    }
    FOR_EACH_LANE (lane, lanes)
        raise_to(&before, order->met_at[lane]);
    FOR_EACH_LANE (lane, lanes) {
        order->met_at[lane] = now;
        order->met_with[lane] = lanes;
        order->met_before[lane] = before;
    }
}

void vgpu_on_fence(vgpu_warp *warp) {
    vgpu_checks *checks = checks_of(warp);
    order_of(warp)->fenced = vgpu_tick(&checks->history);
}

static vgpu_flag *flag_of(const vgpu_access *access, uint32_t lane) {

    uint64_t key = access->region->address + access->origin + access->pattern->offsets[lane];
    if (access->region->kind == REGION_SHARED)
        key ^= (uint64_t)order_of(access->warp)->block_born << 32;
    return &checks_of(access->warp)
                ->flags.by_address[key / 4 * 0x9E3779B97F4A7C15ULL >> (64 - FLAG_BITS)];
}

void vgpu_order_acquire(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    vgpu_order *order = order_of(access->warp);
    if (checks->flags.latest_release < checks->history.settled ||
        access->site->kind == ACCESS_STORE || access->site->result_unused)
        return;
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        const vgpu_flag *seen = flag_of(access, lane);
        raise_to(&order->block_synced, seen->time);
        raise_to(&order->device_synced,
                 seen->block_born == order->block_born ? seen->of_other_blocks : seen->time);
    }
}

// The unlocking of a lock built from atomicCAS or atomicExch needs no fence, nor do the flags of
// Thrust and CUB.
static bool releases_by_itself(const vgpu_site *site, const vgpu_order *order) {
    bool is_store = site->kind == ACCESS_STORE;
    return site->releases || (is_store && site->in_library) ||
           (order->takes_locks && (is_store || site->strength >= STRENGTH_EXCHANGE));
}

void vgpu_order_release(const vgpu_access *access) {
    vgpu_checks *checks = checks_of(access->warp);
    vgpu_order *order = order_of(access->warp);
    if (access->site->kind == ACCESS_LOAD)
        return;
    uint32_t time =
        releases_by_itself(access->site, order) ? vgpu_tick(&checks->history) : order->fenced;
    order->takes_locks |=
        access->site->strength >= STRENGTH_EXCHANGE && !access->site->result_unused;
    if (!time)
        return;
    raise_to(&checks->flags.latest_release, time);
    FOR_EACH_LANE (lane, pattern_lanes(access->pattern)) {
        vgpu_flag *set = flag_of(access, lane);
        if (set->block_born != order->block_born)
            set->of_other_blocks = set->time;
        raise_to(&set->of_other_blocks, order->device_synced);
        raise_to(&set->time, time);
        set->block_born = order->block_born;
    }
}

static vgpu_relation relation_in_block(const vgpu_warp *warp, uint32_t lane, uint32_t time,
                                       uint32_t thread) {
    const vgpu_order *order = order_of(warp);
    if (time < order->block_synced)
        return ORDERED;
    if (thread / LANES != warp->index)
        return SAME_BLOCK;
    uint32_t other = thread % LANES;
    uint32_t met =
        order->met_with[lane] >> other & 1 ? order->met_at[lane] : order->met_before[lane];
    bool synced = time < order->warp_synced || (time < met && time < order->met_at[other]);
    return synced || other == lane ? ORDERED : SAME_WARP;
}

vgpu_relation vgpu_relation_to(const vgpu_warp *warp, uint32_t lane, uint32_t time, uint32_t thread,
                               bool in_shared_memory) {
    vgpu_checks *checks = checks_of(warp);
    if (checks->history.settled == UINT32_MAX)
        return ORDERED;
    if (in_shared_memory)
        return relation_in_block(warp, lane, time, thread);
    if (time < order_of(warp)->device_synced)
        return ORDERED;
    if (time >= checks->history.block_turn)
        return relation_in_block(warp, lane, time, thread);
    const vgpu_operation_record *earlier = vgpu_operation_at(checks, time);
    if (!earlier || earlier->began != vgpu_current_operation(checks)->began)
        return vgpu_waited_for(checks, time) ? ORDERED : OTHER_STREAM;
    uint64_t block;
    if (!vgpu_block_at(checks, time, &block))
        return ORDERED;
    return block == warp->block->index ? relation_in_block(warp, lane, time, thread) : OTHER_BLOCK;
}
