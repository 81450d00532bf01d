// Raw files: a line with N or ROWS COLUMNS, then the values. Flag files: one integer alone.
#include "libwb/formats/formats.h"
#include "libwb/formats/number.h"
#include "libwb/formats/titles.h"

#include <math.h>

typedef struct {
    const char *begin, *end;
    size_t fields;
    size_t leading_sizes; // how many of them, from the first on, are whole numbers, 0 or more
    double sizes[2];
} header;

static header read_header(const wb_source *source, const char *line) {
    header first = {line, wb_source_line_end(source, line), 0, 0, {0}};
    for (const char *at = line; (at = wb_skip_space(at, first.end)) < first.end; first.fields++) {
        double size = 0;
        const char *stop = wb_parse_double(at, first.end, &size);
        while (at < first.end && !wb_is_space(*at))
            at++;
        if (first.leading_sizes == first.fields && stop == at && size >= 0 && size == trunc(size))
            first.leading_sizes++;
        if (first.fields < 2)
            first.sizes[first.fields] = size;
    }
    return first;
}

// Some courses saved a mask with no header. Its first line could never be mistaken for one.
static bool read_headerless(wb_source *source, const header *first, wb_array *array) {
    bool only_line = wb_skip_space(first->end, source->end) == source->end;
    if (first->fields < 3 || first->leading_sizes >= (only_line ? 1 : first->fields))
        return wb_source_fail(source, first->begin,
                              "the first line must be the number of values, or ROWS COLUMNS");
    wb_rows rows;
    return wb_rows_open(&rows, source, first->begin, ' ', WB_MAX_VALUES, array) &&
           wb_rows_read_matrix(&rows);
}

// A line that runs from one row into the next means a lost value or a header with its sizes
// swapped, unless it is the only line.
static bool read_values(wb_rows *rows, size_t columns, size_t promised) {
    const char *misfit = NULL, *excess = NULL;
    size_t width, misfit_width = 0;
    do {
        if (columns == 1)
            wb_rows_skim(rows);
        if (!wb_rows_next(rows, &width))
            return false;
        if (!misfit && width > 1 && columns > 1 && width != promised &&
            (rows->count - width) % columns + width > columns)
            misfit = rows->row, misfit_width = width;
        if (!excess && rows->count > promised)
            excess = rows->row;
    } while (width);
    if (rows->count != promised)
        return wb_source_fail(rows->source, excess ? excess : rows->row,
                              "the header promises %zu value%s, but the file has %zu", promised,
                              promised == 1 ? "" : "s", rows->count);
    if (misfit)
        return wb_source_fail(rows->source, misfit,
                              "this line of %zu values does not fit the header's rows of %zu",
                              misfit_width, columns);
    return wb_rows_finish(rows);
}

bool wb_parse_raw(wb_source *source, wb_array *array) {
    const char *text = wb_source_text(source);
    if (!text)
        return false;
    header first = read_header(source, wb_skip_titles(source, text));
    if (first.fields == 0)
        return wb_source_fail(source, text, "the file %s",
                              text == source->end ? "is empty" : "has no numbers");
    if (first.fields > 2 || first.leading_sizes < first.fields)
        return read_headerless(source, &first, array);
    double height = first.sizes[0], width = first.fields == 2 ? first.sizes[1] : 1;
    if (fmax(fmax(height, width), height * width) > (double)WB_MAX_VALUES)
        return wb_source_fail(source, first.begin, "the header is past the limit of %zu values",
                              WB_MAX_VALUES);
    size_t promised = (size_t)(height * width);
    wb_rows rows;
    if (!wb_rows_open(&rows, source, first.end, ' ', promised, array) ||
        !read_values(&rows, (size_t)width, promised))
        return false;
    array->rank = (int)first.fields;
    array->rows = (size_t)height;
    array->columns = (size_t)width;
    return true;
}

bool wb_parse_flag(wb_source *source, wb_array *array) {
    const char *text = wb_source_text(source);
    wb_rows rows;
    if (!text || !wb_rows_open(&rows, source, text, ' ', WB_MAX_VALUES, array) ||
        !wb_rows_read_matrix(&rows))
        return false;
    return rows.count == 1 ||
           wb_source_fail(source, rows.row, "a flag file holds 1 value, but this has %zu",
                          rows.count);
}

void wb_emit_raw(wb_sink *sink, const wb_array *array) {
    size_t columns = array->columns * array->channels;
    if (columns == 1)
        wb_sink_printf(sink, "%zu\n", array->rows);
    else
        wb_sink_printf(sink, "%zu %zu\n", array->rows, columns);
    wb_emit_table(sink, array, ' ');
}
