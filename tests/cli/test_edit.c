#include "verify/edit.h"
#include "verify/expectation.h"

#include "unit.h"

static const char SOLUTION[] = "if (i < n)\n    c[i] = a[i];\nsync();\n";

static void assert_applied(const char *edits, const char *wanted) {
    Failure failure = {""};
    OWNED char *program = edit_apply(SOLUTION, edits, &failure);
    assert_contains(program ?: failure.message, wanted);
}

TEST(replaces_text_whatever_its_spacing) {
    assert_applied("# why\nexpect: defect\n- if (i < n) c[i]\n+ c[0]", "c[0] = a[i];\nsync();\n");
    assert_applied("- if (i <  n)\r\n- c[i]\r\n+ c[1]\r\n\r\n- sync();\r\n", "c[1] = a[i];\n\n");
    assert_applied("\xef\xbb\xbf- a[i]\n+ b[i]", "c[i] = b[i];");
    assert_applied("- a[i]\n+ b[i]\n- sync\n+ wait", "c[i] = b[i];\nwait();");
}

TEST(refuses_a_change_that_has_no_one_place) {
    assert_applied("- [i]\n+ [0]", "occurs 2 times");
    assert_applied("- absent", "occurs 0 times");
    assert_applied("+ alone", "no - line");
    assert_applied("expect: defect", "changes nothing");
}

// Each variant as "NAME:STATUS|STATUS|RULE|LEAST-MOST;".
static void assert_expects(const char *text, const char *wanted) {
    Failure failure = {""};
    OWNED_ARENA arena = {0};
    Expectations expectations;
    if (!expectations_read(text, &expectations, &arena, &failure)) {
        assert_contains(failure.message, wanted);
        return;
    }
    OWNED_STRINGS parts = {0};
    FOR_EACH (each, expectations) {
        strings_add(&parts, "%s:", each->variant ?: "");
        FOR_EACH (status, each->statuses)
            strings_add(&parts, "%s|", *status);
        FOR_EACH (rule, each->unmet_rules)
            strings_add(&parts, "%s|", *rule);
        if (each->has_score)
            strings_add(&parts, "%g-%g", each->least_score, each->most_score);
        strings_add(&parts, ";");
    }
    OWNED char *joined = strings_join(&parts, "");
    assert_string_equal(joined, wanted);
}

TEST(reads_the_statuses) {
    assert_expects("# we expect: little\r\nexpect: defect crashed\r\n", ":defect|crashed|;");
    assert_expects("\xef\xbb\xbf/* expect: timeout */", ":timeout|;");
    assert_expects("// expect: wrong_answer", "'wrong_answer', which is not");
    assert_expects("// expect: passed", "'passed', which is not");
    assert_expects("int main() {}", ":;");
}

TEST(reads_scores_rules_and_variants) {
    assert_expects("score: 22.5 \r\nunmet: Tiles are used\r\n", ":Tiles are used|22.5-22.5;");
    assert_expects("// variant: a\n// score: 55 to 70\n// variant: b\n// expect: defect",
                   "a:55-70;b:defect|;");
    assert_expects("score: high", "not a number or a range");
    assert_expects("score: 70 to 55", "not a number or a range");
    assert_expects("score: 22,5", "not a number or a range");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replaces_text_whatever_its_spacing),
        cmocka_unit_test(refuses_a_change_that_has_no_one_place),
        cmocka_unit_test(reads_the_statuses),
        cmocka_unit_test(reads_scores_rules_and_variants),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
