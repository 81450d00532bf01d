#include "judge/pattern.h"

#include "judge/moved.h"
#include "judge/region.h"
#include "support/text.h"

#include <math.h>

// Fewer values than this follow a pattern by chance.
enum { FEWEST_VALUES = 4 };

typedef struct {
    const wb_array *expected, *answer, *input;
    size_t count;
    double slack, factor;
} Values;

// What the answer would hold at an index, if the pattern were there.
typedef double Model(const Values *values, size_t index);

static double zero(const Values *values, size_t index) {
    (void)values, (void)index;
    return 0;
}

static double first_value(const Values *values, size_t index) {
    (void)index;
    return wb_array_at(values->answer, 0);
}

static double unchanged(const Values *values, size_t index) {
    return wb_array_at(values->input, index);
}

static double one_late(const Values *values, size_t index) {
    return index ? wb_array_at(values->expected, index - 1) : wb_array_at(values->answer, 0);
}

static double one_early(const Values *values, size_t index) {
    return index + 1 < values->count ? wb_array_at(values->expected, index + 1)
                                     : wb_array_at(values->answer, index);
}

static double transposed(const Values *values, size_t index) {
    size_t rows = values->expected->rows, columns = values->expected->columns;
    return wb_array_at(values->expected, index % rows * columns + index / rows);
}

static double scaled(const Values *values, size_t index) {
    return values->factor * wb_array_at(values->expected, index);
}

static bool fits(const Values *values, Model *model, double slack) {
    for (size_t i = 0; i < values->count; i++)
        if (!(fabs(wb_array_at(values->answer, i) - model(values, i)) <= slack))
            return false;
    return true;
}

static Values measure(const wb_comparison *comparison, const wb_array *input) {
    Values values = {comparison->expected, comparison->answer, input, comparison->count, 0, 0};
    double largest = 0;
    for (size_t i = 0; i < values.count; i++) {
        double expected = wb_array_at(values.expected, i);
        if (fabs(expected) > largest) {
            largest = fabs(expected);
            values.factor = wb_array_at(values.answer, i) / expected;
        }
    }
    values.slack = values.expected->content == WB_PICTURE ? 1.0 / 255 : 1e-5 * largest;
    return values;
}

static char *name_values(const Values *values) {
    if (fits(values, zero, 0))
        return text_copy("all zeros");
    if (values->count < FEWEST_VALUES)
        return NULL;
    if (fits(values, first_value, 0))
        return text_format("every value is %g", first_value(values, 0));
    if (values->input && wb_array_count(values->input) == values->count &&
        fits(values, unchanged, values->slack))
        return text_copy("the input, unchanged");
    if (fits(values, one_late, values->slack))
        return text_copy("the right values, each one place too late");
    if (fits(values, one_early, values->slack))
        return text_copy("the right values, each one place too early");
    if (values->expected->channels == 1 && values->expected->columns > 1 &&
        fits(values, transposed, values->slack))
        return text_copy("the right values, transposed");
    if (fabs(values->factor - 1) > 0.02 &&
        fits(values, scaled, values->slack * fabs(values->factor)))
        return text_format("every value is %.4g times the right one", values->factor);
    return NULL;
}

static const char *common_wrong_value(const wb_comparison *comparison) {
    bool zeros = true, not_numbers = true;
    for (size_t i = 0; i < comparison->count && (zeros || not_numbers); i++) {
        if (!wb_value_differs(comparison, i))
            continue;
        zeros &= wb_array_at(comparison->answer, i) == 0;
        not_numbers &= isnan(wb_array_at(comparison->answer, i)) != 0;
    }
    if (zeros)
        return "0";
    return not_numbers ? "NaN" : NULL;
}

Pattern pattern_find(const wb_comparison *comparison, const wb_array *input) {
    if (comparison->outcome != WB_VALUES_DIFFER && comparison->outcome != WB_MEAN_DIFFERS)
        return (Pattern){0};
    Values values = measure(comparison, input);
    char *whole = name_values(&values) ?: moved_name(comparison, values.slack);
    if (whole)
        return (Pattern){whole, .is_telling = !fits(&values, first_value, 0)};
    Pattern region = region_find(comparison);
    const char *common = common_wrong_value(comparison);
    if (!common)
        return region;
    OWNED char *where = region.name;
    region.name = where ? text_format("%s, left at %s", where, common)
                        : text_format("every wrong value is %s", common);
    return region;
}
