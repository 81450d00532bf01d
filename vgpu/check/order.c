#include "check/order.h"

#include <stdlib.h>
#include <sys/param.h>

#include "check/state.h"
#include "exec/ops/special.h"

static bool is_strong(const vgpu_instruction *at) {
    return at->accesses_memory && at->site->strength != STRENGTH_WEAK;
}

static bool has_spinning_load(vgpu_checks *checks, const vgpu_kernel *kernel) {
    for (const vgpu_instruction *at = kernel->code; at < kernel->code + kernel->length; at++)
        if (is_strong(at) && at->site->kind == ACCESS_LOAD && !at->site->short_address &&
            vgpu_find_intent(vgpu_source_of(checks, kernel, at), at->site).spins)
            return true;
    return false;
}

vgpu_kernel_order vgpu_study_ordering(vgpu_checks *checks, const vgpu_kernel *kernel) {
    bool fences = false, writes = false, stores = false, barriers = false, has_block_scope = false;
    for (const vgpu_instruction *at = kernel->code; at < kernel->code + kernel->length; at++) {
        barriers |= at->control == CONTROL_BARRIER;
        if (!is_strong(at) && at->run != vgpu_fence)
            continue;
        const vgpu_ordering ordering = *(is_strong(at) ? &at->site->ordering : &at->fence);
        fences |= ordering.releases;
        writes |= is_strong(at) && at->site->kind != ACCESS_LOAD;
        stores |= is_strong(at) && at->site->kind == ACCESS_STORE && !at->site->short_address;
        has_block_scope |= reach_of(ordering) != IN_DEVICE;
    }
    writes |= kernel->features & (FEATURE_MBARRIERS | FEATURE_CLUSTERS); // a relaxed arrival
    return (vgpu_kernel_order){fences && writes, has_block_scope,
                               barriers && stores && has_spinning_load(checks, kernel)};
}

static void join_knowledge(vgpu_knowledge *into, const vgpu_knowledge *from) {
    vgpu_vector_join(&into->acquired, from->acquired);
    vgpu_vector_join(&into->own, from->own);
}

static void clear_knowledge(vgpu_knowledge *knowledge) {
    vgpu_vector_clear(&knowledge->acquired);
    vgpu_vector_clear(&knowledge->own);
}

void vgpu_join_causality(vgpu_causality *into, const vgpu_causality *from) {
    join_knowledge(&into->known, &from->known);
    for (int scope = 0; scope < SCOPES; scope++) {
        join_knowledge(&into->fenced[scope], &from->fenced[scope]);
        vgpu_vector_join(&into->pending[scope], from->pending[scope]);
    }
}

void vgpu_clear_causality(vgpu_causality *causality) {
    clear_knowledge(&causality->known);
    for (int scope = 0; scope < SCOPES; scope++) {
        clear_knowledge(&causality->fenced[scope]);
        vgpu_vector_clear(&causality->pending[scope]);
    }
}

static bool is_empty(const vgpu_causality *causality) {
    return !memcmp(causality, &(vgpu_causality){0}, sizeof *causality);
}

vgpu_thread_order *vgpu_order_of_thread(const vgpu_warp *warp, uint32_t lane) {
    vgpu_order *order = order_of(warp);
    if (!order->threads)
        order->threads = vgpu_needed(calloc(LANES, sizeof *order->threads));
    order->with_clocks |= 1U << lane;
    order->unshared |= 1U << lane;
    block_order_of(warp->block)->has_clocks = true;
    return &order->threads[lane];
}

void vgpu_forget_block_order(vgpu_block *block) {
    vgpu_block_order *shared = block_order_of(block);
    for (uint32_t i = 0; shared->has_clocks && i < MOST_WARPS && block->warps[i]; i++) {
        vgpu_order *order = order_of(block->warps[i]);
        FOR_EACH_LANE (lane, order->with_clocks) {
            vgpu_clear_causality(&order->threads[lane].causality);
            order->threads[lane] = (vgpu_thread_order){0};
        }
        order->with_clocks = order->unshared = 0;
        vgpu_vector_clear(&order->finished_reads);
    }
    for (uint32_t id = 0; shared->arrivals && id < BARRIERS; id++)
        vgpu_clear_causality(&shared->arrivals[id].causality);
    if (shared->has_clocks)
        vgpu_clear_causality(&shared->causality);
    vgpu_vector_clear(&shared->finished_reads);
    shared->has_clocks = false;
}

