#include "exec/async/mbarriers.h"

#include <stdlib.h>

#include "base/room.h"
#include "exec/access.h"
#include "exec/async/clusters.h"
#include "exec/async/copies.h"
#include "exec/variants.h"

static uint64_t barrier_address(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane) {
    return double_words_of(warp, at, ADDRESS)[lane];
}

// Where the barrier is in its block's list, or where the list ends.
static vgpu_mbarrier **link_to(const vgpu_warp *warp, uint64_t address) {
    vgpu_mbarrier **link = &block_holding(warp->block, address)->async->mbarriers;
    while (*link && (*link)->address != address)
        link = &(*link)->next;
    return link;
}

vgpu_mbarrier *vgpu_mbarrier_of(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane) {
    return *link_to(warp, barrier_address(warp, at, lane));
}

static void check_address(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                          uint64_t address) {
    if (!in_window(address, SHARED_WINDOW) ||
        !vgpu_bytes_at(warp, lane, address, sizeof(uint64_t))) {
        vgpu_on_mbarrier_mistake(warp, at, lane, address, MBARRIER_OUTSIDE_SHARED_MEMORY);
        vgpu_stop(warp, VGPU_ILLEGAL_ADDRESS);
    }
    if (address % sizeof(uint64_t)) {
        vgpu_on_mbarrier_mistake(warp, at, lane, address, MBARRIER_MISALIGNED);
        vgpu_stop(warp, VGPU_MISALIGNED_ADDRESS);
    }
}

// NULL, once that is reported, if there is none.
static vgpu_mbarrier *use_barrier(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lanes,
                                  uint64_t address) {
    vgpu_mbarrier *barrier = *link_to(warp, address);
    if (barrier) {
        vgpu_on_mbarrier_used(barrier, warp, at, lanes);
        return barrier;
    }
    check_address(warp, at, first_lane(lanes), address);
    vgpu_on_mbarrier_mistake(warp, at, first_lane(lanes), address, MBARRIER_NOT_INITIALISED);
    return NULL;
}

// Moves the first of `*left`, and all that name the same barrier, to `*lanes`.
static vgpu_mbarrier *next_barrier(const vgpu_warp *warp, const vgpu_instruction *at,
                                   uint32_t *left, uint32_t *lanes) {
    const uint64_t address = barrier_address(warp, at, first_lane(*left));
    *lanes = 0;
    FOR_EACH_LANE (lane, *left)
        *lanes |= (uint32_t)(barrier_address(warp, at, lane) == address) << lane;
    *left &= ~*lanes;
    return use_barrier(warp, at, *lanes, address);
}

static void remove_barrier(vgpu_mbarrier **link) {
    vgpu_mbarrier *barrier = *link;
    if (!barrier)
        return;
    *link = barrier->next;
    vgpu_on_mbarrier_freed(barrier);
    free(barrier->ties);
    free(barrier);
}

void vgpu_drop_mbarriers(vgpu_block *block) {
    while (block->async->mbarriers)
        remove_barrier(&block->async->mbarriers);
    block->async->mbarriers_made = 0;
}

void vgpu_mbarrier_init(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        const uint64_t address = barrier_address(warp, instruction, lane);
        const uint32_t count = words_of(warp, instruction, MBARRIER_VALUE)[lane];
        check_address(warp, instruction, lane, address);
        if (count > MOST_MBARRIER_COUNT)
            vgpu_on_mbarrier_mistake(warp, instruction, lane, address, MBARRIER_BAD_COUNT);
        remove_barrier(link_to(warp, address));
        vgpu_block *owner = block_holding(warp->block, address);
        vgpu_mbarrier *barrier = vgpu_needed(malloc(sizeof *barrier));
        *barrier = (vgpu_mbarrier){.next = owner->async->mbarriers,
                                   .block = owner,
                                   .address = address,
                                   .number = owner->async->mbarriers_made++,
                                   .expected = count,
                                   .pending = count};
        owner->async->mbarriers = barrier;
        owner->async->has_news = true;
        vgpu_on_mbarrier_created(barrier, warp, instruction, lane);
    }
}

