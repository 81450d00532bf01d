// docs/comparison.md gives the reason for each constant.
#include "libwb/compare.h"

#include "libwb/mismatch.h"

#include <float.h>
#include <math.h>

static const double DEFAULT_RELATIVE = 4e-5;
static const double SCALE_PER_RELATIVE = 0.25;
static const double EXACT_WHOLE_NUMBERS_BELOW = 1e5;
static const double DEFAULT_WORST_LEVELS = 6.5;
static const double DEFAULT_MEAN_LEVELS = 2;
static const double DEFAULT_VOLUME_LEVELS = 0.5;
// A level's worth of float is never exact, so a limit of one level must allow a little more.
static const double LEVEL_NOISE = 1e-3;

static double limit_or(wb_limit limit, double fallback) {
    return limit.given ? limit.value : fallback;
}

// What kind of data this is.

static bool is_whole(const wb_array *array) {
    for (size_t i = 0, count = wb_array_count(array); i < count; i++) {
        double value = wb_array_at(array, i);
        if (isfinite(value) && value != trunc(value))
            return false;
    }
    return true;
}

typedef struct {
    double largest;
    double typical; // as `largest`, without the top twentieth: a few outliers loosen nothing
} magnitudes;

static magnitudes measure(const wb_array *array) {
    enum { LOWEST = DBL_MIN_EXP - DBL_MANT_DIG, EXPONENTS = DBL_MAX_EXP - LOWEST };
    uint32_t by_exponent[EXPONENTS] = {0};
    size_t nonzero = 0;
    double largest = 0;
    for (size_t i = 0, count = wb_array_count(array); i < count; i++) {
        double size = fabs(wb_array_at(array, i));
        if (size == 0 || !isfinite(size))
            continue;
        by_exponent[ilogb(size) - LOWEST]++;
        nonzero++;
        largest = fmax(largest, size);
    }
    int top = EXPONENTS - 1;
    for (size_t above = 0; top > 0 && (above += by_exponent[top]) <= nonzero / 20;)
        top--;
    return (magnitudes){largest, fmin(largest, ldexp(2, top + LOWEST))};
}

// Whole numbers are taken to be exact, also as 1.25e+02.
static double printed_rounding(const wb_array *expected, bool whole) {
    bool rounded = expected->rounded && expected->decimals > (whole ? 1 : 0);
    return rounded ? 0.5 * pow(10, -expected->decimals) : 0;
}

static void set_number_rule(wb_comparison *result, const wb_tolerance *tolerance) {
    if (wb_element_is_integer(result->answer->element))
        return;
    magnitudes sizes = measure(result->expected);
    bool whole = is_whole(result->expected);
    bool by_default =
        !tolerance->relative.given && !tolerance->scale.given && !tolerance->absolute.given;
    if (by_default && whole && sizes.largest < EXACT_WHOLE_NUMBERS_BELOW &&
        is_whole(result->answer))
        return;
    result->relative = limit_or(tolerance->relative, DEFAULT_RELATIVE);
    double scale = limit_or(tolerance->scale, result->relative * SCALE_PER_RELATIVE);
    result->floor = fmax(scale * sizes.typical, limit_or(tolerance->absolute, 0));
    result->rounding = printed_rounding(result->expected, whole);
}

// One value.

static double clamp(double value) {
    return value < 0 ? 0 : value > 1 ? 1 : value;
}

// Infinite if only one side is a finite number. In levels for an image.
static double error_at(const wb_comparison *comparison, size_t index) {
    const wb_array *expected = comparison->expected, *answer = comparison->answer;
    if (wb_element_is_integer(expected->element) && wb_element_is_integer(answer->element))
        return (double)fabsl((long double)wb_array_integer_at(expected, index) -
                             (long double)wb_array_integer_at(answer, index));
    double wanted = wb_array_at(expected, index), actual = wb_array_at(answer, index);
    if (!isfinite(wanted) || !isfinite(actual))
        return wanted == actual || (isnan(wanted) && isnan(actual)) ? 0 : INFINITY;
    if (answer->element == WB_FLOAT32 && actual == (float)wanted)
        return 0;
    if (expected->content == WB_PICTURE) {
        bool overshoots = 255 * fabs(actual - clamp(actual)) > comparison->overshoot;
        return 255 * fabs(clamp(wanted) - (overshoots ? actual : clamp(actual)));
    }
    return fabs(wanted - actual);
}

