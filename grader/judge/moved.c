#include "judge/moved.h"

#include "support/text.h"

#include <math.h>
#include <stdlib.h>

// How far to look: as far as a halo in a plane, and as a warp in a vector.
enum { FARTHEST_IN_PLANE = 8, FARTHEST_IN_VECTOR = 32 };
enum { FEWEST_VALUES = 16, MOST_SAMPLES = 4096, FEWEST_REORDERED = 4 };
// Near the border a shifted answer may differ for other reasons too.
static const double SHARE_SHIFTED = 0.9, SHARE_UNSHIFTED = 0.5;

// The answer holds at each cell what belongs this many rows and columns further on.
typedef struct {
    long rows, columns;
} Shift;

// The share of values that agree with the shift. It is 0 if the shift leaves too few to compare, or
// if most of them are right as they stand.
static double agreement(const wb_comparison *comparison, Shift shift, double slack) {
    const wb_array *expected = comparison->expected;
    const long rows = (long)expected->rows, columns = (long)expected->columns;
    const long channels = (long)expected->channels;
    // An odd step, so that the samples do not all fall in one column of a round width.
    const size_t step = comparison->count / MOST_SAMPLES | 1;
    const double most_misses = (1 - SHARE_SHIFTED) * (double)comparison->count / (double)step;
    size_t sampled = 0, compared = 0, shifted = 0, unshifted = 0;
    for (size_t i = 0; i < comparison->count; i += step, sampled++) {
        long row = (long)i / channels / columns + shift.rows;
        long column = (long)i / channels % columns + shift.columns;
        if (row < 0 || row >= rows || column < 0 || column >= columns)
            continue;
        size_t source = (row * columns + column) * channels + (long)i % channels;
        compared++;
        shifted +=
            fabs(wb_array_at(comparison->answer, i) - wb_array_at(expected, source)) <= slack;
        unshifted += !wb_value_differs(comparison, i);
        if ((double)(compared - shifted) > most_misses)
            return 0;
    }
    if (compared < FEWEST_VALUES || 2 * compared < sampled ||
        (double)unshifted > SHARE_UNSHIFTED * (double)compared)
        return 0;
    return (double)shifted / (double)compared;
}

static char *describe_shift(const wb_array *shape, Shift shift) {
    const long down = labs(shift.rows), across = labs(shift.columns);
    if (shape->columns == 1 || (shape->rows == 1 && shape->channels == 1))
        return text_format("the right values, shifted by %ld place%s: each is too %s",
                           down + across, text_plural(down + across),
                           shift.rows + shift.columns > 0 ? "early" : "late");
    const bool is_picture = shape->content == WB_PICTURE;
    OWNED_STRINGS parts = {0};
    if (down)
        strings_add(&parts, "%ld %s%s %s", down, is_picture ? "pixel" : "row", text_plural(down),
                    shift.rows > 0 ? "up" : "down");
    if (across)
        strings_add(&parts, "%ld %s%s to the %s", across, is_picture ? "pixel" : "column",
                    text_plural(across), shift.columns > 0 ? "left" : "right");
    OWNED char *moves = strings_join(&parts, " and ");
    return text_format("the right values, shifted by %s", moves);
}

static long farthest(size_t size, size_t other_size) {
    if (size == 1)
        return 0;
    return other_size == 1 ? FARTHEST_IN_VECTOR : FARTHEST_IN_PLANE;
}

static char *name_shift(const wb_comparison *comparison, double slack) {
    const wb_array *shape = comparison->expected;
    const long rows = farthest(shape->rows, shape->columns);
    const long columns = farthest(shape->columns, shape->rows);
    if ((double)comparison->mismatches < SHARE_UNSHIFTED / 2 * (double)comparison->count)
        return NULL;
    Shift best = {0};
    double best_share = 0;
    for (Shift shift = {.rows = -rows}; shift.rows <= rows; shift.rows++) {
        for (shift.columns = -columns; shift.columns <= columns; shift.columns++) {
            double share = agreement(comparison, shift, slack);
            if (share > best_share) {
                best = shift;
                best_share = share;
            }
        }
    }
    bool moves = best.rows != 0 || best.columns != 0;
    return moves && best_share >= SHARE_SHIFTED ? describe_shift(shape, best) : NULL;
}

static int compare_doubles(const void *left, const void *right) {
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

// Whether the wrong places hold, between them, the very values that belong there.
static bool is_reordered(const wb_comparison *comparison, double slack) {
    OWNED double *expected = allocated(calloc(comparison->count, sizeof *expected));
    OWNED double *actual = allocated(calloc(comparison->count, sizeof *actual));
    size_t count = 0;
    double excess = 0;
    for (size_t i = 0; i < comparison->count; i++) {
        if (!wb_value_differs(comparison, i))
            continue;
        expected[count] = wb_array_at(comparison->expected, i);
        actual[count] = wb_array_at(comparison->answer, i);
        excess += actual[count] - expected[count];
        count++;
    }
    // The sums spare most answers the sorting, and keep NaN out of it.
    if (count < FEWEST_REORDERED || !(fabs(excess) <= slack * (double)count))
        return false;
    qsort(expected, count, sizeof *expected, compare_doubles);
    qsort(actual, count, sizeof *actual, compare_doubles);
    for (size_t i = 0; i < count; i++)
        if (fabs(actual[i] - expected[i]) > slack)
            return false;
    return true;
}

char *moved_name(const wb_comparison *comparison, double slack) {
    char *shift = name_shift(comparison, slack);
    if (shift || !is_reordered(comparison, slack))
        return shift;
    return text_copy("the right values, in the wrong order");
}
