#include "judge/rules.h"
#include "support/text.h"

#include "unit.h"

static const char RUN[] =
    "{'streams': 3, 'copies': {'host_to_device_bytes': 800}, 'kernels': ["
    "{'name': 'first', 'launches': 2, 'streams': 2, 'global_loads': 100, 'bank_conflicts': 0},"
    "{'name': 'gemm', 'library': true, 'launches': 1, 'streams': 1, 'global_loads': 20, "
    "'bank_conflicts': 5}]}";

static cJSON *parse(const char *quoted) {
    OWNED char *text = text_copy(quoted);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    return allocated(cJSON_Parse(text));
}

static void assert_judged(const char *run_text, const char *checks, const char *wanted) {
    OWNED char *rules_text = text_format("[{'name': 'rule', 'checks': [%s]}]", checks);
    OWNED_JSON *rules = parse(rules_text);
    OWNED_JSON *run = parse(run_text);
    OWNED_JSON *sizes = parse("{'answer.count': 50}");
    OWNED_JSON *judged = rules_judge(rules, run, sizes);
    OWNED char *outcome = text_format("%s %s", json_text(judged->child, "status"),
                                      json_text(judged->child, "message"));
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
    assert_judged("{}", "{'measure': 'flops', 'at_least': 1, 'kernels': 'any'}",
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
