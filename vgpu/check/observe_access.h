// The event that runs on every memory access, before memory changes. It is inlined for the sake of
// the commonest case in tiled kernels: a read of shared memory that has just been filled.
#ifndef VGPU_CHECK_OBSERVE_ACCESS_H
#define VGPU_CHECK_OBSERVE_ACCESS_H

#include "check/race_filter.h"
#include "check/traffic.h"

void WIDE(vgpu_observe_access)(const vgpu_access *access);

HOT void vgpu_on_access(const vgpu_access *access) {
    if (access->plain_shared_load && !access->region->shadow->unwritten_bytes &&
        access->pattern->notes[NOTE_CONFLICTS] && defer_quiet_read(access)) {
        count_traffic(access, TRAFFIC_SHARED);
        return;
    }
    // A copy, so that the caller's can stay in registers.
    const vgpu_access copy = *access;
    WIDE(vgpu_observe_access)(&copy);
}

#endif
