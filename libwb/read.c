#include "libwb/files.h"
#include "libwb/formats/formats.h"
#include "libwb/formats/levels.h"

#include <fcntl.h>
#include <string.h>
#include <strings.h>

typedef bool parser(wb_source *source, wb_array *array);

static const struct {
    const char *extension;
    wb_format format;
} extensions[] = {
    {".raw", WB_FORMAT_RAW},    {".dat", WB_FORMAT_RAW},    {".csv", WB_FORMAT_CSV},
    {".tsv", WB_FORMAT_TSV},    {".txt", WB_FORMAT_TEXT},   {".text", WB_FORMAT_TEXT},
    {".ppm", WB_FORMAT_NETPBM}, {".pgm", WB_FORMAT_NETPBM}, {".pbm", WB_FORMAT_NETPBM},
    {".pnm", WB_FORMAT_NETPBM}, {".png", WB_FORMAT_PNG},    {".npy", WB_FORMAT_NPY},
};

static parser *const parsers[] = {
    [WB_FORMAT_RAW] = wb_parse_raw,       [WB_FORMAT_CSV] = wb_parse_table,
    [WB_FORMAT_TSV] = wb_parse_table,     [WB_FORMAT_TEXT] = wb_parse_raw,
    [WB_FORMAT_NETPBM] = wb_parse_netpbm, [WB_FORMAT_PNG] = wb_parse_png,
    [WB_FORMAT_NPY] = wb_parse_npy,
};

wb_format wb_format_of(const char *path) {
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < sizeof extensions / sizeof *extensions; i++)
        if (strcasecmp(dot, extensions[i].extension) == 0)
            return extensions[i].format;
    return WB_FORMAT_UNKNOWN;
}

static bool parse_file(const char *path, int flags, parser *parse, wb_element element,
                       wb_array *array, wb_error *error) {
    *array = wb_vector(element, NULL, 0);
    wb_source source;
    if (!wb_source_open(&source, path, flags, error))
        return false;
    bool parsed = parse ? parse(&source, array)
                        : wb_source_fail(&source, NULL, "the extension must be " WB_EXTENSIONS);
    wb_source_close(&source);
    if (!parsed)
        wb_array_free(array);
    return parsed;
}

static bool copy_values(const char *path, const wb_array *from, wb_array *to, wb_error *error) {
    if (!wb_array_allocate(to))
        return wb_error_set(error, "%s: there is no memory for its values", path);
    bool integers = wb_element_is_integer(from->element);
    for (size_t i = 0, count = wb_array_count(from); i < count; i++)
        if (!(integers ? wb_array_set_integer(to, i, wb_array_integer_at(from, i))
                       : wb_array_set(to, i, wb_array_at(from, i))))
            return wb_error_set(error, "%s: value %zu is %g, which no %s can hold", path, i,
                                wb_array_at(from, i), wb_element_name(to->element));
    return true;
}

static bool convert(const char *path, wb_array *array, wb_element element, wb_error *error) {
    if (array->element == element)
        return true;
    wb_array from = *array;
    array->element = element;
    bool converted = copy_values(path, &from, array, error);
    wb_array_free(&from);
    if (!converted)
        wb_array_free(array);
    return converted;
}

bool wb_read(const char *path, wb_element element, wb_array *array, wb_error *error) {
    return parse_file(path, 0, parsers[wb_format_of(path)], element, array, error) &&
           convert(path, array, element, error);
}

// As image libraries have it: bytes and 16-bit words are samples, and floats run from 0 to 1.
static bool npy_to_image(const char *path, wb_array *image, wb_error *error) {
    unsigned maximum = image->element == WB_UINT8 ? 255 : image->element == WB_UINT16 ? 65535 : 0;
    if (!convert(path, image, WB_FLOAT32, error))
        return false;
    image->rank = 3;
    image->content = WB_PICTURE;
    float *values = image->data;
    for (size_t i = 0, count = wb_array_count(image); i < count; i++) {
        if (maximum)
            values[i] = wb_sample_value((unsigned)values[i], maximum);
        if (values[i] < 0 || values[i] > 1)
            image->content = WB_NUMBERS;
    }
    return true;
}

bool wb_read_image(const char *path, wb_array *image, wb_error *error) {
    wb_format format = wb_format_of(path);
    if (format != WB_FORMAT_NETPBM && format != WB_FORMAT_PNG && format != WB_FORMAT_NPY)
        return wb_error_set(error, "%s: an image must be .ppm, .pgm, .pbm, .pnm, .png or .npy",
                            path);
    return parse_file(path, 0, parsers[format], WB_FLOAT32, image, error) &&
           (format != WB_FORMAT_NPY || npy_to_image(path, image, error));
}

static bool parse_text(wb_source *source, wb_array *text) {
    const char *begin = wb_source_text(source);
    if (!begin)
        return false;
    text->rows = source->end - begin;
    if (!wb_source_allocate(source, text))
        return false;
    memcpy(text->data, begin, text->rows);
    return true;
}

bool wb_read_text(const char *path, wb_array *text, wb_error *error) {
    return parse_file(path, 0, parse_text, WB_UINT8, text, error);
}

bool wb_read_flag(const char *path, int *flag, wb_error *error) {
    wb_array value;
    if (!parse_file(path, 0, wb_parse_flag, WB_INT32, &value, error))
        return false;
    *flag = (int)wb_array_integer_at(&value, 0);
    wb_array_free(&value);
    return true;
}

bool wb_read_answer(const char *path, wb_array *answer, wb_error *error) {
    return parse_file(path, O_NOFOLLOW, wb_parse_npy, WB_FLOAT32, answer, error);
}