void vgpu_mbarrier_invalidate(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        const uint64_t address = barrier_address(warp, instruction, lane);
        check_address(warp, instruction, lane, address);
        remove_barrier(link_to(warp, address));
    }
}

static bool is_complete(const vgpu_mbarrier *barrier) {
    return barrier->pending == 0 && barrier->bytes_expected == barrier->bytes_arrived;
}

// Call it after any change of the counts.
static void advance_if_complete(vgpu_mbarrier *barrier, const vgpu_instruction *at) {
    vgpu_launch *launch = barrier->block->launch;
    launch->effects++;
    if (!is_complete(barrier))
        return;
    launch->tallies[at - launch->kernel->code].releases++;
    barrier->phase++;
    barrier->pending = barrier->expected;
    barrier->bytes_expected = barrier->bytes_arrived = 0;
    barrier->block->async->has_news = true;
    vgpu_on_phase_completed(barrier);
}

static void count_arrivals(vgpu_mbarrier *barrier, const vgpu_warp *warp,
                           const vgpu_instruction *at, uint32_t lane, uint32_t count) {
    if (count > barrier->pending) {
        vgpu_on_mbarrier_mistake(warp, at, lane, barrier->address, MBARRIER_TOO_MANY_ARRIVALS);
        vgpu_stop(warp, VGPU_FAULTED);
    }
    barrier->pending -= count;
    if (at->immediate & MBARRIER_DROPS)
        barrier->expected -= count;
}

// An arrival's result has its phase above the count that it found pending.
static void arrive(vgpu_mbarrier *barrier, vgpu_warp *warp, const vgpu_instruction *at,
                   uint32_t lanes) {
    uint32_t arrived = 0;
    FOR_EACH_LANE (lane, lanes) {
        const uint64_t token = barrier->phase << 32 | barrier->pending;
        barrier->bytes_expected += words_of(warp, at, MBARRIER_BYTES)[lane];
        count_arrivals(barrier, warp, at, lane, words_of(warp, at, MBARRIER_VALUE)[lane]);
        double_words_of(warp, at, MBARRIER_RESULT)[lane] = token;
        arrived |= 1U << lane;
        // Observers hear of all the lanes that arrive in one phase at once.
        if (is_complete(barrier) || lanes >> lane == 1) {
            vgpu_on_mbarrier_arrival(barrier, warp, arrived,
                                     !(at->immediate & MBARRIER_IS_RELAXED));
            arrived = 0;
            advance_if_complete(barrier, at);
        }
    }
}

void vgpu_mbarrier_arrive(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    for (uint32_t lanes; mask;) {
        vgpu_mbarrier *barrier = next_barrier(warp, instruction, &mask, &lanes);
        if (barrier)
            arrive(barrier, warp, instruction, lanes);
    }
}

void vgpu_mbarrier_count_bytes(vgpu_warp *warp, const vgpu_instruction *instruction,
                               uint32_t mask) {
    FOR_EACH_LANE (lane, mask) {
        vgpu_mbarrier *barrier =
            use_barrier(warp, instruction, 1U << lane, barrier_address(warp, instruction, lane));
        if (!barrier)
            continue;
        const uint32_t bytes = words_of(warp, instruction, MBARRIER_BYTES)[lane];
        if (instruction->immediate & MBARRIER_COMPLETES) {
            barrier->bytes_arrived += bytes;
            vgpu_on_mbarrier_arrival(barrier, warp, 1U << lane, false);
        } else {
            barrier->bytes_expected += bytes;
        }
        advance_if_complete(barrier, instruction);
    }
}

static void tie_copies(vgpu_mbarrier *barrier, vgpu_tie tie) {
    barrier->ties =
        vgpu_with_room(barrier->ties, barrier->tie_count + 1, &barrier->tie_room, sizeof tie);
    tie.phase = barrier->phase;
    barrier->ties[barrier->tie_count++] = tie;
    vgpu_on_copies_tied(barrier, &tie);
}

