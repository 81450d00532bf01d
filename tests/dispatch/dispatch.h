// The dispatch loop's short cuts must give what thread-by-thread arithmetic gives.
#ifndef TESTS_DISPATCH_DISPATCH_H
#define TESTS_DISPATCH_DISPATCH_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "../races/rig.h"
#include "check/counters.h"

// Enough for most blocks to be left out of the estimate's sample, and so to take the short cuts.
enum { BLOCKS = 40, WARPS = 2, THREADS = WARPS * LANES };

// %m is the rig's memory, %t the thread, %b the block and %g the thread in the grid.
#define KERNEL_START                                                                               \
    ".global .align 16 .b32 out[4096];\n.entry k(.param .u64 memory) {\n"                          \
    ".reg .b64 %m, %o, %d<32>;\n.reg .b32 %t, %b, %g, %sum, %r<32>;\n.reg .pred %p;\n"             \
    ".loc 1 1 1\nld.param.u64 %m, [memory]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;\n"           \
    "mad.lo.s32 %g, %b, 64, %t; mov.u32 %sum, 0;\n"
#define KERNEL_END                                                                                 \
    "mov.u64 %o, out; mad.wide.u32 %d31, %g, 4, %o; st.global.u32 [%d31], %sum; ret;\n}\n"

typedef struct {
    vgpu_outcome outcome;
    uint64_t counts[COUNT_KINDS];
    const uint32_t *sums;   // each thread's %sum; good until the rig is closed
    uint32_t finding_kinds; // one bit each
} result;

// Runs "k" as a launch that the host is waiting for.
result run_awaited(rig *r, uint32_t blocks);
// Its two ends, for a test that looks into the launch. The second returns the `finding_kinds`.
vgpu_launch *start_awaited(rig *r, uint32_t blocks);
uint32_t end_awaited(rig *r, vgpu_launch *launch);

void repeated_shared_accesses_are_judged_as_new_ones(void **state);
void loads_give_each_lanes_value_and_sectors(void **state);
void laps_leave_what_single_instructions_do(void **state);
void lockstep_leaves_the_same_results_and_records(void **state);
void products_of_halves_are_those_of_the_general_arithmetic(void **state);
void loads_are_checked_again_after_a_wild_store(void **state);
void an_index_is_as_wide_and_as_old_as_the_ptx_says(void **state);

#endif
