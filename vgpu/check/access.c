// Shows each memory access to the checkers that care. Compiled for each vector instruction set.
#include "check/race_filter.h"
#include "check/traffic.h"
#include "check/unwritten.h"
#include "exec/access_handlers.h"

HOT void observe(const vgpu_access *access, bool shared) {
    const bool plain = access->site->strength == STRENGTH_PLAIN;
    if (!plain)
        vgpu_order_acquire(access);
    if (plain || access->region->shadow->unwritten_bytes || !record_quiet_atomic(access, shared)) {
        if (RARELY(!access->pattern->piece_count))
            WIDE(vgpu_cut_pattern)(access->pattern);
        check_unwritten(access);
        check_races(access, shared);
    }
    count_traffic(access, shared ? TRAFFIC_SHARED : TRAFFIC_GLOBAL);
    if (!plain)
        vgpu_order_release(access);
}

__attribute__((noinline)) static void observe_any(const vgpu_access *access) {
    if (access->region->kind == REGION_SHARED)
        observe(access, true);
    else if (access->region->shadow)
        observe(access, false);
    else if (access->region->kind == REGION_CONSTANT)
        count_traffic(access, TRAFFIC_CONSTANT);
}

// Inlined for the sake of the commonest case in tiled kernels: a read of shared memory that has
// just been filled.
HOT void vgpu_on_access(const vgpu_access *access) {
    if (access->plain_shared_load && !access->region->shadow->unwritten_bytes &&
        access->pattern->costs.bank_conflicts && defer_quiet_read(access)) {
        count_traffic(access, TRAFFIC_SHARED);
        return;
    }
    // A copy, so that the caller's can stay in registers.
    const vgpu_access copy = *access;
    observe_any(&copy);
}
