// Tables: csv and tsv, with whichever separator the first row shows.
#include "libwb/formats/formats.h"
#include "libwb/formats/number.h"
#include "libwb/formats/titles.h"

#include <string.h>

// Excel's first line, as in "sep=;".
static char declared_separator(const wb_source *source, const char *text) {
    text += wb_source_has(source, text, "\"");
    return wb_source_has(source, text, "sep=") && source->end - text > 4 ? text[4] : '\0';
}

// Beside any other separator, a comma is part of a number. A tab after a comma is padding.
static char separator_of(const char *line, const char *end) {
    while (end > line && wb_is_space(end[-1]))
        end--;
    char found = ' ', previous = ',';
    bool quoted = false;
    for (const char *at = line; at < end; at++) {
        quoted ^= *at == '"';
        if (!quoted && (*at == ';' || *at == '|'))
            return *at;
        if (!quoted && *at == '\t' && previous != ',')
            found = '\t';
        if (!quoted && *at == ',' && found == ' ')
            found = ',';
        previous = wb_is_space(*at) ? previous : *at;
    }
    return found;
}

// In "1,05" the zero would make no sense at the start of a cell.
static bool check_decimal_commas(const wb_source *source, const char *at, const wb_array *array) {
    if (array->columns != 2 || memchr(at, '.', source->end - at) ||
        memchr(at, '"', source->end - at))
        return true;
    for (; (at = memmem(at, source->end - at, ",0", 2)); at += 2)
        if (source->end - at > 2 && wb_is_digit(at[2]))
            return wb_source_fail(source, at,
                                  "this could be two columns, or one with a decimal comma; use "
                                  "decimal points, or start the file with \"sep=;\" or \"sep=,\"");
    return true;
}

bool wb_parse_table(wb_source *source, wb_array *array) {
    const char *text = wb_source_text(source);
    if (!text)
        return false;
    char declared = declared_separator(source, text);
    const char *first = wb_skip_titles(source, text);
    char separator = declared ? declared : separator_of(first, wb_source_line_end(source, first));
    wb_rows rows;
    return wb_rows_open(&rows, source, first, separator, WB_MAX_VALUES, array) &&
           wb_rows_read_matrix(&rows) && wb_check_title(&rows, text) &&
           (declared || separator != ',' || check_decimal_commas(source, first, array));
}

static char *print_value(char *text, const wb_array *array, size_t index) {
    if (array->element == WB_FLOAT32)
        return wb_print_float(text, ((const float *)array->data)[index]);
    if (array->element == WB_FLOAT64)
        return wb_print_double(text, ((const double *)array->data)[index]);
    return wb_print_integer(text, wb_array_integer_at(array, index));
}

void wb_emit_table(wb_sink *sink, const wb_array *array, char separator) {
    size_t count = wb_array_count(array), columns = array->columns * array->channels;
    for (size_t index = 0, column = 0; index < count; index++) {
        char *end = print_value(wb_sink_reserve(sink, WB_NUMBER_SIZE + 1), array, index);
        column = column + 1 == columns ? 0 : column + 1;
        *end = column ? separator : '\n';
        wb_sink_advance(sink, end + 1);
    }
}
