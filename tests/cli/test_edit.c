#include "verify/edit.h"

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
    assert_applied("- a[i]\n+ b[i]\n- sync\n+ wait", "c[i] = b[i];\nwait();");
}

TEST(refuses_a_change_that_has_no_one_place) {
    assert_applied("- [i]\n+ [0]", "occurs 2 times");
    assert_applied("- absent", "occurs 0 times");
    assert_applied("+ alone", "no - line");
    assert_applied("expect: defect", "changes nothing");
}

static void assert_expects(const char *text, const char *wanted) {
    Failure failure = {""};
    OWNED_STRINGS statuses = {0};
    OWNED char *joined =
        edit_read_expected(text, &statuses, &failure) ? strings_join(&statuses, "|") : NULL;
    assert_contains(joined ?: failure.message, wanted);
}

TEST(reads_the_statuses) {
    assert_expects("# we expect: little\r\nexpect: defect crashed\r\n", "defect|crashed");
    assert_expects("\xef\xbb\xbf/* expect: timeout */", "timeout");
    assert_expects("// expect: wrong_answer", "'wrong_answer', which is not");
    assert_expects("// expect: passed", "'passed', which is not");
    assert_expects("int main() {}", "no line such as");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(replaces_text_whatever_its_spacing),
        cmocka_unit_test(refuses_a_change_that_has_no_one_place),
        cmocka_unit_test(reads_the_statuses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
