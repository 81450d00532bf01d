#include "support.h"

#include "libwb/compare.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define ARRAY(element, type, ...)                                                                  \
    wb_vector(element, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type))
#define FLOATS(...) ARRAY(WB_FLOAT32, float, __VA_ARGS__)
#define INTS(...) ARRAY(WB_INT32, int, __VA_ARGS__)

static wb_comparison last;

// `table` is the expected answer, as a csv file holds it.
static bool passes_with(const char *limits, const char *type_name, const char *table,
                        wb_array answer) {
    wb_error error;
    wb_tolerance tolerance = {0};
    wb_answer_type type = WB_ANSWER_ANY;
    wb_array expected;
    assert_true(!limits || wb_tolerance_parse(limits, &tolerance, &error));
    assert_true(!type_name || wb_answer_type_parse(type_name, &type, &error));
    assert_true(wb_read_expected(save("e.csv", table, strlen(table)), type, &expected, &error));
    last = wb_compare(&expected, &answer, type, &tolerance);
    wb_array_free(&expected);
    return last.outcome == WB_MATCH;
}

static bool passes(const char *table, wb_array answer) {
    return passes_with(NULL, "vector", table, answer);
}

TEST(errors_that_a_fixed_tolerance_hides_fail) {
    assert_false(passes("59.000000,12.345678", FLOATS(59, 12.495678f)));
    assert_false(passes("0.004,0.0041,0.0039", FLOATS(0, 0, 0)));
    assert_false(passes("4e-09,5e-09", FLOATS(0, 0)));
    assert_false(passes("4.1,4.3", FLOATS(4.1f, 4.4f)));
    assert_false(passes("0,0", FLOATS(0, 0.001f)));
}

TEST(rounding_in_a_right_answer_passes) {
    assert_true(passes("100000000", FLOATS(100000008)));
    assert_true(passes("500000", FLOATS(500008)));
    assert_true(passes("1.23457e+06,123457,0.333333", FLOATS(1234567, 123456.7f, 1.0f / 3)));
    assert_true(passes("0.33,0.67,1.00", FLOATS(1.0f / 3, 2.0f / 3, 1.004f)));
    assert_true(passes("642.123456,0.000001", FLOATS(642.1237f, 0.0003f)));
    assert_true(passes("3,7", FLOATS(3.0000002f, 7)));
}

static float tree_sum(const float *values, size_t count) {
    return count == 1
               ? values[0]
               : tree_sum(values, count / 2) + tree_sum(values + count / 2, count - count / 2);
}

TEST(a_tree_sum_passes_for_a_sum_in_order) {
    static float values[1000000];
    for (uint64_t round = 0, seed = 1; round < 5; round++) {
        float in_order = 0;
        for (size_t i = 0; i < COUNT(values); i++)
            in_order += values[i] = (float)(next_random(&seed) >> 40) / (1 << 24);
        char table[32];
        snprintf(table, sizeof table, "%g", in_order);
        assert_true(passes(table, FLOATS(tree_sum(values, COUNT(values)))));
        assert_false(passes(table, FLOATS(tree_sum(values, COUNT(values) - 64))));
    }
}

TEST(whole_numbers_add_no_rounding) {
    assert_false(passes("3,7", FLOATS(3.04f, 7)));
    assert_false(passes("3.0,7.0", FLOATS(3.04f, 7)));
    assert_false(passes("63000", FLOATS(62999)));
    assert_true(passes("63000", FLOATS(62999.5f)));
}

TEST(typed_numbers_add_no_rounding) {
    assert_false(passes("0.1", FLOATS(0.14f)));
    assert_false(passes("0.1,25.5,3", FLOATS(0.14f, 25.5f, 3)));
    assert_false(passes("-0.01,0.02", FLOATS(-0.014f, 0.02f)));
    assert_false(passes("0.001,0.25", FLOATS(0.0014f, 0.25f)));
    assert_false(passes("1e-05", FLOATS(1.4e-5f)));
    assert_false(passes("2.5e-05", FLOATS(2.54e-5f)));
    assert_true(passes("0.1,1e-05,0.3", FLOATS(0.1f, 1e-5f, 0.1f + 0.2f)));
}

TEST(printed_numbers_add_half_their_last_decimal) {
    assert_true(passes("0.10", FLOATS(0.104f)));
    assert_false(passes("0.10", FLOATS(0.106f)));
    assert_true(passes("0.01,0.67,0.5", FLOATS(0.014f, 2.0f / 3, 0.496f)));
    assert_true(passes("0.000000", FLOATS(4e-7f)));
    assert_true(passes("1.00e-05", FLOATS(1.004e-5f)));
    assert_false(passes("1.00e-05", FLOATS(1.006e-5f)));
}

TEST(an_outlier_does_not_loosen_the_rest) {
    wb_array answer = FLOATS(1e9f, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0.9f);
    assert_false(passes("1e9,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1", answer));
}