// Times only grow, so those left from an earlier block say nothing about this one.
void vgpu_order_block_turn(vgpu_block *block, bool is_first) {
    vgpu_history *history = &block->launch->gpu->checks->history;
    vgpu_block_order *shared = block_order_of(block);
    if (is_first)
        vgpu_forget_block_order(block);
    vgpu_vector_clock *inherited =
        vgpu_current_operation(block->launch->gpu->checks)->ancestry.before;
    if (is_first && inherited) {
        vgpu_vector_join(&shared->causality.known.acquired, inherited);
        shared->has_clocks = true;
    }
    shared->born = vgpu_record_block_turn(history, block->index, is_first ? 0 : shared->born);
    const uint32_t now = history->now;
    const vgpu_kernel_order kernel = block->launch->checks->order;
    const bool stands_alone = is_first && !kernel.releases && !kernel.looks_back;
    const uint32_t strangers_since = stands_alone ? history->launched : now;
    const bool asks_spans = !is_first || history->settled < history->launched;
    FOR_EACH_WARP (warp, block->warps, block->warp_count) {
        vgpu_order *order = order_of(warp);
        if (is_first)
            order->block_synced = now;
        order->strangers_since = strangers_since;
        order->asks_spans = asks_spans;
        order->span = (vgpu_span){0};
        order->known_access.time = 0;
    }
}

// Adds what these lanes bring to a barrier. Their own fences count as the other threads' from then
// on: __threadfence() is fence.sc, and the order of such fences agrees with causality order.
static void gather(const vgpu_warp *warp, uint32_t lanes, vgpu_causality *into) {
    const vgpu_order *order = order_of(warp);
    const uint32_t born = block_order_of(warp->block)->born;
    lanes &= order->with_clocks;
    FOR_EACH_LANE (lane, lanes)
        vgpu_join_causality(into, &order->threads[lane].causality);
    for (int scope = 0; scope < SCOPES && lanes; scope++) {
        const uint32_t first_time = order->threads[first_lane(lanes)].fenced_at[scope];
        bool as_one = lanes == existing_lanes(warp);
        FOR_EACH_LANE (lane, lanes)
            as_one &= order->threads[lane].fenced_at[scope] == first_time;
        if (as_one) {
            vgpu_vector_raise(&into->fenced[scope].own,
                              actor_in_block(born, ACTOR_WARPS + warp->index),
                              (vgpu_epoch){.time = first_time});
            continue;
        }
        FOR_EACH_LANE (lane, lanes)
            vgpu_vector_raise(&into->fenced[scope].own,
                              actor_in_block(born, warp->index * LANES + lane),
                              (vgpu_epoch){.time = order->threads[lane].fenced_at[scope]});
    }
}

static void scatter(const vgpu_warp *warp, uint32_t lanes, const vgpu_causality *from) {
    if (!is_empty(from))
        FOR_EACH_LANE (lane, lanes)
            vgpu_join_causality(&vgpu_order_of_thread(warp, lane)->causality, from);
}

void vgpu_on_arrival(vgpu_warp *warp, uint32_t id) {
    vgpu_block_order *shared = block_order_of(warp->block);
    if (!shared->arrivals)
        shared->arrivals = vgpu_needed(calloc(BARRIERS, sizeof *shared->arrivals));
    vgpu_barrier_arrivals *arrivals = &shared->arrivals[id];
    for (uint32_t w = 0; w < MOST_WARPS; w++)
        arrivals->warps[w] = MAX(arrivals->warps[w], order_of(warp)->warps[w]);
    arrivals->warps[warp->index] = vgpu_tick(&checks_of(warp)->history);
    gather(warp, ALL_LANES, &arrivals->causality);
}

