// Shows each memory access to the checkers that care. Compiled for each vector instruction set.
#include "check/async/copies.h"
#include "check/flags.h"
#include "check/footprints/log.h"
#include "check/proof_trail.h"
#include "check/race_filter.h"
#include "check/traffic.h"
#include "check/unwritten.h"
#include "exec/access_handlers.h"

HOT void check_shared_races(const vgpu_access *access, vgpu_access_kind kind) {
    vgpu_checks *checks = checks_of(access->warp);
    // A traced warp's store can take marks away again.
    if (checks->races.trail.position && (access->site->strength != STRENGTH_WEAK ||
                                         (kind == ACCESS_STORE && access->warp->is_traced)))
        vgpu_leave_trail(checks);
    if (checks->races.trail.position && (follow_trail(access) || vgpu_find_proof(access)))
        return;
    if (!check_races(access, kind, true, false))
        checks->races.trail.position = NULL;
    else if (checks->races.trail.position)
        vgpu_extend_proof(access);
}

HOT void check_global_races(const vgpu_access *access, vgpu_access_kind kind, bool asks_spans) {
    vgpu_shadow *shadow = access->region->shadow;
    if (RARELY(shadow->visits))
        vgpu_replay_for_access(access);
    // A wild index can reach an allocation that the launch was taken only to read.
    if (kind != ACCESS_LOAD && RARELY(is_read_only(access))) {
        shadow->writable_at = checks_of(access->warp)->history.now;
        vgpu_revoke_permits(access->warp->block->launch);
    }
    check_races(access, kind, false, asks_spans);
}

void WIDE(vgpu_check_global_races)(const vgpu_access *access) {
    check_races(access, access->site->kind, false, order_of(access->warp)->asks_spans);
}

HOT void observe(const vgpu_access *access, vgpu_access_kind kind, bool shared, bool asks_spans) {
    const vgpu_site *site = access->site;
    if (RARELY(!site_checks_of(access)->who))
        vgpu_number_line(access);
    const bool may_race =
        kind != ACCESS_LOAD || (!RARELY(site->is_hoisted) && (shared || !needs_no_record(access)));
    const bool needs_pieces =
        (may_race && kind != ACCESS_ATOMIC) || access->region->shadow->unwritten_bytes;
    if (needs_pieces && RARELY(!access->pattern->piece_count))
        WIDE(vgpu_cut_pattern)(access->pattern);
    if (may_race && shared)
        check_shared_races(access, kind);
    else if (may_race)
        check_global_races(access, kind, asks_spans);
    if (kind == ACCESS_LOAD && RARELY(site->is_echo))
        return;
    check_unwritten(access);
    const bool is_distributed = asks_spans && access->region->kind == REGION_SHARED;
    count_traffic(access, shared || is_distributed ? TRAFFIC_SHARED : TRAFFIC_GLOBAL);
}

// Each common case is a function of its own, so that its values stay in registers.
#define OBSERVER(name, kind, shared, asks_spans)                                                   \
    __attribute__((noinline)) static void name(const vgpu_access *access) {                        \
        observe(access, kind, shared, asks_spans);                                                 \
    }

OBSERVER(observe_shared_load, ACCESS_LOAD, true, false)
OBSERVER(observe_shared_store, ACCESS_STORE, true, false)
OBSERVER(observe_shared_atomic, ACCESS_ATOMIC, true, false)
OBSERVER(observe_global_load, ACCESS_LOAD, false, false)
OBSERVER(observe_global_store, ACCESS_STORE, false, false)
OBSERVER(observe_global_atomic, ACCESS_ATOMIC, false, false)
OBSERVER(observe_global_by_spans, access->site->kind, false, true)

HOT void observe_in_batch(const vgpu_access *access) {
    if (RARELY(!site_checks_of(access)->who)) {
        const vgpu_access copy = *access;
        vgpu_number_line(&copy);
    }
    log_access(access);
    if (access->known.loads_word || !RARELY(access->site->is_echo))
        count_traffic(access, TRAFFIC_GLOBAL);
}

HOT void observe_any(const vgpu_access *access) {
    static void (*const OBSERVERS[][2])(const vgpu_access *) = {
        [ACCESS_LOAD] = {observe_global_load, observe_shared_load},
        [ACCESS_STORE] = {observe_global_store, observe_shared_store},
        [ACCESS_ATOMIC] = {observe_global_atomic, observe_shared_atomic}};
    const bool shared = access->region->kind == REGION_SHARED;
    if (RARELY(!access->region->shadow)) {
        if (access->region->kind == REGION_CONSTANT)
            count_traffic(access, TRAFFIC_CONSTANT);
    } else if (RARELY(order_of(access->warp)->asks_spans) && !shared) {
        observe_global_by_spans(access);
    } else {
        OBSERVERS[access->site->kind][shared](access);
    }
}

// The commonest cases in tiled kernels: an access that has been cleared of races before, and a read
// of an array that has just been filled.
HOT bool clear_shared_access(const vgpu_access *access) {
    const bool is_plain = access->known.loads_word || access->known.stores_word;
    if ((!is_plain && RARELY(access->site->is_echo)) || RARELY(access->warp->is_traced))
        return false;
    if (trail_of(access)->position)
        return follow_trail(access);
    return access->known.loads_word && access->pattern->piece_count && defer_quiet_read(access);
}

__attribute__((noinline)) static void observe_unwritten(const vgpu_access *access) {
    check_unwritten(access);
}

// Returns whether that was all. Several blocks can race in distributed shared memory, so that takes
// the way of global memory.
__attribute__((noinline)) static bool observe_beside_copies(const vgpu_access *access) {
    vgpu_check_against_copies(access);
    if (!is_distributed_array(access))
        return false;
    observe_global_by_spans(access);
    return true;
}

HOT void vgpu_on_access(const vgpu_access *access) {
    if (RARELY(access->warp->checks->sees_every_access)) {
        const vgpu_access copy = *access;
        if (observe_beside_copies(&copy))
            return;
    }
    if (access->known.is_shared && clear_shared_access(access)) {
        if (access->region->shadow->unwritten_bytes) {
            const vgpu_access copy = *access;
            observe_unwritten(&copy);
        }
        count_traffic(access, TRAFFIC_SHARED);
        return;
    }
    if (!access->known.is_shared && access->warp->held && access->region->shadow &&
        access->region->kind != REGION_SHARED) {
        observe_in_batch(access);
        return;
    }
    // A copy, so that the caller's can stay in registers.
    const vgpu_access copy = *access;
    observe_any(&copy);
}

HOT void vgpu_on_strong_access(const vgpu_access *access, uint32_t changed) {
    const vgpu_region *region = access->region;
    const vgpu_kernel_order kernel = access->warp->block->launch->checks->order;
    if (region->shadow && (kernel.releases || kernel.looks_back || region->shadow->flags ||
                           region->address < DEVICE_WINDOW)) {
        const vgpu_access copy = *access;
        vgpu_release_and_acquire(&copy, changed);
    }
}
