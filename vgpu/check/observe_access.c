// Shows each memory access to the checkers that care. Compiled for each vector instruction set.
#include "check/race_filter.h"
#include "check/traffic.h"
#include "check/unwritten.h"

HOT void observe(const vgpu_access *access, bool shared) {
    const bool plain = access->site->strength == STRENGTH_PLAIN;
    count_traffic(access, shared ? TRAFFIC_SHARED : TRAFFIC_GLOBAL);
    check_unwritten(access);
    if (!plain)
        vgpu_order_acquire(access);
    check_races(access, shared);
    if (!plain)
        vgpu_order_release(access);
}

static __attribute__((noinline)) void observe_shared(const vgpu_access *access) {
    observe(access, true);
}

static __attribute__((noinline)) void observe_global(const vgpu_access *access) {
    observe(access, false);
}

void WIDE(vgpu_on_access)(const vgpu_access *access) {
    if (access->region->kind == REGION_SHARED)
        observe_shared(access);
    else if (access->region->shadow)
        observe_global(access);
    else if (access->region->kind == REGION_CONSTANT)
        count_traffic(access, TRAFFIC_CONSTANT);
}