static void pass_partial_barrier(vgpu_block *block, uint32_t id, uint32_t waiting) {
    FOR_EACH_LANE (index, waiting)
        vgpu_on_arrival(block->warps[index], id);
    vgpu_barrier_arrivals *arrivals = &block_order_of(block)->arrivals[id];
    FOR_EACH_LANE (index, waiting) {
        vgpu_warp *warp = block->warps[index];
        memcpy(order_of(warp)->warps, arrivals->warps, sizeof arrivals->warps);
        order_of(warp)->warp_synced = arrivals->warps[index];
        scatter(warp, warp->live, &arrivals->causality);
    }
    vgpu_clear_causality(&arrivals->causality);
    memset(arrivals->warps, 0, sizeof arrivals->warps);
}

// Moves the clocks of a warp's threads to their block.
static void share_with_block(const vgpu_warp *warp) {
    vgpu_order *order = order_of(warp);
    gather(warp, ALL_LANES, &block_order_of(warp->block)->causality);
    vgpu_vector_join(&block_order_of(warp->block)->finished_reads, order->finished_reads);
    FOR_EACH_LANE (lane, order->with_clocks) {
        vgpu_thread_order *thread = &order->threads[lane];
        vgpu_clear_causality(&thread->causality);
        memset(thread->fenced_at, 0, sizeof thread->fenced_at);
        if (!thread->locks[0].taken_at)
            order->with_clocks &= ~(1U << lane);
    }
    order->unshared = 0;
}

void vgpu_order_barrier(vgpu_block *block, uint32_t id, uint32_t waiting, bool is_whole) {
    if (!is_whole) {
        pass_partial_barrier(block, id, waiting);
        return;
    }
    const uint32_t now = vgpu_tick(&block->launch->gpu->checks->history);
    const uint32_t warp_count = block->warp_count;
    for (uint32_t i = 0; i < warp_count; i++) {
        order_of(block->warps[i])->block_synced = now;
        order_of(block->warps[i])->span = (vgpu_span){0};
    }
    for (uint32_t i = 0; i < warp_count && block_order_of(block)->has_clocks; i++) {
        share_with_block(block->warps[i]);
        order_of(block->warps[i])->asks_spans = true;
    }
}

void vgpu_on_warp_barrier(vgpu_warp *warp, uint32_t lanes) {
    vgpu_order *order = order_of(warp);
    const uint32_t now = vgpu_tick(&checks_of(warp)->history);
    const bool is_whole = !(existing_lanes(warp) & ~lanes);
    lanes &= existing_lanes(warp);
    if (order->unshared & lanes) {
        vgpu_causality common = {0};
        gather(warp, lanes, &common);
        scatter(warp, lanes, &common);
        vgpu_clear_causality(&common);
        order->unshared = is_whole ? 0 : order->unshared;
    }
    if (is_whole) {
        order->warp_synced = now;
        return;
    }
    uint32_t common[LANES] = {0};
    bool same_as_before = true;
    FOR_EACH_LANE (lane, lanes)
        same_as_before &= order->met_with[lane] == lanes;
    FOR_EACH_LANE (lane, same_as_before ? 1U << first_lane(lanes) : lanes)
        FOR_ALL_LANES (other)
            common[other] = MAX(common[other], order->lanes[lane][other]);
    FOR_EACH_LANE (lane, lanes)
        common[lane] = now;
    FOR_EACH_LANE (lane, lanes) {
        memcpy(order->lanes[lane], common, sizeof common);
        order->met_with[lane] = lanes;
    }
    order->lanes_met = now;
}

void vgpu_add_timelines(vgpu_vector_clock **into, const vgpu_clock *waited) {
    for (uint32_t i = 0; i < VGPU_TIMELINES; i++)
        if (waited->seen[i])
            vgpu_vector_raise(into, actor_of_timeline(i),
                              (vgpu_epoch){.time = waited->seen[i] + 1});
}

