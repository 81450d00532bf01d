#include "judge/region.h"

#include "support/arena.h"
#include "support/text.h"

#include <stdint.h>
#include <sys/param.h>

// Some values are right by chance, so a region need not be wholly wrong to be named. "Only" says
// that the rest is right; "all but" claims more.
static const double SHARE_FOR_ONLY = 0.6, SHARE_FOR_ALL_BUT = 0.97;
static const double SHARE_FOR_STRIPES = 0.8, SHARE_FOR_TILE_EDGE = 0.5;
enum { FEWEST_RIGHT_BY_DESIGN = 8 };
// Periods and tiles of every size up to the first are tried, and then multiples of a warp's.
enum { LONGEST_ODD_PERIOD = 64, WARP = 32, LONGEST_PERIOD = 4096, SMALLEST_TILE = 4 };

enum { VALUES, ROWS, COLUMNS, CHANNELS, AXES };
static const char *const UNITS[AXES] = {"value", "row", "column", "channel"};

typedef struct {
    size_t size;
    size_t first, last; // with a wrong value
    size_t stride;      // the greatest common divisor of the distances from the first
    bool *has_wrong;    // for each place along it
} Axis;

typedef struct {
    const wb_comparison *comparison;
    Axis axes[AXES];
    size_t wrong;
    size_t depth; // how far the innermost wrong value is from the border
} Survey;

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
        size_t distance = MAX(place[a], axis->first) - MIN(place[a], axis->first);
        axis->stride = common_divisor(axis->stride, distance);
        axis->first = MIN(axis->first, place[a]);
        axis->last = MAX(axis->last, place[a]);
        axis->has_wrong[place[a]] = true;
        if (a == ROWS || a == COLUMNS)
            depth = MIN(depth, MIN(place[a], axis->size - 1 - place[a]));
    }
    survey->depth = MAX(survey->depth, depth);
    survey->wrong++;
}

