#include "libwb/mismatch.h"

#include "libwb/formats/number.h"

#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

typedef struct {
    char text[96];
} phrase;

__attribute__((format(printf, 2, 3))) static void say(wb_comparison *comparison, const char *format,
                                                      ...) {
    size_t used = strlen(comparison->message);
    va_list values;
    va_start(values, format);
    vsnprintf(comparison->message + used, sizeof comparison->message - used, format, values);
    va_end(values);
}

static phrase rounded(double value, int digits) {
    phrase number;
    *wb_print_rounded(number.text, value, digits) = '\0';
    return number;
}

// Six, or as many more as it takes to tell the two apart.
static int telling_digits(const wb_mismatch *mismatch) {
    int digits = 6;
    while (digits < DBL_DECIMAL_DIG && strcmp(rounded(mismatch->expected, digits).text,
                                              rounded(mismatch->actual, digits).text) == 0)
        digits++;
    return digits;
}

static phrase value_at(const wb_comparison *comparison, const wb_array *array, size_t index) {
    phrase number;
    double value = wb_array_at(array, index);
    if (wb_element_is_integer(array->element))
        *wb_print_integer(number.text, wb_array_integer_at(array, index)) = '\0';
    else if (value == trunc(value) && fabs(value) < 1e15)
        *wb_print_integer(number.text, (int64_t)value) = '\0';
    else
        number = rounded(value, telling_digits(&comparison->first));
    return number;
}

static phrase shape_of(const wb_array *array) {
    phrase shape;
    if (array->rank == 3)
        snprintf(shape.text, sizeof shape.text, "width %zu, height %zu and %zu channel%s",
                 array->columns, array->rows, array->channels, array->channels == 1 ? "" : "s");
    else if (array->rank == 2)
        snprintf(shape.text, sizeof shape.text, "%zu x %zu values", array->rows, array->columns);
    else
        snprintf(shape.text, sizeof shape.text, "%zu value%s", array->rows,
                 array->rows == 1 ? "" : "s");
    return shape;
}

static void say_place(wb_comparison *comparison) {
    const wb_array *expected = comparison->expected;
    const wb_mismatch *first = &comparison->first;
    if (expected->rank == 3)
        say(comparison, "Image pixels do not match at position (row %zu, column %zu, channel %zu).",
            first->row, first->column, first->channel);
    else if (expected->columns > 1 && comparison->answer->rank > 1)
        say(comparison,
            "The solution did not match the expected results at column %zu and row %zu.",
            first->column, first->row);
    else
        say(comparison, "The solution did not match the expected results at row %zu.",
            first->index);
}

static void say_values(wb_comparison *comparison) {
    size_t index = comparison->first.index;
    say_place(comparison);
    say(comparison, " Expecting %s but got %s.",
        value_at(comparison, comparison->expected, index).text,
        value_at(comparison, comparison->answer, index).text);
    if (comparison->count == 1)
        return;
    say(comparison, " %zu of %zu values differ%s", comparison->mismatches, comparison->count,
        comparison->mismatches == 1 ? "s" : "");
    if (comparison->outcome == WB_MEAN_DIFFERS)
        say(comparison, "; the image is %s levels off on average, where %s is allowed",
            rounded(comparison->mean_error, 3).text, rounded(comparison->floor, 3).text);
    else if (comparison->expected->content != WB_NUMBERS && isfinite(comparison->worst_error))
        say(comparison, ", by up to %s levels", rounded(comparison->worst_error, 3).text);
    say(comparison, ".");
}

static const char *wanted_type(const wb_comparison *comparison, wb_answer_type type) {
    if (type == WB_ANSWER_TEXT)
        return "characters";
    return wb_element_is_integer(comparison->expected->element) ? "integers" : "floats";
}

void wb_mismatch_describe(wb_comparison *comparison, wb_answer_type type) {
    switch (comparison->outcome) {
    case WB_MATCH:
        say(comparison, "Solution is correct.");
        break;
    case WB_TYPES_DIFFER:
        say(comparison, "The types differ: expecting %s but got an array of %s.",
            wanted_type(comparison, type), wb_element_name(comparison->answer->element));
        break;
    case WB_SHAPES_DIFFER:
        say(comparison, "The shapes differ: expecting %s but got %s.",
            shape_of(comparison->expected).text, shape_of(comparison->answer).text);
        break;
    default:
        say_values(comparison);
    }
}
