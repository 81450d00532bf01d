// What an answer is held to: its type, the expected file and the tolerance.
#include "libwb/compare.h"
#include "libwb/files.h"
#include "libwb/formats/number.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

bool wb_answer_type_parse(const char *name, wb_answer_type *type, wb_error *error) {
    static const struct {
        const char *name;
        wb_answer_type type;
    } types[] = {
        {"vector", WB_ANSWER_REALS},
        {"matrix", WB_ANSWER_REALS},
        {"image", WB_ANSWER_IMAGE},
        {"integral_vector", WB_ANSWER_INTEGERS},
        {"histogram", WB_ANSWER_INTEGERS},
        {"integral_vector/sorted", WB_ANSWER_SORTED},
        {"integral_vector/sort", WB_ANSWER_SORTED},
        {"text", WB_ANSWER_TEXT},
    };
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        if (strcasecmp(name, types[i].name) == 0) {
            *type = types[i].type;
            return true;
        }
    }
    return wb_error_set(error,
                        "unknown type \"%s\"; use vector, matrix, image, integral_vector, "
                        "integral_vector/sorted, histogram or text",
                        name);
}

bool wb_read_expected(const char *path, wb_answer_type type, wb_array *expected, wb_error *error) {
    wb_format format = wb_format_of(path);
    if (type == WB_ANSWER_TEXT)
        return wb_read_text(path, expected, error);
    if (format == WB_FORMAT_NETPBM || format == WB_FORMAT_PNG ||
        (format == WB_FORMAT_NPY && type == WB_ANSWER_IMAGE))
        return wb_read_image(path, expected, error);
    bool integers = type == WB_ANSWER_INTEGERS || type == WB_ANSWER_SORTED;
    return wb_read(path, integers ? WB_INT64 : WB_FLOAT64, expected, error);
}

static wb_limit *find_limit(wb_tolerance *tolerance, const char *name) {
    const struct {
        const char *name;
        wb_limit *limit;
    } limits[] = {{"relative", &tolerance->relative},
                  {"scale", &tolerance->scale},
                  {"absolute", &tolerance->absolute},
                  {"worst_levels", &tolerance->worst_levels},
                  {"mean_levels", &tolerance->mean_levels},
                  {"overshoot_levels", &tolerance->overshoot_levels}};
    for (size_t i = 0; i < sizeof limits / sizeof *limits; i++)
        if (strcmp(name, limits[i].name) == 0)
            return limits[i].limit;
    return NULL;
}

bool wb_tolerance_set(wb_tolerance *tolerance, const char *name, double value, wb_error *error) {
    wb_limit *limit = find_limit(tolerance, name);
    if (!limit)
        return wb_error_set(error,
                            "unknown tolerance \"%s\"; use relative, scale, absolute, "
                            "worst_levels, mean_levels or overshoot_levels",
                            name);
    if (!isfinite(value) || value < 0)
        return wb_error_set(error, "the tolerance \"%s\" must be a number, 0 or more", name);
    *limit = (wb_limit){true, value};
    return true;
}

bool wb_tolerance_parse(const char *text, wb_tolerance *tolerance, wb_error *error) {
    for (const char *item = text, *end;; item = end + 1) {
        item += strspn(item, " ");
        end = strchrnul(item, ',');
        const char *equals = memchr(item, '=', end - item);
        double value;
        if (!equals || wb_parse_double(equals + 1, end, &value) != end)
            return wb_error_set(error, "the tolerance \"%s\" must look like relative=1e-6", text);
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)(equals - item), item);
        if (!wb_tolerance_set(tolerance, name, value, error))
            return false;
        if (!*end)
            return true;
    }
}
