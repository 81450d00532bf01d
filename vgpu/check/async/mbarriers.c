// mbarriers as synchronisation, and the mistakes in using them. What precedes an arrival precedes
// every wait that sees the end of that phase, or of a later one.
#include <inttypes.h>
#include <stdlib.h>

#include "check/async/clusters.h"
#include "check/async/copies.h"
#include "check/phrases.h"
#include "check/state.h"
#include "exec/access.h"

typedef struct vgpu_mbarrier_checks {
    vgpu_causality arrived;   // so far
    vgpu_causality completed; // by the end of the latest phase
    // Its initialisation.
    const vgpu_warp *warp;
    uint32_t lane, time;
    vgpu_place place;
} mbarrier_checks;

static const char INITIALISATION_CAUSE[] =
    "One thread must initialise a barrier, with init() or mbarrier.init, and __syncthreads() must "
    "come before any other uses it. For other blocks of a cluster, that takes cluster.sync().";

vgpu_phrase vgpu_mbarrier_phrase(const vgpu_warp *warp, uint64_t address) {
    const vgpu_region *array =
        in_window(address, SHARED_WINDOW) ? shared_array_near(warp, address) : NULL;
    if (!array)
        return vgpu_phrase_of("a barrier");
    const vgpu_phrase where =
        array->size == sizeof(uint64_t) && address == array->address
            ? vgpu_region_phrase(array)
            : vgpu_element_phrase(array, (int64_t)(address - array->address), sizeof(uint64_t));
    return vgpu_phrase_of("the barrier in %s", where.text);
}

void vgpu_on_mbarrier_created(vgpu_mbarrier *barrier, const vgpu_warp *warp,
                              const vgpu_instruction *at, uint32_t lane) {
    barrier->checks = vgpu_needed(malloc(sizeof *barrier->checks));
    *barrier->checks = (mbarrier_checks){.warp = warp,
                                         .lane = lane,
                                         .time = checks_of(warp)->history.now,
                                         .place = vgpu_blamed_place(warp, lane, at)};
}

void vgpu_on_mbarrier_freed(vgpu_mbarrier *barrier) {
    vgpu_clear_causality(&barrier->checks->arrived);
    vgpu_clear_causality(&barrier->checks->completed);
    free(barrier->checks);
}

void vgpu_on_mbarrier_used(vgpu_mbarrier *barrier, const vgpu_warp *warp,
                           const vgpu_instruction *at, uint32_t lanes) {
    const mbarrier_checks *made = barrier->checks;
    const bool in_one_block = made->warp->block == warp->block;
    if (barrier->block != warp->block)
        vgpu_check_remote_access(warp, at, lanes, barrier->address);
    if (in_one_block && made->time < order_of(warp)->block_synced)
        return;
    FOR_EACH_LANE (lane, lanes) {
        const uint32_t maker = made->warp->index * LANES + made->lane;
        if (vgpu_relation_to(warp, lane, made->time, maker, in_one_block) == ORDERED)
            continue;
        vgpu_checks *checks = checks_of(warp);
        const vgpu_finding_key key = {FINDING_RACE,
                                      SEVERITY_ERROR,
                                      INITIALISATION_CAUSE,
                                      {vgpu_blamed_place(warp, lane, at), made->place}};
        if (vgpu_count_repeat(checks, &key, 1))
            continue;
        vgpu_add_finding(checks, &key, 1,
                         "In %s, %s uses %s at line %d, and %s initialises it at line %d. Nothing "
                         "decides which comes first.",
                         vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
                         vgpu_mbarrier_phrase(warp, barrier->address).text, key.places[0].line,
                         vgpu_lane_phrase(made->warp, made->lane).text, key.places[1].line);
    }
}

void vgpu_on_mbarrier_arrival(vgpu_mbarrier *barrier, const vgpu_warp *warp, uint32_t lanes,
                              bool releases) {
    // Even a relaxed arrival shows the barrier's block that it has been made, so that it may exit.
    vgpu_release_into(&barrier->checks->arrived, warp, lanes,
                      releases || barrier->block != warp->block);
}

// The shadows know a copy's steps as accesses of the thread that issued it, so the phase must
// cover that thread too. This can hide a race with its earlier accesses, but never invents one.
void vgpu_on_copies_tied(vgpu_mbarrier *barrier, const vgpu_tie *tie) {
    const vgpu_warp *warp = tie->warp;
    vgpu_vector_clock **clock = &barrier->checks->arrived.known.own;
    vgpu_release_into(&barrier->checks->arrived, warp, tie->lanes, true);
    const vgpu_epoch epoch = {.time = checks_of(warp)->history.now};
    const uint32_t born = block_order_of(warp->block)->born;
    const uint64_t own_actor =
        actor_of_copies(block_order_of(barrier->block)->born, ACTOR_BLOCK + barrier->number);
    if (tie->completion == BY_MBARRIER)
        vgpu_vector_raise(clock, own_actor, epoch);
    else if (tie->lanes == existing_lanes(warp))
        vgpu_vector_raise(clock, actor_of_copies(born, ACTOR_WARPS + warp->index), epoch);
    else
        FOR_EACH_LANE (lane, tie->lanes)
            vgpu_vector_raise(clock, actor_of_copies(born, warp->index * LANES + lane), epoch);

    for (const vgpu_copy *copy = async_of(warp)->first; copy; copy = copy->next) {
        if (!vgpu_is_tied(copy, tie))
            continue;
        copy->record->tied |= tie->lanes;
        copy->record->mbarrier = barrier->address;
        FOR_EACH_LANE (lane, tie->completion == BY_MBARRIER ? tie->lanes : 0) {
            copy->record->actors[lane] = own_actor;
            copy->record->tied_at[lane] = epoch.time - 1;
        }
    }
}