// The barrier counts a copy at once. Its bytes still land only when a thread sees the phase end.
void vgpu_complete_bytes(vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                         uint64_t address, uint32_t bytes, uint64_t serial) {
    vgpu_mbarrier *barrier = use_barrier(warp, at, 1U << lane, address);
    if (!barrier)
        return;
    tie_copies(barrier, (vgpu_tie){warp, 1U << lane, BY_MBARRIER, .serial = serial});
    barrier->bytes_arrived += bytes;
    advance_if_complete(barrier, at);
}

// Unless it counts, it adds an arrival to those pending and then makes it, which changes nothing.
static void arrive_after_copies(vgpu_mbarrier *barrier, vgpu_warp *warp, const vgpu_instruction *at,
                                uint32_t lanes) {
    uint32_t arrived = 0;
    FOR_EACH_LANE (lane, lanes) {
        const bool counts = at->immediate & MBARRIER_COUNTS;
        count_arrivals(barrier, warp, at, lane, counts);
        arrived |= 1U << lane;
        if ((counts && is_complete(barrier)) || lanes >> lane == 1) {
            tie_copies(barrier,
                       (vgpu_tie){warp, arrived, BY_GROUP, .serial = async_of(warp)->issued});
            arrived = 0;
            advance_if_complete(barrier, at);
        }
    }
}

void vgpu_mbarrier_arrive_after_copies(vgpu_warp *warp, const vgpu_instruction *instruction,
                                       uint32_t mask) {
    for (uint32_t lanes; mask;) {
        vgpu_mbarrier *barrier = next_barrier(warp, instruction, &mask, &lanes);
        if (barrier)
            arrive_after_copies(barrier, warp, instruction, lanes);
    }
}

// As on a card, only the parity tells phases apart.
static uint32_t lanes_past(const vgpu_mbarrier *barrier, const vgpu_warp *warp,
                           const vgpu_instruction *wait, uint32_t lanes) {
    uint32_t past = 0;
    FOR_EACH_LANE (lane, barrier ? lanes : 0) {
        const uint64_t phase = wait->immediate & MBARRIER_BY_PARITY
                                   ? words_of(warp, wait, MBARRIER_VALUE)[lane]
                                   : double_words_of(warp, wait, MBARRIER_VALUE)[lane] >> 32;
        past |= (uint32_t)((phase ^ barrier->phase) & 1) << lane;
    }
    return past;
}

uint32_t vgpu_lanes_past_phase(vgpu_warp *warp, const vgpu_instruction *wait, uint32_t lanes) {
    uint32_t past = 0;
    for (uint32_t some; lanes;) {
        const vgpu_mbarrier *barrier = next_barrier(warp, wait, &lanes, &some);
        past |= lanes_past(barrier, warp, wait, some);
    }
    return past;
}

static void land_tied_copies(vgpu_mbarrier *barrier, const vgpu_waiter *waiter) {
    uint32_t landed = 0;
    while (landed < barrier->tie_count && barrier->ties[landed].phase < barrier->phase)
        vgpu_land_tied_copies(&barrier->ties[landed++], waiter);
    if (!landed)
        return;
    barrier->tie_count -= landed;
    memmove(barrier->ties, barrier->ties + landed, barrier->tie_count * sizeof *barrier->ties);
}

void vgpu_mbarrier_test(vgpu_warp *warp, const vgpu_instruction *instruction, uint32_t mask) {
    uint32_t passed = 0;
    for (uint32_t left = mask, lanes; left;) {
        vgpu_mbarrier *barrier = next_barrier(warp, instruction, &left, &lanes);
        const uint32_t past = lanes_past(barrier, warp, instruction, lanes);
        if (!past)
            continue;
        land_tied_copies(barrier, &(vgpu_waiter){warp, instruction, first_lane(past)});
        vgpu_on_phase_seen(barrier, warp, past, !(instruction->immediate & MBARRIER_IS_RELAXED));
        passed |= past;
    }
    if (passed != mask)
        warp->polls += REPEATED_POLL;
    put_predicate(words_of(warp, instruction, MBARRIER_RESULT), passed, mask);
}
