// Loads that need no record, because nothing can race with them: the launch is sealed
// (operations.h), and the flow of its pointers shows that it writes nothing in that allocation.
#ifndef VGPU_CHECK_READ_ONLY_H
#define VGPU_CHECK_READ_ONLY_H

#include "check/state.h"

// Whether the instruction affects only registers, its own block, and memory by plain loads, stores
// and atomics. It is false for whatever is not known to, and for calls of the driver's functions.
bool vgpu_has_plain_effects(const ptx_instruction *instruction);

// At the start of a launch: notes in each region's shadow whether the launch may write it.
void vgpu_find_writable_regions(vgpu_launch *launch);

HOT bool is_region_read_only(const vgpu_checks *checks, const vgpu_region *region) {
    return region->shadow->writable_at < checks->history.unrecorded_before;
}

HOT bool is_read_only(const vgpu_access *access) {
    return is_region_read_only(checks_of(access->warp), access->region);
}

// Of a load from global memory.
HOT bool needs_no_record(const vgpu_access *access) {
    return is_read_only(access) &&
           (access->known.loads_word || access->site->strength == STRENGTH_WEAK);
}

#endif
