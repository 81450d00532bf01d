#include "judge/region.h"

#include "support/text.h"

#include <stdint.h>

// Some values are right by chance, so a region need not be wholly wrong to be named. "Only" says
// that the rest is right; "all but" claims more.
static const double SHARE_FOR_ONLY = 0.6, SHARE_FOR_ALL_BUT = 0.97;
enum { FEWEST_RIGHT_BY_DESIGN = 8 };

enum { VALUES, ROWS, COLUMNS, CHANNELS, AXES };
static const char *const UNITS[AXES] = {"value", "row", "column", "channel"};
static const size_t TILE_SIZES[] = {1024, 512, 256, 128, 64, 32, 16, 8};

typedef struct {
    size_t size;
    size_t first, last; // with a wrong value
    size_t stride;      // the greatest common divisor of the distances from the first
} Axis;

typedef struct {
    const wb_comparison *comparison;
    Axis axes[AXES];
    size_t wrong;
    size_t depth; // how far the innermost wrong value is from the border
} Survey;

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static size_t most(size_t a, size_t b) {
    return a > b ? a : b;
}

static size_t common_divisor(size_t a, size_t b) {
    return b ? common_divisor(b, a % b) : a;
}

static void locate(const Survey *survey, size_t index, size_t place[AXES]) {
    size_t cell = index / survey->axes[CHANNELS].size;
    place[VALUES] = index;
    place[ROWS] = cell / survey->axes[COLUMNS].size;
    place[COLUMNS] = cell % survey->axes[COLUMNS].size;
    place[CHANNELS] = index % survey->axes[CHANNELS].size;
}

static void note_wrong(Survey *survey, size_t index) {
    size_t place[AXES], depth = SIZE_MAX;
    locate(survey, index, place);
    for (int a = 0; a < AXES; a++) {
        Axis *axis = &survey->axes[a];
        if (survey->wrong == 0)
            axis->first = place[a];
        size_t distance = most(place[a], axis->first) - least(place[a], axis->first);
        axis->stride = common_divisor(axis->stride, distance);
        axis->first = least(axis->first, place[a]);
        axis->last = most(axis->last, place[a]);
        if (a == ROWS || a == COLUMNS)
            depth = least(depth, least(place[a], axis->size - 1 - place[a]));
    }
    survey->depth = most(survey->depth, depth);
    survey->wrong++;
}

static Survey survey_of(const wb_comparison *comparison) {
    const wb_array *shape = comparison->expected;
    Survey survey = {.comparison = comparison,
                     .axes = {{.size = comparison->count},
                              {.size = shape->rows},
                              {.size = shape->columns},
                              {.size = shape->channels}}};
    for (size_t i = 0; i < comparison->count; i++)
        if (wb_value_differs(comparison, i))
            note_wrong(&survey, i);
    return survey;
}

static bool fills(const Survey *survey, size_t values, double share) {
    return (double)survey->wrong >= share * (double)values;
}

static char *name_end(const char *words, size_t count, const char *unit) {
    return count == 1 ? text_format("%s %s", words, unit)
                      : text_format("%s %zu %ss", words, count, unit);
}

static char *name_span(const Survey *survey, int a) {
    const Axis *axis = &survey->axes[a];
    size_t span = axis->last - axis->first + 1, rest = axis->size - span;
    if (rest == 0)
        return NULL;
    size_t values_in_span = span * (survey->axes[VALUES].size / axis->size);
    bool is_most = span > rest;
    if (!fills(survey, values_in_span, is_most ? SHARE_FOR_ALL_BUT : SHARE_FOR_ONLY))
        return NULL;
    // A few right values at one end are chance, if there are some inside as well.
    if (is_most && rest < FEWEST_RIGHT_BY_DESIGN && survey->wrong < values_in_span)
        return NULL;
    if (axis->last + 1 == axis->size)
        return is_most ? name_end("all but the first", rest, UNITS[a])
                       : name_end("only the last", span, UNITS[a]);
    if (axis->first == 0)
        return is_most ? name_end("all but the last", rest, UNITS[a])
                       : name_end("only the first", span, UNITS[a]);
    return span == 1 ? text_format("only %s %zu", UNITS[a], axis->first)
                     : text_format("only %ss %zu to %zu", UNITS[a], axis->first, axis->last);
}

