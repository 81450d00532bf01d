#include "judge/pattern.h"
#include "support/text.h"

#include "unit.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS = 48, COLUMNS = 64, COUNT = ROWS * COLUMNS };

static float input[COUNT], right[COUNT], answer[COUNT];

static int fill(void **state) {
    (void)state;
    unsigned seed = 1;
    for (int i = 0; i < COUNT; i++) {
        input[i] = (float)(rand_r(&seed) % 1000 + 1);
        right[i] = (float)(rand_r(&seed) % 100000 + 1);
    }
    return 0;
}

static void assert_pattern(size_t rows, const char *wanted) {
    wb_array first = wb_matrix(WB_FLOAT32, input, rows, COUNT / rows);
    wb_array expected = first, actual = first;
    expected.data = right;
    actual.data = answer;
    wb_comparison comparison = wb_compare(&expected, &actual, WB_ANSWER_REALS, &(wb_tolerance){0});
    OWNED char *name = pattern_find(&comparison, &first).name;
    assert_string_equal(name ?: "none", wanted);
}

// `value` may use i, row and column.
#define ANSWER(value)                                                                              \
    for (int row = 0, i = 0; row < ROWS; row++)                                                    \
        for (int column = 0; column < COLUMNS; column++, i++)                                      \
    answer[i] = (value)
#define WRONG_WHERE(condition) ANSWER(right[i] + ((condition) ? 500 : 0))
#define VECTOR(name) assert_pattern(COUNT, name)
#define MATRIX(name) assert_pattern(ROWS, name)

TEST(names_what_the_values_are) {
    ANSWER(0);
    VECTOR("all zeros");
    ANSWER(7);
    VECTOR("every value is 7");
    ANSWER(input[i]);
    VECTOR("the input, unchanged");
    ANSWER(i ? right[i - 1] : 0);
    VECTOR("the right values, each one place too late");
    ANSWER(2 * right[i]);
    VECTOR("every value is 2 times the right one");
    ANSWER(right[i % ROWS * COLUMNS + i / ROWS]);
    MATRIX("the right values, transposed");
    ANSWER(NAN);
    VECTOR("every wrong value is NaN");
}

TEST(names_parts_of_a_vector) {
    ANSWER(i < COUNT - 40 ? right[i] : 0);
    VECTOR("only the last 40 values, left at 0");
    WRONG_WHERE(i >= 256);
    VECTOR("all but the first 256 values");
    WRONG_WHERE(i == 0);
    VECTOR("only the first value");
    WRONG_WHERE(i % 256 == 255);
    VECTOR("one value in every 256, from value 255");
}

TEST(names_parts_of_a_matrix) {
    WRONG_WHERE(row == 0 || column == 0 || row == ROWS - 1 || column == COLUMNS - 1);
    MATRIX("only the border");
    WRONG_WHERE(row < 2 || column < 2 || row >= ROWS - 2 || column >= COLUMNS - 2);
    MATRIX("only the border, 2 wide");
    WRONG_WHERE(row == ROWS - 1);
    MATRIX("only the last row");
    WRONG_WHERE(column >= 48);
    MATRIX("only the last 16 columns");
    WRONG_WHERE(row >= 16 || column >= 16);
    MATRIX("all but the top left 16 rows by 16 columns");
    WRONG_WHERE(row % 16 == 0 || row % 16 == 15 || column % 16 == 0 || column % 16 == 15);
    MATRIX("only at the edges of 16 x 16 tiles");
}

TEST(names_values_that_have_moved) {
    ANSWER(row + 2 < ROWS && column + 1 < COLUMNS ? right[i + 2 * COLUMNS + 1] : 0);
    MATRIX("the right values, shifted by 2 rows up and 1 column to the left");
    ANSWER(column >= 3 ? right[i - 3] : 7);
    MATRIX("the right values, shifted by 3 columns to the right");
    ANSWER(i >= 5 ? right[i - 5] : 0);
    VECTOR("the right values, shifted by 5 places: each is too late");
    ANSWER(right[i * 7 % COUNT]);
    VECTOR("the right values, in the wrong order");
    answer[1] += 500;
    answer[2] -= 500;
    VECTOR("none");
}

TEST(names_stripes_and_tiles_of_any_size) {
    WRONG_WHERE(i >= 512 && i % 512 >= 256);
    VECTOR("stripes: 256 values in every 512, from value 768");
    WRONG_WHERE(column % 10 >= 7);
    MATRIX("stripes: 3 columns in every 10, from column 7");
    WRONG_WHERE(row % 8 >= 4);
    MATRIX("stripes: 4 rows in every 8, from row 4");
    WRONG_WHERE((row + 2) % 12 < 4 || (column + 2) % 12 < 4);
    MATRIX("only at the edges of 12 x 12 tiles");
    // Every cell of a thin matrix is near an edge of some tile.
    WRONG_WHERE(true);
    assert_pattern(3, "none");
}

TEST(sees_no_pattern_in_noise) {
    WRONG_WHERE(row % 16 >= 2);
    MATRIX("none");
    unsigned seed = 2;
    for (int percent = 2; percent < 100; percent++) {
        WRONG_WHERE(rand_r(&seed) % 100 < percent);
        VECTOR("none");
        MATRIX("none");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_what_the_values_are),
        cmocka_unit_test(names_parts_of_a_vector),
        cmocka_unit_test(names_parts_of_a_matrix),
        cmocka_unit_test(names_values_that_have_moved),
        cmocka_unit_test(names_stripes_and_tiles_of_any_size),
        cmocka_unit_test(sees_no_pattern_in_noise),
    };
    return cmocka_run_group_tests(tests, fill, NULL);
}
