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
    static const char *const keys[] = {"kernel_ms", "to_device_ms", "to_host_ms", "busy_ms"};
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
        OWNED_JSON *run = cJSON_CreateObject();
        assert_int_equal(trace_summarize(records, count, run), STATUS_PASSED);
        for (int kind = 0; kind < 4; kind++) {
            int expected = 0;
            for (int time = 0; time < 2 * SPAN; time++)
                expected += busy[kind][time];
            assert_int_equal(json_number(run, keys[kind]), expected);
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
    OWNED_JSON *run = cJSON_CreateObject();
    trace_summarize(records, COUNT_OF(records), run);
    OWNED char *kernels = cJSON_PrintUnformatted(json_get(run, "kernels"));
    assert_string_equal(kernels, "[{\"name\":\"scan\",\"launches\":2,\"ms\":3},"
                                 "{\"name\":\"f\",\"launches\":1,\"ms\":1},"
                                 "{\"name\":\"add\",\"launches\":1,\"ms\":1}]");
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
        OWNED_JSON *run = cJSON_CreateObject();
        assert_int_equal(trace_summarize(cases[i].records, cases[i].count, run), cases[i].status);
        assert_non_null(strstr(json_text(run, "message"), cases[i].words));
        assert_null(json_get(run, "kernel_ms"));
    }
}

static void the_median_ignores_a_slow_run(void **state) {
    (void)state;
    OWNED_JSON *result = cJSON_Parse("{\"runs\": [{\"kernel_ms\": 90, \"kernels\": \"slow\"},"
                                     "{\"kernel_ms\": 4, \"kernels\": \"upper\"},"
                                     "{\"kernel_ms\": 1, \"kernels\": \"quick\"},"
                                     "{\"kernel_ms\": 2, \"kernels\": \"lower\"}]}");
    spread_summarize(result);
    OWNED char *spread = cJSON_PrintUnformatted(json_get(result, "kernel_ms"));
    assert_string_equal(spread, "{\"median\":3,\"min\":1,\"max\":90}");
    assert_string_equal(json_text(result, "kernels"), "lower");
}

static void the_share_is_of_the_tighter_bound(void **state) {
    (void)state;
    const Work peak = {1e12, 1e13};
    OWNED_JSON *run = cJSON_Parse("{\"kernel_ms\": 2}");
    assert_int_equal(peak_compare(peak, (Work){0}, run), STATUS_PASSED);
    assert_null(json_get(run, "share"));

    assert_int_equal(peak_compare(peak, (Work){1e9, 1e9}, run), STATUS_PASSED);
    assert_near(json_number(run, "gb_per_second"), 500);
    assert_near(json_number(run, "gflop_per_second"), 500);
    assert_near(json_number(run, "share"), 0.5);

    assert_int_equal(peak_compare(peak, (Work){1e9, 1.5e10}, run), STATUS_PASSED);
    assert_near(json_number(run, "share"), 0.75);

    assert_int_equal(peak_compare(peak, (Work){.bytes = 2e10}, run), STATUS_RULE_UNMET);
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