static bool exceeds(const wb_comparison *comparison, size_t index, double error) {
    if (error == 0 || isinf(error))
        return error != 0;
    double relative = comparison->relative * fabs(wb_array_at(comparison->expected, index));
    return error > fmax(relative, comparison->floor) + comparison->rounding;
}

bool wb_value_differs(const wb_comparison *comparison, size_t index) {
    return exceeds(comparison, index, error_at(comparison, index));
}

static wb_mismatch mismatch_at(const wb_comparison *comparison, size_t index) {
    const wb_array *expected = comparison->expected;
    size_t pixel = index / expected->channels;
    return (wb_mismatch){index,
                         pixel / expected->columns,
                         pixel % expected->columns,
                         index % expected->channels,
                         wb_array_at(expected, index),
                         wb_array_at(comparison->answer, index)};
}

// All of them.

static void tally(wb_comparison *result) {
    result->count = wb_array_count(result->expected);
    double total = 0;
    for (size_t i = 0; i < result->count; i++) {
        double error = error_at(result, i);
        total += error;
        result->worst_error = fmax(result->worst_error, error);
        if (!exceeds(result, i, error))
            continue;
        if (result->mismatches++ == 0)
            result->first = mismatch_at(result, i);
    }
    result->mean_error = result->count ? total / (double)result->count : 0;
    result->outcome = result->mismatches ? WB_VALUES_DIFFER : WB_MATCH;
}

static void compare_numbers(wb_comparison *result, const wb_tolerance *tolerance) {
    set_number_rule(result, tolerance);
    tally(result);
}

static void compare_images(wb_comparison *result, const wb_tolerance *tolerance) {
    bool volume = result->expected->content == WB_VOLUME;
    double worst = volume ? DEFAULT_VOLUME_LEVELS : DEFAULT_WORST_LEVELS;
    result->floor = limit_or(tolerance->worst_levels, worst);
    result->rounding = LEVEL_NOISE;
    result->overshoot = limit_or(tolerance->overshoot_levels, INFINITY);
    tally(result);
    double mean = limit_or(tolerance->mean_levels, DEFAULT_MEAN_LEVELS);
    if (result->outcome != WB_MATCH || result->mean_error <= mean + LEVEL_NOISE)
        return;
    result->floor = mean;
    tally(result);
    result->outcome = WB_MEAN_DIFFERS;
}

static bool types_agree(const wb_array *expected, const wb_array *answer, wb_answer_type type) {
    bool integers = wb_element_is_integer(answer->element);
    switch (type) {
    case WB_ANSWER_ANY:
        return !integers || (expected->content == WB_NUMBERS && is_whole(expected));
    case WB_ANSWER_REALS:
    case WB_ANSWER_IMAGE:
        return !integers;
    case WB_ANSWER_TEXT:
        return wb_element_size(answer->element) == 1;
    default:
        return integers && wb_element_is_integer(expected->element);
    }
}

static bool is_vector(const wb_array *array) {
    return array->rank < 3 && (array->rows == 1 || array->columns == 1);
}

// A row and a column of the same length are the same answer, and so is an image as a table of
// its rows.
static bool shapes_agree(const wb_array *expected, const wb_array *answer) {
    if (wb_array_count(expected) != wb_array_count(answer))
        return false;
    if (is_vector(expected) && is_vector(answer))
        return true;
    return expected->rows == answer->rows &&
           (expected->columns == answer->columns || expected->rank < 3);
}

wb_comparison wb_compare(wb_array *expected, wb_array *answer, wb_answer_type type,
                         const wb_tolerance *tolerance) {
    if (type == WB_ANSWER_SORTED && types_agree(expected, answer, type)) {
        wb_array_sort(expected);
        wb_array_sort(answer);
    }
    wb_comparison result = {.expected = expected, .answer = answer};
    if (!types_agree(expected, answer, type))
        result.outcome = WB_TYPES_DIFFER;
    else if (!shapes_agree(expected, answer))
        result.outcome = WB_SHAPES_DIFFER;
    else if (expected->content != WB_NUMBERS)
        compare_images(&result, tolerance);
    else
        compare_numbers(&result, tolerance);
    wb_mismatch_describe(&result, type);
    return result;
}
