// The one comparison of an answer with the expected one (docs/comparison.md).
#ifndef WB_LIBWB_COMPARE_H
#define WB_LIBWB_COMPARE_H

#include "libwb/array.h"
#include "libwb/error.h"

// What -t says that the answer is.
typedef enum {
    WB_ANSWER_ANY,      // no -t: the answer's own type decides
    WB_ANSWER_REALS,    // vector, matrix
    WB_ANSWER_INTEGERS, // integral_vector, histogram
    WB_ANSWER_SORTED,   // integral_vector/sorted: integers in any order
    WB_ANSWER_IMAGE,    // image
    WB_ANSWER_TEXT,     // text
} wb_answer_type;

bool wb_answer_type_parse(const char *name, wb_answer_type *type, wb_error *error);

// Reads an expected answer at full precision, and notes its decimals.
bool wb_read_expected(const char *path, wb_answer_type type, wb_array *expected, wb_error *error);

typedef struct {
    bool given;
    double value;
} wb_limit;

// All zeros is the default rule. A float may be off by the largest of the first three, plus half
// a unit of the expected file's last decimal if its values look rounded.
typedef struct {
    wb_limit relative;         // times the expected value
    wb_limit scale;            // times the size of the expected data's large values
    wb_limit absolute;         // whatever the value
    wb_limit worst_levels;     // for any one value of an image
    wb_limit mean_levels;      // over the whole image
    wb_limit overshoot_levels; // how far outside 0..1 a value is still clamped; by default, any
} wb_tolerance;

// Sets the limit whose field is called `name`. An unknown name or a negative value is an error.
bool wb_tolerance_set(wb_tolerance *tolerance, const char *name, double value, wb_error *error);
// Reads "relative=1e-6,absolute=0.01".
bool wb_tolerance_parse(const char *text, wb_tolerance *tolerance, wb_error *error);

typedef enum {
    WB_MATCH,
    WB_TYPES_DIFFER,
    WB_SHAPES_DIFFER,
    WB_VALUES_DIFFER,
    WB_MEAN_DIFFERS, // no one value of the image is too far off, but their mean is
} wb_outcome;

typedef struct {
    size_t index, row, column, channel;
    double expected, actual;
} wb_mismatch;

typedef struct {
    wb_outcome outcome;
    char message[512]; // for the student: where, expected against actual, and how many

    // The rest is set once types and shapes agree.
    size_t count, mismatches;
    wb_mismatch first;              // if there are mismatches
    double worst_error, mean_error; // over all values; in levels for an image

    // The rule as it applied to these arrays, for wb_value_differs.
    const wb_array *expected, *answer;
    double relative, floor, rounding, overshoot;
} wb_comparison;

// Under WB_ANSWER_SORTED this sorts both arrays. The result points to them.
wb_comparison wb_compare(wb_array *expected, wb_array *answer, wb_answer_type type,
                         const wb_tolerance *tolerance);

// Whether this value is one of the mismatches. Under WB_MEAN_DIFFERS, those are the values that
// are further off than the mean may be.
bool wb_value_differs(const wb_comparison *comparison, size_t index);

#endif
