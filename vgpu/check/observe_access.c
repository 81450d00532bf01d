// Shows each memory access to the checkers that care. Compiled for each vector instruction set.
#include "check/observe_access.h"

#include "check/unwritten.h"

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

void WIDE(vgpu_observe_access)(const vgpu_access *access) {
    if (access->region->kind == REGION_SHARED)
        observe(access, true);
    else if (access->region->shadow)
        observe(access, false);
    else if (access->region->kind == REGION_CONSTANT)
        count_traffic(access, TRAFFIC_CONSTANT);
}
