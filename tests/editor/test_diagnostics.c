#include "../cli/unit.h"
#include "compile/diagnostics.h"
#include "support/text.h"

static void nvccs_messages_take_the_gnu_form(void **state) {
    (void)state;
    static const char *const pairs[][2] = {
        {"a.cu(3): error: no\n", "a.cu:3: error: no\n"},
        {"my lab (1).cu(30): warning #177-D: unused", "my lab (1).cu:30: warning: unused [#177-D]"},
        {"a.cu(1): catastrophic error: stop", "a.cu:1: fatal error: stop"},
        {"a.cu(7): Error: from cicc", "a.cu:7: error: from cicc"},
        {"a.h(2): note #3328-D: why", "a.h:2: note: why [#3328-D]"},
        {"      puts(\"f(3): error: x\");", "      puts(\"f(3): error: x\");"},
        {"a.c:3:4: error: too few to f(2)\n\n", "a.c:3:4: error: too few to f(2)\n\n"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        OWNED char *rewritten = diagnostics_rewrite(pairs[i][0]);
        assert_string_equal(rewritten, pairs[i][1]);
    }
}

static void errors_and_warnings_are_found_with_their_lines(void **state) {
    (void)state;
    OWNED_ARENA arena = {0};
    Diagnostics found = diagnostics_parse("a b.cu:3: warning: one\n  x:1: error: quoted\n"
                                          "a.h:2: note: why\nb.c:14:9: fatal error: two\n",
                                          &arena);
    assert_int_equal(found.count, 2);
    assert_string_equal(found.items[0].file, "a b.cu");
    assert_false(found.items[0].is_error);
    assert_int_equal(found.items[1].line, 14);
    assert_true(found.items[1].is_error);
    assert_string_equal(found.items[1].message, "two");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nvccs_messages_take_the_gnu_form),
        cmocka_unit_test(errors_and_warnings_are_found_with_their_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
