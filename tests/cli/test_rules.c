#include "assignment/assignment_json.h"
#include "judge/rules.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_what_was_measured_and_wanted),
        cmocka_unit_test(knows_the_whole_run),
        cmocka_unit_test(judges_kernel_by_kernel),
        cmocka_unit_test(leaves_alone_what_does_not_apply),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