// Those that all the warp's lanes have.
static void add_common_predecessors(const vgpu_warp *warp, vgpu_knowledge *into) {
    const vgpu_order *order = order_of(warp);
    const vgpu_block_order *shared = block_order_of(warp->block);
    join_knowledge(into, &shared->causality.known);
    vgpu_add_timelines(&into->own, &vgpu_current_operation(checks_of(warp))->waited);
    if (order->block_synced > shared->born)
        vgpu_vector_raise(&into->own, actor_in_block(shared->born, ACTOR_BLOCK),
                          (vgpu_epoch){.time = order->block_synced});
    for (uint32_t w = 0; w < warp->block->warp_count; w++) {
        const uint32_t time = w == warp->index ? order->warp_synced : order->warps[w];
        if (time > order->block_synced)
            vgpu_vector_raise(&into->own, actor_in_block(shared->born, ACTOR_WARPS + w),
                              (vgpu_epoch){.time = time});
    }
}

static void add_lane_predecessors(const vgpu_warp *warp, uint32_t lane, vgpu_knowledge *into) {
    const vgpu_order *order = order_of(warp);
    const uint32_t born = block_order_of(warp->block)->born;
    const uint32_t synced = MAX(order->block_synced, order->warp_synced);
    if (order->with_clocks >> lane & 1)
        join_knowledge(into, &order->threads[lane].causality.known);
    for (uint32_t other = 0; other < LANES && order->lanes_met > synced; other++)
        if (order->lanes[lane][other] > synced)
            vgpu_vector_raise(&into->own, actor_in_block(born, warp->index * LANES + other),
                              (vgpu_epoch){.time = order->lanes[lane][other]});
}

void vgpu_add_predecessors(const vgpu_warp *warp, uint32_t lane, vgpu_knowledge *into) {
    add_common_predecessors(warp, into);
    add_lane_predecessors(warp, lane, into);
}

void vgpu_release_into(vgpu_causality *into, const vgpu_warp *warp, uint32_t lanes, bool releases) {
    const vgpu_order *order = order_of(warp);
    const uint32_t born = block_order_of(warp->block)->born;
    vgpu_causality brought = {0};
    gather(warp, lanes, &brought);
    vgpu_join_causality(&brought, &block_order_of(warp->block)->causality);
    for (int scope = 0; scope < SCOPES && !releases; scope++)
        join_knowledge(&into->known, &brought.fenced[scope]);
    if (releases)
        vgpu_join_causality(into, &brought);
    vgpu_clear_causality(&brought);
    if (!releases)
        return;
    add_common_predecessors(warp, &into->known);
    const vgpu_epoch now = {.time = vgpu_tick(&checks_of(warp)->history)};
    if (lanes == existing_lanes(warp)) {
        vgpu_vector_raise(&into->known.own, actor_in_block(born, ACTOR_WARPS + warp->index), now);
        return;
    }
    FOR_EACH_LANE (lane, lanes) {
        if (order->lanes_met > order->block_synced)
            add_lane_predecessors(warp, lane, &into->known);
        vgpu_vector_raise(&into->known.own, actor_in_block(born, warp->index * LANES + lane), now);
    }
}

void vgpu_acquire_from(const vgpu_causality *from, const vgpu_warp *warp, uint32_t lanes,
                       bool acquires) {
    vgpu_order *order = order_of(warp);
    // Lanes that knew the same before know the same afterwards, which is worked out once.
    vgpu_causality before = {0};
    const vgpu_causality *joined = NULL;
    FOR_EACH_LANE (lane, lanes) {
        vgpu_causality *own = &vgpu_order_of_thread(warp, lane)->causality;
        if (!acquires) {
            vgpu_vector_join(&own->pending[IN_BLOCK], from->known.acquired);
            vgpu_vector_join(&own->pending[IN_BLOCK], from->known.own);
        } else if (joined && !memcmp(own, &before, sizeof before)) {
            vgpu_clear_causality(own);
            vgpu_join_causality(own, joined);
        } else {
            vgpu_clear_causality(&before);
            vgpu_join_causality(&before, own);
            vgpu_join_causality(own, from);
            joined = own;
        }
    }
    vgpu_clear_causality(&before);
    if (!acquires || lanes != warp->live)
        return;
    // What whole warps have released also goes into the scalars, which are quicker to ask.
    const uint32_t born = block_order_of(warp->block)->born;
    for (uint32_t w = 0; w < warp->block->warp_count; w++) {
        const vgpu_epoch known =
            vgpu_epoch_of(from->known.own, actor_in_block(born, ACTOR_WARPS + w));
        uint32_t *synced = w == warp->index ? &order->warp_synced : &order->warps[w];
        *synced = MAX(*synced, known.time);
    }
}

