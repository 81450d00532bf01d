// Launches that wait for others: how they are set aside, and what order passes between them.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include <cmocka.h>

#include "check/vector_clock.h"
#include "rig.h"

// Word 0 is the flag, and word 1 the data.
#define KERNEL(name, body)                                                                         \
    ".entry " name "(.param .u64 memory) {\n.reg .b64 %m;\n.reg .b32 %a, %n;\n.reg .pred %p;\n"    \
    "ld.param.u64 %m, [memory]; mov.u32 %n, 0;\n.loc 1 1 1\n" body "\nret;\n}\n"
#define UNTIL_SET(read) "SPIN: " read " %a, [%m]; setp.eq.u32 %p, %a, 0; @%p bra SPIN;"
#define READ_DATA "\n.loc 1 2 1\nld.global.u32 %a, [%m+4];"

// clang-format off
static const char KERNELS[] =
    KERNEL("wait", UNTIL_SET("ld.volatile.global.u32") READ_DATA)
    KERNEL("wait_counting", UNTIL_SET("add.u32 %n, %n, 1; ld.volatile.global.u32"))
    KERNEL("wait_at_barriers", UNTIL_SET("bar.sync 0; bar.sync 0; bar.sync 0; ld.global.u32"))
    KERNEL("wait_with_fences", UNTIL_SET("membar.gl; ld.global.u32"))
    KERNEL("wait_asleep", UNTIL_SET("nanosleep.u32 10; ld.global.u32"))
    KERNEL("wait_past_the_cache", UNTIL_SET("ld.global.cv.u32"))
    KERNEL("wait_plainly", UNTIL_SET("ld.global.u32"))
    KERNEL("send", "st.global.u32 [%m+4], 7; membar.gl; st.volatile.global.u32 [%m], 1;")
    KERNEL("send_unfenced", "st.global.u32 [%m+4], 7; st.volatile.global.u32 [%m], 1;")
    KERNEL("write_data", "st.global.u32 [%m+4], 7;")
    KERNEL("fence_and_set", "membar.gl; st.volatile.global.u32 [%m], 1;");
// clang-format on

static void run_whole(rig *r, const char *kernel, int stream) {
    const open_launch launch = start_launch(r, kernel, 1, 1, stream);
    assert_int_equal(run_launch(r, launch), VGPU_FINISHED);
    end_launch(r, launch);
}

static void every_kind_of_waiting_gives_way_and_goes_on(void **state) {
    (void)state;
    static const struct {
        const char *kernel;
        vgpu_outcome outcome;
    } CASES[] = {{"wait", VGPU_STUCK},
                 {"wait_counting", VGPU_POLLING},
                 {"wait_at_barriers", VGPU_STUCK},
                 {"wait_with_fences", VGPU_STUCK},
                 {"wait_asleep", VGPU_STUCK},
                 {"wait_past_the_cache", VGPU_STUCK},
                 {"wait_plainly", VGPU_STUCK}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rig r = open_rig(KERNELS, 8);
        const open_launch first = start_launch(&r, CASES[i].kernel, 1, 32, 1);
        const open_launch second = start_launch(&r, CASES[i].kernel, 1, 1, 2);
        assert_int_equal(run_launch(&r, first), CASES[i].outcome);
        assert_int_equal(run_launch(&r, second), CASES[i].outcome);
        r.memory->bytes[0] = 1;
        assert_int_equal(run_launch(&r, first), VGPU_FINISHED);
        assert_int_equal(vgpu_launch_progress(first.launch).blocks_done, 1);
        assert_int_equal(vgpu_launch_progress(second.launch).blocks_done, 0);
        end_launch(&r, first);
        end_launch(&r, second);
        close_rig(&r);
    }
}

static void fill(rig *r, int word, int stream) {
    vgpu_begin_operation(r->checks, "cudaMemsetAsync", (vgpu_place){"test.cu", 3}, stream,
                         &r->streams[stream]);
    r->memory->bytes[4L * word] = 1;
    vgpu_observe_write(r->checks, r->memory, 4UL * word, 4);
    vgpu_end_operation(r->checks);
}

