// Shows each memory access to the checkers that care. Compiled for each vector instruction set.
#include "check/flags.h"
#include "check/race_filter.h"
#include "check/traffic.h"
#include "check/unwritten.h"
#include "exec/access_handlers.h"

HOT void observe(const vgpu_access *access, bool shared) {
    const vgpu_site *site = access->site;
    if (RARELY(!site_checks_of(access)->who))
        vgpu_number_line(access);
    const bool needs_pieces =
        site->kind != ACCESS_ATOMIC || access->region->shadow->unwritten_bytes;
    if (RARELY(!access->pattern->piece_count) && needs_pieces)
        WIDE(vgpu_cut_pattern)(access->pattern);
    if (!RARELY(site->is_hoisted))
        check_races(access, shared);
    if (RARELY(site->is_echo))
        return;
    check_unwritten(access);
    count_traffic(access, shared ? TRAFFIC_SHARED : TRAFFIC_GLOBAL);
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

HOT void vgpu_on_strong_access(const vgpu_access *access, uint32_t changed) {
    const vgpu_region *region = access->region;
    const vgpu_kernel_order kernel = access->warp->block->launch->checks->order;
    if (region->shadow && (kernel.releases || kernel.looks_back || region->shadow->flags ||
                           region->address < DEVICE_WINDOW)) {
        const vgpu_access copy = *access;
        vgpu_release_and_acquire(&copy, changed);
    }
}