static char *name_stride(const Survey *survey, int a) {
    const Axis *axis = &survey->axes[a];
    if (axis->stride < 2 || axis->size < 3 * axis->stride ||
        !fills(survey, survey->axes[VALUES].size / axis->stride, SHARE_FOR_ONLY))
        return NULL;
    return text_format("one %s in every %zu, from %s %zu", UNITS[a], axis->stride, UNITS[a],
                       axis->first);
}

static char *name_border(const Survey *survey) {
    size_t width = survey->depth + 1, rows = survey->axes[ROWS].size,
           columns = survey->axes[COLUMNS].size;
    if (3 * width > least(rows, columns))
        return NULL;
    size_t inside = (rows - 2 * width) * (columns - 2 * width) * survey->axes[CHANNELS].size;
    if (!fills(survey, survey->axes[VALUES].size - inside, SHARE_FOR_ONLY))
        return NULL;
    return width == 1 ? text_copy("only the border")
                      : text_format("only the border, %zu wide", width);
}

// The right values form a rectangle at the top left: a grid that is too small both ways.
static char *name_outside_corner(const Survey *survey) {
    size_t height = survey->axes[ROWS].size, width = survey->axes[COLUMNS].size,
           channels = survey->axes[CHANNELS].size;
    size_t rows = 0, columns = 0, place[AXES];
    while (columns < width && !wb_value_differs(survey->comparison, columns * channels))
        columns++;
    while (rows < height && !wb_value_differs(survey->comparison, rows * width * channels))
        rows++;
    if (rows < 2 || columns < 2 || rows == height || columns == width ||
        !fills(survey, (height * width - rows * columns) * channels, SHARE_FOR_ALL_BUT))
        return NULL;
    for (size_t i = 0; i < survey->axes[VALUES].size; i++) {
        locate(survey, i, place);
        if (place[ROWS] < rows && place[COLUMNS] < columns &&
            wb_value_differs(survey->comparison, i))
            return NULL;
    }
    return text_format("all but the top left %zu rows by %zu columns", rows, columns);
}

static bool only_at_tile_edges(const Survey *survey, size_t tile) {
    size_t place[AXES], reach = tile / 8;
    for (size_t i = 0; i < survey->axes[VALUES].size; i++) {
        locate(survey, i, place);
        bool inner_row = (place[ROWS] + reach) % tile >= 2 * reach;
        bool inner_column = (place[COLUMNS] + reach) % tile >= 2 * reach;
        if (inner_row && inner_column && wb_value_differs(survey->comparison, i))
            return false;
    }
    return true;
}

static char *name_tile_edges(const Survey *survey) {
    size_t side = least(survey->axes[ROWS].size, survey->axes[COLUMNS].size);
    for (size_t i = 0; i < COUNT_OF(TILE_SIZES); i++) {
        size_t tile = TILE_SIZES[i];
        if (2 * tile <= side && survey->depth >= tile / 2 && survey->wrong >= 2 * side &&
            only_at_tile_edges(survey, tile))
            return text_format("only at the edges of %zu x %zu tiles", tile, tile);
    }
    return NULL;
}

static char *name_in_plane(const Survey *survey) {
    char *name = name_border(survey);
    for (int a = ROWS; a < AXES && !name; a++)
        name = name_span(survey, a) ?: name_stride(survey, a);
    return name ?: name_outside_corner(survey) ?: name_tile_edges(survey);
}

char *region_name(const wb_comparison *comparison) {
    Survey survey = survey_of(comparison);
    if (!survey.wrong)
        return NULL;
    char *name = survey.axes[ROWS].size < comparison->count ? name_in_plane(&survey) : NULL;
    return name ?: name_span(&survey, VALUES) ?: name_stride(&survey, VALUES);
}