static void acquire_pending(const vgpu_warp *warp, uint32_t lane, int reach, uint32_t now) {
    vgpu_thread_order *thread = vgpu_order_of_thread(warp, lane);
    for (int scope = 0; scope <= reach; scope++) {
        vgpu_vector_join(&thread->causality.known.acquired, thread->causality.pending[scope]);
        vgpu_vector_join(&thread->causality.known.acquired,
                         block_order_of(warp->block)->causality.pending[scope]);
        vgpu_vector_clear(&thread->causality.pending[scope]);
        for (vgpu_held_lock *lock = thread->locks; lock < thread->locks + TRACKED_LOCKS; lock++)
            if (lock->taken_at && !lock->acquired_at[scope])
                lock->acquired_at[scope] = now;
    }
}

void vgpu_on_fence(vgpu_warp *warp, uint32_t lanes, vgpu_ordering ordering) {
    const vgpu_kernel_order kernel = warp->block->launch->checks->order;
    const uint32_t now = vgpu_tick(&checks_of(warp)->history);
    if (ordering.acquires && block_order_of(warp->block)->has_clocks)
        FOR_EACH_LANE (lane, lanes)
            acquire_pending(warp, lane, reach_of(ordering), now);
    if (!ordering.releases || !kernel.releases)
        return;
    vgpu_knowledge common = {0};
    add_common_predecessors(warp, &common);
    FOR_EACH_LANE (lane, lanes) {
        vgpu_thread_order *thread = vgpu_order_of_thread(warp, lane);
        for (int scope = kernel.has_block_scope ? IN_BLOCK : IN_DEVICE; scope <= reach_of(ordering);
             scope++) {
            // A later fence has all of an earlier one's predecessors.
            clear_knowledge(&thread->causality.fenced[scope]);
            join_knowledge(&thread->causality.fenced[scope], &common);
            add_lane_predecessors(warp, lane, &thread->causality.fenced[scope]);
            thread->fenced_at[scope] = now;
        }
    }
    clear_knowledge(&common);
}

static bool covers(const vgpu_knowledge *knowledge, uint64_t actor, uint32_t time) {
    return vgpu_epoch_covers(vgpu_epoch_of(knowledge->acquired, actor), time) ||
           vgpu_epoch_covers(vgpu_epoch_of(knowledge->own, actor), time);
}

bool vgpu_knows(const vgpu_warp *warp, uint32_t lane, uint64_t actor, uint32_t time) {
    const vgpu_order *order = order_of(warp);
    const vgpu_block_order *shared = block_order_of(warp->block);
    return shared->has_clocks && (covers(&shared->causality.known, actor, time) ||
                                  (order->with_clocks >> lane & 1 &&
                                   covers(&order->threads[lane].causality.known, actor, time)));
}

bool vgpu_read_has_finished(const vgpu_warp *warp, uint32_t time) {
    const vgpu_knowledge finished = {block_order_of(warp->block)->finished_reads,
                                     order_of(warp)->finished_reads};
    vgpu_block_turn turn;
    return (finished.acquired || finished.own) &&
           vgpu_block_turn_at(checks_of(warp), time, &turn) &&
           covers(&finished, actor_in_block(turn.born, ACTOR_BLOCK), time);
}

// Whether the warp's launch is a child that follows the whole launch which ran at that time.
static bool follows_launch_at(const vgpu_warp *warp, uint32_t time) {
    const vgpu_vector_clock *before = vgpu_current_operation(checks_of(warp))->ancestry.before;
    const vgpu_operation_record *earlier = before ? vgpu_operation_at(checks_of(warp), time) : NULL;
    return earlier && vgpu_epoch_of(before, actor_of_launch(earlier->began)).time;
}