// Stream 1 waits for the flag and reads the data. A step with no kernel fills a word.
static void a_flag_brings_only_what_came_before_it(void **state) {
    (void)state;
    static const struct {
        struct {
            const char *kernel;
            int word, stream;
        } steps[2];
        bool races;
    } CASES[] = {
        {{{"write_data", 0, 2}, {"send", 0, 2}}, false},
        {{{"write_data", 0, 2}, {"send_unfenced", 0, 2}}, true},
        {{{"write_data", 0, 2}, {"fence_and_set", 0, 2}}, false},
        {{{"write_data", 0, 0}, {"fence_and_set", 0, 2}}, true},
        {{{NULL, 1, 2}, {"fence_and_set", 0, 2}}, false},
        {{{NULL, 1, 2}, {NULL, 0, 2}}, false},
        {{{NULL, 0, 2}, {NULL, 1, 2}}, true},
        {{{"write_data", 0, 2}, {NULL, 0, 2}}, false},
        {{{NULL, 1, 0}, {NULL, 0, 2}}, true},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        rig r = open_rig(KERNELS, 8);
        const open_launch waiting = start_launch(&r, "wait", 2, 40, 1);
        assert_int_equal(run_launch(&r, waiting), VGPU_STUCK);
        for (int n = 0; n < 2; n++) {
            if (CASES[i].steps[n].kernel)
                run_whole(&r, CASES[i].steps[n].kernel, CASES[i].steps[n].stream);
            else
                fill(&r, CASES[i].steps[n].word, CASES[i].steps[n].stream);
        }
        assert_int_equal(run_launch(&r, waiting), VGPU_FINISHED);
        end_launch(&r, waiting);
        assert_int_equal(racing_lines(&r), CASES[i].races ? 1 << 2 : 0);
        close_rig(&r);
    }
}

static void a_copy_is_remembered_behind_any_number_of_others(void **state) {
    (void)state;
    rig r = open_rig(KERNELS, 4000);
    for (int word = 1; word < 1000; word++)
        fill(&r, word, 2);
    run_whole(&r, "write_data", 1);
    assert_int_equal(racing_lines(&r), 1 << 1);
    close_rig(&r);
}

static void vector_clocks_agree_with_arrays(void **state) {
    (void)state;
    enum { CLOCKS = 6, ACTORS = 24, STEPS = 50000 };
    vgpu_vector_clock *clocks[CLOCKS] = {0};
    uint32_t times[CLOCKS][ACTORS] = {0};
    uint64_t random = 1, actors[ACTORS];
    for (int a = 0; a < ACTORS; a++)
        actors[a] = (uint64_t)random_below(&random, 1 << 20) << 44 * (a % 2) | a;
    for (uint32_t step = 1; step < STEPS; step++) {
        const uint32_t to = random_below(&random, CLOCKS), from = random_below(&random, CLOCKS);
        const uint32_t choice = random_below(&random, 8), actor = random_below(&random, ACTORS);
        const uint32_t time = random_below(&random, step);
        if (choice == 0)
            vgpu_vector_clear(&clocks[to]);
        else if (choice < 4)
            vgpu_vector_join(&clocks[to], clocks[from]);
        else
            vgpu_vector_raise(&clocks[to], actors[actor], (vgpu_epoch){.time = time});
        for (uint32_t a = 0; a < ACTORS; a++) {
            const uint32_t other = choice < 4 ? times[from][a] : a == actor ? time : 0;
            times[to][a] = choice == 0 ? 0 : times[to][a] > other ? times[to][a] : other;
            for (int c = 0; c < CLOCKS; c++)
                assert_int_equal(vgpu_epoch_of(clocks[c], actors[a]).time, times[c][a]);
        }
    }
    for (int c = 0; c < CLOCKS; c++)
        vgpu_vector_clear(&clocks[c]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_waiting_gives_way_and_goes_on),
        cmocka_unit_test(a_flag_brings_only_what_came_before_it),
        cmocka_unit_test(a_copy_is_remembered_behind_any_number_of_others),
        cmocka_unit_test(vector_clocks_agree_with_arrays),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