void vgpu_on_phase_completed(vgpu_mbarrier *barrier) {
    vgpu_join_causality(&barrier->checks->completed, &barrier->checks->arrived);
}

void vgpu_on_phase_seen(const vgpu_mbarrier *barrier, const vgpu_warp *warp, uint32_t lanes,
                        bool acquires) {
    vgpu_acquire_from(&barrier->checks->completed, warp, lanes, acquires);
}

void vgpu_on_mbarrier_mistake(const vgpu_warp *warp, const vgpu_instruction *at, uint32_t lane,
                              uint64_t address, vgpu_mbarrier_mistake mistake) {
    static const struct {
        vgpu_finding_kind kind;
        const char *verb, *fault, *cause;
    } MISTAKES[] = {
        [MBARRIER_OUTSIDE_SHARED_MEMORY] = {FINDING_OUT_OF_BOUNDS, "uses",
                                            "which is not inside any shared array",
                                            "A barrier of this kind must lie in shared memory. "
                                            "Check its index, and the size of `extern __shared__` "
                                            "memory."},
        [MBARRIER_MISALIGNED] = {FINDING_MISALIGNED, "uses", "which is not aligned to 8 bytes",
                                 "Check how `extern __shared__` memory is divided."},
        [MBARRIER_NOT_INITIALISED] = {FINDING_BARRIER, "uses", "which is not initialised",
                                      INITIALISATION_CAUSE},
        [MBARRIER_BAD_COUNT] = {FINDING_BARRIER, "initialises", "with too large a count",
                                "A barrier counts at most 1048575 arrivals in a phase."},
        [MBARRIER_TOO_MANY_ARRIVALS] = {FINDING_BARRIER, "arrives at",
                                        "which expects no more arrivals in this phase",
                                        "The count that a barrier is initialised with must be the "
                                        "number of arrivals in each phase."},
    };
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {MISTAKES[mistake].kind,
                                  SEVERITY_ERROR,
                                  MISTAKES[mistake].cause,
                                  {vgpu_blamed_place(warp, lane, at)}};
    if (vgpu_count_repeat(checks, &key, 1))
        return;
    vgpu_add_finding(checks, &key, 1, "In %s, %s %s %s, %s.", vgpu_current_operation(checks)->name,
                     vgpu_lane_phrase(warp, lane).text, MISTAKES[mistake].verb,
                     vgpu_mbarrier_phrase(warp, address).text, MISTAKES[mistake].fault);
}

void vgpu_on_endless_phase(const vgpu_warp *warp, const vgpu_instruction *wait, uint32_t lane,
                           const vgpu_mbarrier *barrier) {
    static const char ARRIVALS_CAUSE[] =
        "A phase ends when as many threads have arrived as the barrier was initialised with. One "
        "that leaves early must call arrive_and_drop(). A wait by parity must flip it each phase.";
    static const char BYTES_CAUSE[] =
        "A phase ends only when the bytes that expect_tx announces are exactly those that its "
        "copies bring. Count bytes, not elements, and count every copy of the phase.";
    if (!barrier)
        return; // that has been reported
    const bool lacks_bytes = !barrier->pending;
    const vgpu_phrase lack =
        lacks_bytes
            ? vgpu_phrase_of("expects %" PRId64 " bytes, and copies bring %" PRId64,
                             barrier->bytes_expected, barrier->bytes_arrived)
            : vgpu_phrase_of("lacks %u of its %u arrivals", barrier->pending, barrier->expected);
    vgpu_checks *checks = checks_of(warp);
    const vgpu_finding_key key = {FINDING_BARRIER,
                                  SEVERITY_ERROR,
                                  lacks_bytes ? BYTES_CAUSE : ARRIVALS_CAUSE,
                                  {vgpu_blamed_place(warp, lane, wait)}};
    vgpu_add_finding(checks, &key, 1, "In %s, %s waits for ever at %s: phase %" PRIu64 " %s.",
                     vgpu_current_operation(checks)->name, vgpu_lane_phrase(warp, lane).text,
                     vgpu_mbarrier_phrase(warp, barrier->address).text, barrier->phase, lack.text);
}