static Survey survey_of(const wb_comparison *comparison, Arena *arena) {
    const wb_array *shape = comparison->expected;
    Survey survey = {.comparison = comparison,
                     .axes = {{.size = comparison->count},
                              {.size = shape->rows},
                              {.size = shape->columns},
                              {.size = shape->channels}}};
    for (int a = 0; a < AXES; a++)
        survey.axes[a].has_wrong = arena_allocate(arena, survey.axes[a].size * sizeof(bool));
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
    if (3 * width > MIN(rows, columns))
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

static size_t next_period(size_t period) {
    return period + (period < LONGEST_ODD_PERIOD ? 1 : WARP);
}

// The width of the stripes that start at the first wrong place and hold all the others, or 0 if
// they would leave too little between them.
static size_t stripe_width(const Axis *axis, size_t period) {
    size_t width = 0;
    for (size_t i = axis->first; i <= axis->last && 4 * width <= 3 * period; i++)
        if (axis->has_wrong[i])
            width = MAX(width, (i - axis->first) % period + 1);
    return 4 * width <= 3 * period ? width : 0;
}

// Of the periods that fit, the best is the one whose stripes hold the fewest right values.
static char *name_stripes(const Survey *survey, int a) {
    const Axis *axis = &survey->axes[a];
    const size_t length = axis->size - axis->first;
    size_t best_period = 0, best_width = 0, best_places = SIZE_MAX;
    for (size_t period = 3; period <= LONGEST_PERIOD && period < length;
         period = next_period(period)) {
        size_t width = stripe_width(axis, period);
        size_t places = length / period * width + MIN(length % period, width);
        // Narrow stripes must repeat more often before they are more than chance.
        size_t fewest_stripes = width < FEWEST_RIGHT_BY_DESIGN ? 3 : 2;
        if (width > 1 && places >= fewest_stripes * width && places < best_places) {
            best_period = period;
            best_width = width;
            best_places = places;
        }
    }
    if (!best_period ||
        !fills(survey, best_places * (survey->axes[VALUES].size / axis->size), SHARE_FOR_STRIPES))
        return NULL;
    return text_format("stripes: %zu %ss in every %zu, from %s %zu", best_width, UNITS[a],
                       best_period, UNITS[a], axis->first);
}

static bool cell_is_wrong(const Survey *survey, size_t row, size_t column) {
    const size_t channels = survey->axes[CHANNELS].size;
    const bool *values =
        survey->axes[VALUES].has_wrong + (row * survey->axes[COLUMNS].size + column) * channels;
    for (size_t channel = 0; channel < channels; channel++)
        if (values[channel])
            return true;
    return false;
}

// 1 on either side of an edge. An axis that one tile covers has none.
static size_t distance_from_edge(const Axis *axis, size_t place, size_t tile) {
    if (axis->size <= tile)
        return SIZE_MAX / 4;
    return MIN(place % tile + 1, tile - place % tile);
}

// How far the wrong cells reach into the tiles, or 0 if that is more than a quarter of the way.
static size_t reach_into_tiles(const Survey *survey, size_t tile) {
    size_t reach = 0;
    for (size_t row = 0; row < survey->axes[ROWS].size; row++) {
        for (size_t column = 0; column < survey->axes[COLUMNS].size; column++) {
            if (!cell_is_wrong(survey, row, column))
                continue;
            const size_t down = distance_from_edge(&survey->axes[ROWS], row, tile);
            const size_t across = distance_from_edge(&survey->axes[COLUMNS], column, tile);
            reach = MAX(reach, MIN(down, across));
            if (4 * reach > tile)
                return 0;
        }
    }
    return reach;
}

// Whether the edge before row or column `edge` has wrong cells beside it for much of its length.
static bool edge_is_wrong(const Survey *survey, int a, size_t edge) {
    const size_t length = survey->axes[a == ROWS ? COLUMNS : ROWS].size;
    size_t wrong = 0;
    for (size_t i = 0; i < length; i++)
        wrong += a == ROWS ? cell_is_wrong(survey, edge - 1, i) || cell_is_wrong(survey, edge, i)
                           : cell_is_wrong(survey, i, edge - 1) || cell_is_wrong(survey, i, edge);
    return (double)wrong >= SHARE_FOR_TILE_EDGE * (double)length;
}

// It takes an edge each way, or several one way, to tell tiles from some other cause.
static bool all_edges_are_wrong(const Survey *survey, size_t tile) {
    size_t edges[AXES] = {0};
    for (int a = ROWS; a <= COLUMNS; a++)
        for (size_t edge = tile; edge < survey->axes[a].size; edge += tile, edges[a]++)
            if (!edge_is_wrong(survey, a, edge))
                return false;
    return (edges[ROWS] > 0 && edges[COLUMNS] > 0) || edges[ROWS] + edges[COLUMNS] > 2;
}

// Of the sizes that fit, the best is the one whose edges the wrong cells keep closest to.
static char *name_tile_edges(const Survey *survey) {
    size_t best_tile = 0, best_reach = SIZE_MAX;
    if (survey->axes[ROWS].size == 1 || survey->axes[COLUMNS].size == 1)
        return NULL;
    for (size_t tile = SMALLEST_TILE; tile <= LONGEST_PERIOD; tile = next_period(tile)) {
        size_t reach = all_edges_are_wrong(survey, tile) ? reach_into_tiles(survey, tile) : 0;
        if (reach > 0 && reach <= best_reach) {
            best_tile = tile;
            best_reach = reach;
        }
    }
    if (!best_tile)
        return NULL;
    return text_format("only at the edges of %zu x %zu tiles", best_tile, best_tile);
}

static Pattern find_along(const Survey *survey, int a) {
    char *repeating = name_stride(survey, a) ?: name_stripes(survey, a);
    return repeating ? (Pattern){repeating, true} : (Pattern){name_span(survey, a), false};
}

static Pattern find_in_plane(const Survey *survey) {
    Pattern found = {name_border(survey) ?: name_tile_edges(survey), true};
    for (int a = ROWS; a < AXES && !found.name; a++)
        found = find_along(survey, a);
    return found.name ? found : (Pattern){name_outside_corner(survey), false};
}

Pattern region_find(const wb_comparison *comparison) {
    OWNED_ARENA arena = {0};
    Survey survey = survey_of(comparison, &arena);
    Pattern found = {0};
    if (survey.wrong > 0 && survey.axes[ROWS].size < comparison->count)
        found = find_in_plane(&survey);
    return found.name || !survey.wrong ? found : find_along(&survey, VALUES);
}