TEST(infinity_and_nan_match_only_themselves) {
    assert_true(passes("inf,-inf,nan", FLOATS(INFINITY, -INFINITY, NAN)));
    assert_false(passes("inf", FLOATS(-INFINITY)));
    assert_false(passes("inf", FLOATS(3e38f)));
    assert_false(passes("inf,1.5", FLOATS(INFINITY, 2)));
    assert_false(passes("1.5", FLOATS(NAN)));
    assert_false(passes("nan", FLOATS(0)));
    assert_false(passes("1e50", FLOATS(INFINITY)));
}

TEST(integers_are_exact) {
    assert_true(passes_with(NULL, "integral_vector", "1,2000000000", INTS(1, 2000000000)));
    assert_false(passes_with("absolute=5", "integral_vector", "2000000001", INTS(2000000000)));
    assert_false(passes_with(NULL, NULL, "2000000001", INTS(2000000000)));
    assert_false(passes_with(NULL, "integral_vector", "9007199254740993",
                             ARRAY(WB_INT64, int64_t, 9007199254740992)));
    assert_false(passes_with(NULL, "histogram", "300", ARRAY(WB_UINT8, uint8_t, 44)));
}

TEST(every_bin_of_a_histogram_counts) {
    char table[2 * 256 + 1] = "";
    uint8_t bins[256] = {0};
    for (size_t i = 0; i < COUNT(bins); i++)
        memcpy(table + 2 * i, "9\n", 2);
    memset(bins, 9, 64);
    assert_false(passes_with(NULL, "histogram", table, wb_vector(WB_UINT8, bins, 256)));
    assert_contains(last.message, "at row 64. Expecting 9 but got 0. 192 of 256 values differ.");
}

TEST(sorted_takes_any_order_of_the_same_values) {
    assert_true(passes_with(NULL, "Integral_Vector/Sorted", "2,-1,2", INTS(2, 2, -1)));
    assert_false(passes_with(NULL, "integral_vector/sorted", "2,-1,2", INTS(-1, 2, -1)));
    assert_false(passes_with(NULL, "integral_vector", "2,1", INTS(1, 2)));
}

TEST(types_must_agree) {
    assert_false(passes("1,2", INTS(1, 2)));
    assert_string_equal(last.message,
                        "The types differ: expecting floats but got an array of int.");
    assert_false(passes_with(NULL, "integral_vector", "1,2", FLOATS(1, 2)));
    assert_int_equal(last.outcome, WB_TYPES_DIFFER);
    assert_false(passes_with(NULL, NULL, "1.5", INTS(1)));
    assert_int_equal(last.outcome, WB_TYPES_DIFFER);
    assert_true(passes_with(NULL, NULL, "1,2", INTS(1, 2)));
}

TEST(shapes_must_agree) {
    float values[] = {1, 2, 3, 4, 5, 6};
    assert_true(passes("1,2,3,4", wb_matrix(WB_FLOAT32, values, 1, 4)));
    assert_true(passes("1,2,3,4", wb_matrix(WB_FLOAT32, values, 4, 1)));
    assert_false(passes("1,2,3,4", wb_vector(WB_FLOAT32, values, 0)));
    assert_false(passes("1,2,3\n4,5,6", wb_matrix(WB_FLOAT32, values, 3, 2)));
    assert_string_equal(last.message,
                        "The shapes differ: expecting 2 x 3 values but got 3 x 2 values.");
}

TEST(a_mismatch_says_where_and_how_much) {
    assert_false(
        passes("1,2,3.5\n4,5,6", wb_matrix(WB_FLOAT32, (float[]){1, 2, 3.25f, 4, 0, 6}, 2, 3)));
    assert_string_equal(last.message,
                        "The solution did not match the expected results at column 2 and row 0. "
                        "Expecting 3.5 but got 3.25. 2 of 6 values differ.");
    assert_int_equal(last.first.index, 2);
    assert_true(last.worst_error == 5);
    assert_false(passes("16.7200009", FLOATS(0.1f)));
    assert_string_equal(strstr(last.message, "Expecting"), "Expecting 16.72 but got 0.1.");
    assert_false(passes_with("relative=0", "vector", "1.50000001", FLOATS(1.500001f)));
    assert_contains(last.message, "Expecting 1.5 but got 1.500001.");
}

TEST(a_tolerance_can_be_set) {
    assert_true(passes_with("absolute=0.2", "vector", "1,2", FLOATS(1.15f, 2)));
    assert_true(passes_with("relative=0.01", "vector", "100,200", FLOATS(101, 198)));
    assert_false(passes_with("relative=1e-7", "vector", "100000000", FLOATS(100000016)));
    assert_true(passes_with("relative=0, scale=0", "vector", "0.1,1e-20", FLOATS(0.1f, 1e-20f)));
    wb_error error;
    assert_false(wb_tolerance_parse("relatve=1", &(wb_tolerance){0}, &error));
    assert_contains(error.message, "unknown tolerance \"relatve\"");
    assert_false(wb_tolerance_parse("relative=-1", &(wb_tolerance){0}, &error));
    assert_false(wb_tolerance_parse("0.1", &(wb_tolerance){0}, &error));
}

enum { SIDE = 32, PIXELS = SIDE * SIDE };

static float expected_pixels[PIXELS], answer_pixels[PIXELS];
static wb_array expected_image, answer_image;

