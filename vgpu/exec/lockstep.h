// The warps of a block usually do the same thing, so in a batch they start out in *lockstep*: each
// instruction is dispatched once and run for a group of warps. That is not the order in which they
// would run one by one, so it lasts only while nothing can tell the difference: through arithmetic,
// branches on which all threads agree, and accesses to global memory under a permit. At the first
// other instruction, the dispatch loop takes each warp on from there.
//
// As with quick_accesses.h, the observers compile this file.
#ifndef VGPU_EXEC_LOCKSTEP_H
#define VGPU_EXEC_LOCKSTEP_H

#include "exec/dispatch.h"
#include "exec/group_accesses.h"

// The lanes that pass the guard, if those are the same in each warp. Else some, but not all.
HOT uint32_t passing_together(vgpu_group g, const vgpu_instruction *at) {
    uint32_t in_any = 0, in_all = ALL_LANES;
    FOR_EACH_WARP (warp, g.warps, g.count) {
        const uint32_t mask = passing_guard(warp, at, ALL_LANES);
        in_any |= mask;
        in_all &= mask;
    }
    return in_any == in_all ? in_all : 1;
}

// Tallies a stretch of code that the group has run, and returns what it cost each warp.
HOT uint32_t tally_stretch(vgpu_group g, context c, const vgpu_instruction *first,
                           const vgpu_instruction *end) {
    const vgpu_passage passage = {g.count, (uint64_t)g.count * LANES};
    c.tallies[first - c.code].entered += passage;
    c.tallies[end - c.code].entered -= passage;
    return c.cycles_before[end - c.code] - c.cycles_before[first - c.code];
}

// The copy lets the compiler keep the operands in registers.
#define TOGETHER_CASE(name)                                                                        \
    case STEP_##name: {                                                                            \
        const vgpu_instruction copy = *at;                                                         \
        FOR_EACH_WARP (warp, g.warps, g.count)                                                     \
            run_##name(warp, &copy, ALL_LANES);                                                    \
        return true;                                                                               \
    }

// For any instruction but a branch. False if it has done nothing.
HOT bool run_together(vgpu_group g, context c, const vgpu_instruction *at) {
    switch (at->step) {
        FIRST_OPERATIONS(TOGETHER_CASE)
        SECOND_OPERATIONS(TOGETHER_CASE)
        OTHER_OPERATIONS(TOGETHER_CASE)
    case STEP_LOAD_INDEXED:
        return load_indexed_together(g, at);
    case STEP_LOAD_GENERIC:
        return load_generic_together(g, at);
    case STEP_STORE_INDEXED:
        return store_indexed_together(g, at);
    case STEP_STORE_GENERIC:
        return store_generic_together(g, at);
    case STEP_MOVE_GLOBAL:
        return move_together(g, at);
    default:
        if (!at->only_computes)
            return false;
        FOR_EACH_WARP (warp, g.warps, g.count)
            run_general(warp, c, at, ALL_LANES);
        return true;
    }
}

// Returns whether the warps have reached their end.
HOT bool run_group(vgpu_group g, context c) {
    const vgpu_instruction *first = c.code, *at = first;
    uint64_t cycles = 0;
    uint32_t laps = 0;
    for (;;) {
        if (at->step != STEP_BRANCH) {
            if (!run_together(g, c, at))
                break;
            at++;
            continue;
        }
        const uint32_t mask = passing_together(g, at);
        const vgpu_instruction *target = c.code + at->target;
        // The dispatch loop looks after long loops.
        if (mask && (mask != ALL_LANES || (target <= at && laps + 1 == LAPS_PER_CHECK)))
            break;
        at++;
        if (mask) {
            cycles += tally_stretch(g, c, first, at);
            laps += target < at;
            at = first = target;
        }
    }
    const bool exits = at->step == STEP_EXIT;
    cycles += tally_stretch(g, c, first, at + exits);
    FOR_EACH_WARP (warp, g.warps, g.count) {
        warp->cycles += cycles;
        warp->laps = laps;
        warp->paths->at = at;
        warp->path_count = !exits;
        warp->live = exits ? 0 : ALL_LANES;
        warp->lockstep_stretch = exits ? NULL : first;
    }
    return exits;
}

bool WIDE(vgpu_run_in_lockstep)(vgpu_block *block, bool may_record) {
    const context c = context_of(block->launch);
    const uint32_t whole_warps = block->launch->block_threads / LANES;
    if (whole_warps < 2 || !vgpu_allows_short_cuts(block->warps[0]))
        return false;
    bool has_finished = whole_warps == block->warp_count;
    for (uint32_t first = 0; first < whole_warps; first += GROUP_WARPS) {
        const vgpu_group g = {block->warps + first, MIN(GROUP_WARPS, whole_warps - first),
                              may_record};
        has_finished &= run_group(g, c);
    }
    return has_finished;
}

#endif
