#include "assignment/expression.h"
#include "support/text.h"

#include "unit.h"

#include <stdlib.h>

static bool look_up(const char *name, const void *scope, double *value) {
    (void)scope;
    *value = 6;
    return strcmp(name, "input0.rows") == 0;
}

static double value_of(const char *text) {
    double value;
    Failure failure = {""};
    expression_evaluate(text, look_up, NULL, &value, &failure);
    assert_string_equal(failure.message, "");
    return value;
}

static void assert_refused(const char *text, const char *reason) {
    Failure failure;
    assert_false(expression_evaluate(text, look_up, NULL, &(double){0}, &failure));
    assert_contains(failure.message, reason);
}

TEST(follows_the_precedence_of_c) {
    assert_true(value_of("2 + 3 * 4") == 14);
    assert_true(value_of("10 - 3 - 2") == 5);
    assert_true(value_of("24 / input0.rows / 2") == 2);
    assert_true(value_of("-(1 + .5e1) * -2") == 12);
    assert_true(value_of("1 < 2 && 3 >= 4 || input0.rows == 6") == 1);
    assert_true(value_of("1 || 0 && 0") == 1);
    assert_true(value_of("2 <= 1 + 1 != 0") == 1);
}

TEST(has_functions_and_a_harmless_zero_over_zero) {
    assert_true(value_of(" max(min(1, 2), ceil(log2(input0.rows))) + floor(0.9) ") == 3);
    assert_true(value_of("0 / 0") == 0);
    assert_true(value_of("1 / 0") > 1e300);
}

TEST(says_what_is_wrong) {
    assert_refused("rows + 1", "no name 'rows'");
    assert_refused("sqrt(2)", "no function 'sqrt'");
    assert_refused("(1 + 2", "')' is missing");
    assert_refused("min(1)", "expected ','");
    assert_refused("2 input0.rows", "expected an operator");
    assert_refused("", "a number or a name is missing");
    char deep[5000] = "";
    memset(deep, '(', sizeof deep - 1);
    assert_refused(deep, "nested too deeply");
}

static char *random_tree(unsigned *seed, int depth, double *value) {
    if (depth == 0) {
        *value = rand_r(seed) % 9 + 1;
        return text_format("%g", *value);
    }
    double a, b;
    OWNED char *left = random_tree(seed, depth - 1, &a);
    OWNED char *right = random_tree(seed, rand_r(seed) % depth, &b);
    int which = rand_r(seed) % 3;
    *value = which == 0 ? a + b : which == 1 ? a - b : a * b;
    return text_format(which == 2 ? "%s%c%s" : "(%s %c %s)", left, "+-*"[which], right);
}

TEST(agrees_with_random_trees) {
    unsigned seed = 1;
    for (int i = 0; i < 1000; i++) {
        double expected;
        OWNED char *text = random_tree(&seed, 4, &expected);
        assert_true(value_of(text) == expected);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(follows_the_precedence_of_c),
        cmocka_unit_test(has_functions_and_a_harmless_zero_over_zero),
        cmocka_unit_test(says_what_is_wrong),
        cmocka_unit_test(agrees_with_random_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
