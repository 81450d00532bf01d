// The arithmetic of `wb bench`: from the tracer's records to medians and shares.
#include "bench/peak.h"
#include "bench/spread.h"
#include "bench/trace.h"

#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define OPENED                                                                                     \
    { .kind = ACTIVITY_OPENED }
#define CLOSED                                                                                     \
    { .kind = ACTIVITY_CLOSED }
#define MS 1000000

static void assert_near(double actual, double expected) {
    assert_float_equal(actual, expected, 1e-6 * expected);
}

static void overlaps_count_once(void **state) {
    (void)state;
    enum { SPAN = 200, MOST = 12 };
    static const Figure figures[] = {FIGURE_KERNEL_MS, FIGURE_TO_DEVICE_MS, FIGURE_TO_HOST_MS,
                                     FIGURE_BUSY_MS};
    srand48(8);
    for (int trial = 0; trial < 500; trial++) {
        Activity records[MOST + 2] = {OPENED, CLOSED};
        bool busy[4][2 * SPAN] = {0};
        size_t count = 3 + lrand48() % MOST;
        for (size_t i = 2; i < count; i++) {
            uint64_t kind = i == 2 ? ACTIVITY_KERNEL : lrand48() % 3, start = 1 + lrand48() % SPAN;
            uint64_t end = start + 1 + lrand48() % (SPAN / 3);
            records[i] = (Activity){kind, start * MS, end * MS, "k"};
            for (uint64_t time = start; time < end; time++)
                busy[kind][time] = busy[3][time] = true;
        }
        OWNED_ARENA arena = {0};
        TimedRun run = trace_summarize(records, count, &arena);
        assert_int_equal(run.status, STATUS_PASSED);
        for (int kind = 0; kind < 4; kind++) {
            int expected = 0;
            for (int time = 0; time < 2 * SPAN; time++)
                expected += busy[kind][time];
            assert_int_equal(run.figures[figures[kind]], expected);
        }
    }
}

static void kernels_are_named_as_in_the_source(void **state) {
    (void)state;
    Activity records[] = {OPENED,
                          {ACTIVITY_KERNEL, 1 * MS, 2 * MS, "_Z4scanIfEvPT_"},
                          {ACTIVITY_KERNEL, 3 * MS, 5 * MS, "_Z4scanIiEvPT_"},
                          {ACTIVITY_KERNEL, 6 * MS, 7 * MS, "f"},
                          {ACTIVITY_KERNEL, 8 * MS, 9 * MS, "_ZN12_GLOBAL__N_13addEPf"},
                          CLOSED};
    OWNED_ARENA arena = {0};
    TimedRun run = trace_summarize(records, COUNT_OF(records), &arena);
    OWNED_STRINGS rows = {0};
    FOR_EACH (kernel, run.kernels)
        strings_add(&rows, "%d x %s in %g", kernel->launches, kernel->name, kernel->ms);
    OWNED char *kernels = strings_join(&rows, ", ");
    assert_string_equal(kernels, "2 x scan in 3, 1 x f in 1, 1 x add in 1");
}

static void doubtful_traces_give_no_time(void **state) {
    (void)state;
    const Activity kernel = {ACTIVITY_KERNEL, 1, 2, "k"};
    struct {
        Activity records[4];
        size_t count;
        Status status;
        const char *words;
    } cases[] = {
        {{OPENED, {ACTIVITY_TO_DEVICE, 1, 2, ""}, CLOSED}, 3, STATUS_RULE_UNMET, "No kernel"},
        {{OPENED, kernel}, 2, STATUS_RULE_UNMET, "_exit"},
        {{OPENED, kernel, {ACTIVITY_KERNEL, 5, 0, "k"}, CLOSED}, 4, STATUS_RULE_UNMET, "still"},
        {{OPENED, kernel, {ACTIVITY_KERNEL, 0, 0, "k"}, CLOSED}, 4, STATUS_RULE_UNMET, "still"},
        {{OPENED, {ACTIVITY_FAILED, 0, 0, "no rights"}}, 2, STATUS_GRADER_ERROR, "no rights"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OWNED_ARENA arena = {0};
        TimedRun run = trace_summarize(cases[i].records, cases[i].count, &arena);
        assert_int_equal(run.status, cases[i].status);
        assert_non_null(strstr(run.message, cases[i].words));
        assert_true(run.figures[FIGURE_KERNEL_MS] == 0);
    }
}

static TimedRun run_of(double kernel_ms) {
    return (TimedRun){.status = STATUS_PASSED, .figures = {[FIGURE_KERNEL_MS] = kernel_ms}};
}

static void the_median_ignores_a_slow_run(void **state) {
    (void)state;
    TimedRun runs[] = {run_of(90), run_of(4), run_of(1), run_of(2)};
    TimedCase timed = {.runs = {runs, COUNT_OF(runs)}};
    Spread spread = spread_of(&timed, FIGURE_KERNEL_MS);
    assert_near(spread.median, 3);
    assert_near(spread.min, 1);
    assert_near(spread.max, 90);
    assert_ptr_equal(spread_middle_run(&timed), &runs[3]);
}

static void the_share_is_of_the_tighter_bound(void **state) {
    (void)state;
    const Workload peak = {1e12, 1e13};
    OWNED_ARENA arena = {0};
    TimedRun run = run_of(2);
    peak_compare(peak, (Workload){0}, &run, &arena);
    assert_true(run.figures[FIGURE_SHARE] == 0);

    peak_compare(peak, (Workload){1e9, 1e9}, &run, &arena);
    assert_near(run.figures[FIGURE_GB_PER_SECOND], 500);
    assert_near(run.figures[FIGURE_GFLOP_PER_SECOND], 500);
    assert_near(run.figures[FIGURE_SHARE], 0.5);

    peak_compare(peak, (Workload){1e9, 1.5e10}, &run, &arena);
    assert_near(run.figures[FIGURE_SHARE], 0.75);
    assert_int_equal(run.status, STATUS_PASSED);

    // Tensor cores may be 20 times as quick as SGEMM, but nothing is 40 times.
    peak_compare(peak, (Workload){1e9, 4e11}, &run, &arena);
    assert_int_equal(run.status, STATUS_PASSED);
    TimedRun too_quick = run;
    peak_compare(peak, (Workload){1e9, 8e11}, &too_quick, &arena);
    assert_int_equal(too_quick.status, STATUS_RULE_UNMET);

    peak_compare(peak, (Workload){.bytes = 2e10}, &run, &arena);
    assert_int_equal(run.status, STATUS_RULE_UNMET);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlaps_count_once),
        cmocka_unit_test(kernels_are_named_as_in_the_source),
        cmocka_unit_test(doubtful_traces_give_no_time),
        cmocka_unit_test(the_median_ignores_a_slow_run),
        cmocka_unit_test(the_share_is_of_the_tighter_bound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
