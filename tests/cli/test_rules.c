#include "assignment/assignment_json.h"
#include "judge/rules.h"
#include "judge/score.h"

#include "unit.h"

static Kernel kernels[] = {
    {.name = "first",
     .counts.of = {[COUNTER_LAUNCHES] = 2, [COUNTER_STREAMS] = 2, [COUNTER_GLOBAL_LOADS] = 100}},
    {.name = "gemm",
     .is_library_call = true,
     .counts.of = {[COUNTER_LAUNCHES] = 1,
                   [COUNTER_STREAMS] = 1,
                   [COUNTER_GLOBAL_LOADS] = 20,
                   [COUNTER_BANK_CONFLICTS] = 5}},
};
static const Checks RUN = {.reported = true,
                           .kernels = {kernels, COUNT_OF(kernels)},
                           .copied_bytes = {[COPY_TO_DEVICE] = 800},
                           .streams = 3};

static cJSON *parse(const char *quoted) {
    OWNED char *text = text_copy(quoted);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return allocated(cJSON_Parse(text));
}

static void assert_judged(Checks run, const char *checks, const char *wanted) {
    OWNED char *text = text_format("{'format': 1, 'expected': 'b.raw', 'type': 'vector', "
                                   "'datasets': 'd', 'rules': [{'name': 'rule', 'checks': [%s]}]}",
                                   checks);
    OWNED_JSON *json = parse(text);
    OWNED_ASSIGNMENT assignment;
    assert_true(assignment_from_json(json, "/lab", &assignment, &(Failure){0}));
    Sizes sizes = {.has_answer = true, .answer = {.count = 50}};
    RuleResult rule =
        rules_judge(&assignment, &(Evidence){&run, &run, &sizes, false}, &assignment.arena)
            .items[0];
    OWNED char *outcome = text_format("%s %s", OUTCOME_NAMES[rule.outcome], rule.message ?: "");
    assert_string_equal(outcome, wanted);
}

TEST(says_what_was_measured_and_wanted) {
    assert_judged(RUN,
                  "{'what': 'loads', 'measure': 'global_loads', 'at_most': '2 * answer.count'}",
                  "unmet loads: measured 120, wanted at most 100");
    assert_judged(RUN, "{'measure': 'global_loads', 'at_least': 120, 'at_most': 120}",
                  "met global_loads: measured 120, wanted at least 120");
    assert_judged(RUN,
                  "{'measure': 'launches', 'at_least': 1}, {'measure': 'streams', 'at_least': 4}",
                  "unmet streams: measured 3, wanted at least 4");
}

TEST(knows_the_whole_run) {
    assert_judged(RUN,
                  "{'what': 'n', 'measure': 'host_to_device_bytes + 10 * kernel_streams + "
                  "library_calls', 'at_least': 0}",
                  "met n: measured 821, wanted at least 0");
}

TEST(judges_kernel_by_kernel) {
    assert_judged(RUN, "{'measure': 'bank_conflicts', 'at_most': 0, 'kernels': 'each'}",
                  "unmet bank_conflicts in gemm: measured 5, wanted at most 0");
    assert_judged(RUN, "{'measure': 'bank_conflicts', 'at_most': 0, 'kernels': 'any'}",
                  "met bank_conflicts in first: measured 0, wanted at most 0");
    assert_judged(RUN,
                  "{'measure': 'bank_conflicts', 'at_most': 0, 'kernels': 'each', 'when': '2 * "
                  "global_loads > total.global_loads'}",
                  "met bank_conflicts in first: measured 0, wanted at most 0");
    assert_judged((Checks){.reported = true},
                  "{'measure': 'flops', 'at_least': 1, 'kernels': 'any'}",
                  "unmet flops: measured 0, wanted at least 1");
}

TEST(leaves_alone_what_does_not_apply) {
    assert_judged(RUN, "{'measure': 'flops', 'at_least': 1, 'when': 'answer.count > 50'}",
                  "unjudged ");
    assert_judged(RUN, "{'measure': 'flops', 'at_least': 'case.absent'}", "unjudged ");
}

// The marks of a program that passed its one dataset.
static void assert_marks(const char *toolchain, const char *wanted) {
    OWNED char *text = text_format("{'format': 1, 'toolchain': '%s'}", toolchain);
    OWNED_JSON *json = parse(text);
    OWNED_ASSIGNMENT assignment;
    assert_true(assignment_from_json(json, "/lab", &assignment, &(Failure){0}));
    CaseResult passed = {.status = STATUS_PASSED, .counted = true};
    Record record = {
        .status = STATUS_PASSED, .max_score = assignment.max_score, .cases = {&passed, 1}};
    score_record(&assignment, &record);
    OWNED_STRINGS marks = {0};
    FOR_EACH (mark, record.marks)
        strings_add(&marks, "%g %s", mark->points, mark->name);
    arena_free(&record.arena);
    OWNED char *joined = strings_join(&marks, ", ");
    assert_string_equal(joined, wanted);
}

TEST(no_mark_claims_a_check_that_was_not_made) {
    assert_marks("cuda", "90 Runs to its end, 10 No errors found");
    assert_marks("opencl", "90 Runs to its end, 10 No write found past a buffer's end");
    assert_marks("openacc", "100 Runs to its end");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_what_was_measured_and_wanted),
        cmocka_unit_test(knows_the_whole_run),
        cmocka_unit_test(judges_kernel_by_kernel),
        cmocka_unit_test(leaves_alone_what_does_not_apply),
        cmocka_unit_test(no_mark_claims_a_check_that_was_not_made),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
