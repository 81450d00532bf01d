#include "assignment/schema.h"
#include "support/text.h"

#include "unit.h"

#define FILES                                                                                      \
    "'format': 1, 'inputs': ['a.raw'], 'expected': 'b.raw', 'type': 'vector', 'datasets': 'd'"
#define RULE(check)                                                                                \
    FILES ", 'rules': [{'name': 'r', 'checks': [{'measure': 1, 'at_most': 2}, " check "]}]"

static Failure check(const char *members) {
    OWNED char *text = text_format("{%s}", members);
    for (char *quote = text; (quote = strchr(quote, '\''));)
        *quote = '"';
    OWNED_JSON *json = cJSON_Parse(text);
    assert_non_null(json);
    Failure failure = {""};
    bool accepted = schema_check(json, &failure);
    assert_int_equal(accepted, !*failure.message);
    return failure;
}

TEST(accepts_what_the_guide_describes) {
    assert_string_equal(check("'format': 1").message, "");
    assert_string_equal(
        check(FILES ", 'tolerance': {'relative': 1e-6}, 'work': {'flops': 'answer.count'}").message,
        "");
    assert_string_equal(
        check(
            RULE(
                "{'measure': 'total.flops / input0.rows', 'at_least': 'case.n', 'kernels': 'any'}"))
            .message,
        "");
}

TEST(names_the_key_at_fault) {
    static const char *const faults[][2] = {
        {"'title': 't'", "\"format\" is missing"},
        {"'novelty': 1, 'format': 2", "\"format\": it must be the number 1"},
        {FILES ", 'time_limt': 5", "\"time_limt\" is not a key. Did you mean \"time_limit\"?"},
        {FILES ", 'time_limit': '5'", "\"time_limit\": it must be a number"},
        {FILES ", 'time_limit': 0", "\"time_limit\": it must be more than 0"},
        {FILES ", 'type': 'matrix'", "\"type\" is given twice"},
        {FILES ", 'generator': 'g'", "not both"},
        {FILES ", 'tolerance': {'relative': -1}", "\"tolerance.relative\""},
        {FILES ", 'tolerance': 0.1", "\"tolerance\": it must be an object"},
        {FILES ", 'points': {'findings': 5}", "\"points.answers\" is missing"},
        {FILES ", 'points': {'answers': 9, 'findings': 1}, 'toolchain': 'openacc'",
         "\"points.findings\": OpenACC programs draw no findings"},
        {FILES ", 'work': {'bytes': 'flops'}", "\"work.bytes\": there is no name 'flops'"},
        {FILES ", 'rules': [{'name': 'r', 'checks': []}]",
         "\"rules[0].checks\": it must be a list"},
        {"'format': 1, 'inputs': 'a.raw'", "\"inputs\": it must be a list"},
        {"'format': 1, 'inputs': ['a.raw', '../b.raw']", "\"inputs[1]\""},
        {"'format': 1, 'expected': 'b.raw', 'datasets': 'd'", "\"type\" is missing"},
        {"'format': 1, 'expected': 'b.raw', 'type': 'vectr'", "\"type\": "},
        {"'format': 1, 'inputs': ['a.raw']", "\"generator\" or \"datasets\" is missing"},
        {RULE("{'measure': 'global_lods', 'at_most': 1}"),
         "\"rules[0].checks[1].measure\": there is no name 'global_lods'"},
        {RULE("{'measure': 'input1.rows', 'at_most': 1}"), "there is no name 'input1.rows'"},
        {RULE("{'measure': 'flops'}"), "\"rules[0].checks[1]\": it needs \"at_least\""},
        {RULE("{'measure': 1, 'at_most': 1, 'kernels': 'all'}"), "\"rules[0].checks[1].kernels\""},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        Failure failure = check(faults[i][0]);
        assert_contains(failure.message, faults[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accepts_what_the_guide_describes),
        cmocka_unit_test(names_the_key_at_fault),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