// The first `count` pixels are off by `levels`, and the others by `rest`.
static bool image_passes(size_t count, float levels, float rest, wb_tolerance tolerance) {
    for (size_t i = 0; i < PIXELS; i++) {
        expected_pixels[i] = (float)(30 + i * 37 % 190) / 255;
        answer_pixels[i] = expected_pixels[i] + (i < count ? levels : rest) / 255;
    }
    expected_image = wb_picture(WB_FLOAT32, expected_pixels, SIDE, SIDE, 1);
    answer_image = wb_picture(WB_FLOAT32, answer_pixels, SIDE, SIDE, 1);
    last = wb_compare(&expected_image, &answer_image, WB_ANSWER_IMAGE, &tolerance);
    return last.outcome == WB_MATCH;
}

TEST(images_are_judged_by_worst_and_mean_levels) {
    const wb_tolerance usual = {0};
    assert_true(image_passes(PIXELS / 4, 3.3f, -0.77f, usual));
    assert_true(image_passes(SIDE, 6, 1, usual));
    assert_false(image_passes(0, 0, 22, usual));
    assert_false(image_passes(1, NAN, 0, usual));
    assert_false(image_passes(1, INFINITY, 0, usual));
    assert_false(image_passes(SIDE, 10, 0, usual));
    assert_contains(last.message,
                    "Image pixels do not match at position (row 0, column 0, channel 0).");
    assert_contains(last.message, "32 of 1024 values differ, by up to 10 levels.");
    assert_true(wb_value_differs(&last, SIDE - 1));
    assert_false(wb_value_differs(&last, SIDE));
    assert_false(image_passes(0, 0, 3, usual));
    assert_contains(last.message, "3 levels off on average, where 2 is allowed");
}

TEST(an_assignment_may_be_stricter_about_images) {
    const wb_tolerance one_level = {.worst_levels = {true, 1}};
    assert_true(image_passes(0, 0, 1, one_level));
    assert_false(image_passes(1, 1.1f, 0, one_level));
}

TEST(the_unblurred_input_fails_for_a_blur) {
    assert_true(image_passes(0, 0, 0, (wb_tolerance){0}));
    for (size_t i = 1; i + 1 < PIXELS; i++)
        expected_pixels[i] = (answer_pixels[i - 1] + answer_pixels[i] + answer_pixels[i + 1]) / 3;
    assert_int_equal(
        wb_compare(&expected_image, &answer_image, WB_ANSWER_IMAGE, &(wb_tolerance){0}).outcome,
        WB_VALUES_DIFFER);
}

TEST(pictures_are_clamped_and_volumes_are_not) {
    wb_array answer = wb_picture(WB_FLOAT32, (float[]){-3, 200}, 1, 1, 2);
    wb_array picture = wb_picture(WB_FLOAT32, (float[]){0, 1}, 1, 1, 2);
    wb_array volume = wb_volume(WB_FLOAT32, (float[]){-3, 201}, 1, 1, 2);
    const wb_tolerance usual = {0};
    assert_int_equal(wb_compare(&picture, &answer, WB_ANSWER_IMAGE, &usual).outcome, WB_MATCH);
    assert_int_equal(wb_compare(&volume, &answer, WB_ANSWER_IMAGE, &usual).mismatches, 1);
    const wb_tolerance near = {.overshoot_levels = {true, 1}};
    wb_array just_outside = wb_picture(WB_FLOAT32, (float[]){-0.003f, 1.003f}, 1, 1, 2);
    assert_int_equal(wb_compare(&picture, &answer, WB_ANSWER_IMAGE, &near).mismatches, 2);
    assert_int_equal(wb_compare(&picture, &just_outside, WB_ANSWER_IMAGE, &near).mismatches, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(errors_that_a_fixed_tolerance_hides_fail),
        cmocka_unit_test(rounding_in_a_right_answer_passes),
        cmocka_unit_test(a_tree_sum_passes_for_a_sum_in_order),
        cmocka_unit_test(whole_numbers_add_no_rounding),
        cmocka_unit_test(typed_numbers_add_no_rounding),
        cmocka_unit_test(printed_numbers_add_half_their_last_decimal),
        cmocka_unit_test(an_outlier_does_not_loosen_the_rest),
        cmocka_unit_test(infinity_and_nan_match_only_themselves),
        cmocka_unit_test(integers_are_exact),
        cmocka_unit_test(every_bin_of_a_histogram_counts),
        cmocka_unit_test(sorted_takes_any_order_of_the_same_values),
        cmocka_unit_test(types_must_agree),
        cmocka_unit_test(shapes_must_agree),
        cmocka_unit_test(a_mismatch_says_where_and_how_much),
        cmocka_unit_test(a_tolerance_can_be_set),
        cmocka_unit_test(images_are_judged_by_worst_and_mean_levels),
        cmocka_unit_test(an_assignment_may_be_stricter_about_images),
        cmocka_unit_test(the_unblurred_input_fails_for_a_blur),
        cmocka_unit_test(pictures_are_clamped_and_volumes_are_not),
    };
    return RUN_TESTS(tests);
}