// What has been forgotten counts as ordered, which can hide a race but never invents one.
void vgpu_find_span(const vgpu_warp *warp, uint32_t time) {
    const vgpu_checks *checks = checks_of(warp);
    const vgpu_block_order *shared = block_order_of(warp->block);
    vgpu_order *order = order_of(warp);
    vgpu_block_turn turn;
    if (!vgpu_block_turn_at(checks, time, &turn)) {
        order->span = (vgpu_span){time, time + 1, true};
        return;
    }
    uint32_t known_until = order->block_synced;
    if (turn.born != shared->born) {
        const uint64_t actor = actor_in_block(turn.born, ACTOR_BLOCK);
        known_until = MAX(vgpu_epoch_of(shared->causality.known.acquired, actor).time,
                          vgpu_epoch_of(shared->causality.known.own, actor).time);
        if (turn.start < checks->history.launched &&
            (vgpu_waited_for(checks, turn.end - 1) || follows_launch_at(warp, time)))
            known_until = turn.end;
    }
    if (time < known_until)
        order->span = (vgpu_span){turn.start, MIN(turn.end, known_until), true};
    else
        order->span = (vgpu_span){MAX(turn.start, known_until), turn.end, false};
}

static bool knows_thread(const vgpu_warp *warp, uint32_t lane, uint32_t born, uint32_t thread,
                         uint32_t time) {
    return vgpu_knows(warp, lane, actor_in_block(born, thread), time) ||
           vgpu_knows(warp, lane, actor_in_block(born, ACTOR_WARPS + thread / LANES), time) ||
           vgpu_knows(warp, lane, actor_in_block(born, ACTOR_BLOCK), time);
}

static vgpu_relation relation_in_block(const vgpu_warp *warp, uint32_t lane, uint32_t time,
                                       uint32_t thread) {
    const vgpu_order *order = order_of(warp);
    const bool same_warp = thread / LANES == warp->index;
    if (time < order->block_synced || time < order->warps[thread / LANES])
        return ORDERED;
    if (same_warp && (thread % LANES == lane || time < order->warp_synced ||
                      time < order->lanes[lane][thread % LANES]))
        return ORDERED;
    if (knows_thread(warp, lane, block_order_of(warp->block)->born, thread, time))
        return ORDERED;
    return same_warp ? SAME_WARP : SAME_BLOCK;
}

vgpu_relation vgpu_relation_to(const vgpu_warp *warp, uint32_t lane, uint32_t time, uint32_t thread,
                               bool in_shared_memory) {
    const vgpu_checks *checks = checks_of(warp);
    if (time < checks->history.settled)
        return ORDERED;
    if (in_shared_memory || time >= checks->history.block_turn)
        return relation_in_block(warp, lane, time, thread);
    vgpu_order *order = order_of(warp);
    if (time == order->known_access.time && thread / LANES == order->known_access.warp)
        return ORDERED;
    vgpu_block_turn turn;
    const vgpu_operation_record *earlier = vgpu_operation_at(checks, time);
    if (!earlier || !vgpu_block_turn_at(checks, time, &turn))
        return ORDERED;
    if (turn.born == block_order_of(warp->block)->born)
        return relation_in_block(warp, lane, time, thread);
    if (covers(&block_order_of(warp->block)->causality.known,
               actor_in_block(turn.born, ACTOR_WARPS + thread / LANES), time)) {
        order->known_access.time = time;
        order->known_access.warp = thread / LANES;
        return ORDERED;
    }
    if (knows_thread(warp, lane, turn.born, thread, time))
        return ORDERED;
    if (earlier->began == vgpu_current_operation(checks)->began)
        return OTHER_BLOCK;
    if (vgpu_knows(warp, lane, actor_of_launch(earlier->began), time))
        return ORDERED;
    const uint64_t timeline = actor_of_timeline(earlier->stream % VGPU_TIMELINES);
    return vgpu_waited_for(checks, time) || vgpu_knows(warp, lane, timeline, time) ? ORDERED
                                                                                   : OTHER_STREAM;
}
