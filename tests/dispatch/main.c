#include "dispatch.h"

static void a_block_inherits_no_register_or_local_memory(void **state) {
    (void)state;
    rig r = open_rig(KERNEL_START ".local .align 4 .b32 own[2];\n"
                                  "ld.local.u32 %r1, [own+4]; st.local.u32 [own+4], %g;\n"
                                  "xor.b32 %sum, %r1, %r2; add.s32 %sum, %sum, %r2;\n"
                                  "add.s32 %r2, %g, 1;\n" KERNEL_END,
                     4);
    const result ran = run_awaited(&r, BLOCKS);
    for (uint32_t i = 0; i < BLOCKS * THREADS; i++)
        assert_int_equal(ran.sums[i], 0x01010101U * r.gpu->shared_junk);
    close_rig(&r);
}

// In block 3, thread t adds t % 4 times, and then the first warp traps ahead of the last sum.
static void work_is_counted_up_to_the_instruction_that_stops_a_launch(void **state) {
    (void)state;
    rig r = open_rig(KERNEL_START ".reg .f32 %f; mov.f32 %f, 0f3F800000; and.b32 %r1, %t, 3;\n"
                                  "AGAIN: setp.eq.s32 %p, %r1, 0; @%p bra DONE;\n"
                                  "add.f32 %f, %f, %f; sub.s32 %r1, %r1, 1; bra AGAIN;\n"
                                  "DONE: add.f32 %f, %f, %f; setp.eq.s32 %p, %b, 3; @%p trap;\n"
                                  "add.f32 %f, %f, %f;\n" KERNEL_END,
                     4);
    const result ran = run_awaited(&r, BLOCKS);
    const uint64_t warps = 3 * WARPS + 1, in_the_loop = (0 + 1 + 2 + 3) * LANES / 4;
    assert_int_equal(ran.outcome, VGPU_TRAPPED);
    assert_int_equal(ran.counts[COUNT_flops], warps * (in_the_loop + 2 * LANES) - LANES);
    assert_int_equal(ran.counts[COUNT_branches], warps * 4);
    assert_int_equal(ran.counts[COUNT_divergent_branches], warps * 3);
    close_rig(&r);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(repeated_shared_accesses_are_judged_as_new_ones),
        cmocka_unit_test(loads_give_each_lanes_value_and_sectors),
        cmocka_unit_test(loads_are_checked_again_after_a_wild_store),
        cmocka_unit_test(an_index_is_as_wide_and_as_old_as_the_ptx_says),
        cmocka_unit_test(laps_leave_what_single_instructions_do),
        cmocka_unit_test(lockstep_leaves_the_same_results_and_records),
        cmocka_unit_test(products_of_halves_are_those_of_the_general_arithmetic),
        cmocka_unit_test(a_block_inherits_no_register_or_local_memory),
        cmocka_unit_test(work_is_counted_up_to_the_instruction_that_stops_a_launch),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
