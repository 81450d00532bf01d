#include "libwb/formats/rows.h"

#include "libwb/formats/number.h"

#include <math.h>
#include <string.h>

enum { LONGEST_CELL = 400, LONGEST_QUOTE = 40, MOST_DECIMALS = 400 };

bool wb_rows_open(wb_rows *rows, wb_source *source, const char *at, char separator, size_t limit,
                  wb_array *array) {
    size_t possible = (size_t)(source->end - at + 1) / 2;
    *array = wb_vector(array->element, NULL, limit < possible ? limit : possible);
    *rows = (wb_rows){source, at, at, at, separator, array, .capacity = array->rows};
    return wb_source_allocate(source, array);
}

// Plain numbers: nearly all of any file.

// 0.33 and 0.010 may have been rounded by whatever printed them. A value with one digit after its
// point, or only one digit that counts, is as people type it: 2.5, 0.01, 1e-05.
static void note_decimals(wb_array *array, const char *at, const char *end) {
    int64_t fraction_digits = 0, significant_digits = 0, exponent = 0;
    bool past_point = false;
    for (at += *at == '-'; at < end && (wb_is_digit(*at) || *at == '.'); at++) {
        fraction_digits += past_point;
        past_point |= *at == '.';
        significant_digits += *at != '.' && (*at != '0' || significant_digits > 0);
    }
    if (end - at > 1)
        wb_parse_integer(at + 1 + (at[1] == '+'), end, &exponent);
    int decimals = (int)fmin(MOST_DECIMALS, fmax(0, (double)fraction_digits - (double)exponent));
    if (decimals < array->decimals)
        return;
    bool looks_printed = fraction_digits > 1 && significant_digits != 1;
    array->rounded = looks_printed || (array->rounded && decimals == array->decimals);
    array->decimals = decimals;
}

static const char *store_double(wb_array *array, size_t index, const char *at, const char *end) {
    const char *stop = wb_parse_double(at, end, (double *)array->data + index);
    if (stop)
        note_decimals(array, at, stop);
    return stop;
}

static const char *store_integer(wb_array *array, size_t index, const char *at, const char *end) {
    int64_t whole;
    const char *stop = wb_parse_integer(at, end, &whole);
    if (stop && (stop == end || (*stop != '.' && *stop != 'e' && *stop != 'E')))
        return wb_array_set_integer(array, index, whole) ? stop : NULL;
    double real;
    stop = wb_parse_double(at, end, &real);
    return stop && wb_array_set(array, index, real) ? stop : NULL;
}

// Stores the number at `at` as the next value, without counting it yet, and returns its end.
static inline const char *store(wb_rows *rows, const char *at, const char *end) {
    wb_array *array = rows->array;
    size_t index = rows->count < rows->capacity ? rows->count : rows->capacity; // in the slack
    if (array->element == WB_FLOAT32)
        return wb_parse_float(at, end, (float *)array->data + index);
    return (array->element == WB_FLOAT64 ? store_double : store_integer)(array, index, at, end);
}

static void count_value(wb_rows *rows, const char *stop) {
    if (++rows->count % (1 << 16) == 0)
        wb_source_release(rows->source, stop);
}

void wb_rows_skim(wb_rows *rows) {
    const char *end = rows->source->end, *at = wb_skip_space(rows->at, end), *stop;
    while (rows->count < rows->capacity && (stop = store(rows, at, end)) && stop < end &&
           wb_is_space(*stop)) {
        count_value(rows, stop);
        rows->row = at;
        at = wb_skip_space(stop + 1, end);
    }
    rows->at = at;
}

// Cells as spreadsheets and people write them: quoted, signed, or with commas in the number.

static bool is_blank(const wb_rows *rows, char byte) {
    return byte == ' ' || (byte == '\t' && rows->separator != '\t');
}

static const char *skip_blanks(const wb_rows *rows, const char *at) {
    while (at < rows->source->end && is_blank(rows, *at))
        at++;
    return at;
}

static bool ends_cell(const wb_rows *rows, const char *at) {
    return at == rows->source->end || wb_is_line_end(*at) || *at == rows->separator ||
           (rows->separator == ' ' && *at == '\t');
}

static const char *cell_end(const wb_rows *rows, const char *at) {
    for (bool quoted = false; at < rows->source->end && !wb_is_line_end(*at); at++) {
        quoted ^= *at == '"';
        if (!quoted && ends_cell(rows, at))
            break;
    }
    return at;
}

// Copies a cell without its padding, quotes or plus sign, and with an ASCII minus.
static void unwrap(const wb_source *source, const char *at, const char *end, char *text) {
    while (end > at && wb_is_space(end[-1]))
        end--;
    if (end - at >= 2 && *at == '"' && end[-1] == '"')
        at++, end--;
    at = wb_skip_space(at, end);
    while (end > at && wb_is_space(end[-1]))
        end--;
    if (end - at > 1 && *at == '+' && at[1] != '-') {
        at++;
    } else if (end - at > 3 && wb_source_has(source, at, "\u2212")) {
        *text++ = '-';
        at += 3;
    }
    for (; at < end; at++)
        *text++ = (unsigned char)*at < ' ' ? '?' : *at;
    *text = '\0';
}

// Whether the commas could separate thousands, as in -1,234,567.5.
static bool is_grouped(const char *text) {
    text += *text == '-';
    size_t digits = strspn(text, "0123456789");
    if (digits < 1 || digits > 3 || *text == '0')
        return false;
    for (text += digits; *text == ',' && strspn(text + 1, "0123456789") == 3;)
        text += 4;
    return strchr(text, ',') == NULL;
}

// Commas group thousands in a file that has decimal points, and are decimal in one that has none.
static void learn_commas(wb_rows *rows, const char *cell, const char *text) {
    if (rows->commas == WB_COMMAS_UNSEEN) {
        bool points = memchr(rows->begin, '.', rows->source->end - rows->begin) != NULL;
        rows->commas = points ? WB_COMMAS_GROUP : WB_COMMAS_UNCLEAR;
        rows->first_comma = cell;
    }
    if (rows->commas == WB_COMMAS_UNCLEAR && (rows->separator == ';' || !is_grouped(text)))
        rows->commas = WB_COMMAS_DECIMAL;
}

static bool resolve_commas(wb_rows *rows, const char *cell, char *text) {
    char *comma = strchr(text, ',');
    if (!comma)
        return true;
    learn_commas(rows, cell, text);
    if (rows->commas != WB_COMMAS_GROUP) {
        if (wb_is_digit(comma[1]))
            *comma = '.';
        return true;
    }
    if (rows->separator == ';' || !is_grouped(text))
        return wb_source_fail(rows->source, cell,
                              "\"%.*s\" has a comma, and the file has points too; use one decimal "
                              "mark and no thousands separators",
                              LONGEST_QUOTE, text);
    for (; comma; comma = strchr(comma, ','))
        memmove(comma, comma + 1, strlen(comma));
    return true;
}

static bool refuse(const wb_rows *rows, const char *cell, const char *text, const char *plain) {
    if (!*text)
        return wb_source_fail(rows->source, cell, "a cell is empty");
    double value;
    const char *end = plain + strlen(plain), *type = wb_element_name(rows->array->element);
    if (wb_parse_double(plain, end, &value) != end)
        return wb_source_fail(rows->source, cell, "\"%.*s\" is not a number", LONGEST_QUOTE, text);
    if (value != trunc(value))
        return wb_source_fail(rows->source, cell, "%.*s is not a whole number", LONGEST_QUOTE,
                              text);
    return wb_source_fail(rows->source, cell, "%.*s is out of range for %s", LONGEST_QUOTE, text,
                          type);
}

static bool store_cell(wb_rows *rows, const char *cell, const char *end) {
    char text[LONGEST_CELL + 1], plain[LONGEST_CELL + 1];
    unwrap(rows->source, cell, end - cell > LONGEST_CELL ? cell + LONGEST_CELL : end, text);
    if (end - cell > LONGEST_CELL)
        return wb_source_fail(rows->source, cell, "\"%.*s...\" is not a number", LONGEST_QUOTE,
                              text);
    memcpy(plain, text, strlen(text) + 1);
    if (!resolve_commas(rows, cell, plain))
        return false;
    const char *plain_end = plain + strlen(plain);
    return store(rows, plain, plain_end) == plain_end || refuse(rows, cell, text, plain);
}

// Lines.

// Returns where the cell ends, or NULL.
static const char *read_cell(wb_rows *rows, const char *cell) {
    const char *stop = store(rows, cell, rows->source->end);
    if (!stop || !ends_cell(rows, stop)) {
        stop = cell_end(rows, cell);
        if (!store_cell(rows, cell, stop))
            return NULL;
    }
    count_value(rows, stop);
    return stop;
}

// Empty cells are allowed only at the end of a line.
static bool read_line(wb_rows *rows) {
    const char *at = rows->at, *end = rows->source->end;
    bool gap = false;
    while ((at = skip_blanks(rows, at)) < end && !wb_is_line_end(*at)) {
        if (*at == rows->separator)
            gap = true;
        else if (gap)
            return wb_source_fail(rows->source, at, "a cell is empty");
        else if (!(at = read_cell(rows, at)))
            return false;
        at += at < end && *at == rows->separator;
    }
    rows->at = at + (at < end);
    return true;
}

bool wb_rows_next(wb_rows *rows, size_t *width) {
    size_t before = rows->count;
    const char *row = rows->at;
    while (rows->count == before && rows->at < rows->source->end) {
        row = rows->at;
        if (!read_line(rows))
            return false;
    }
    *width = rows->count - before;
    if (*width)
        rows->row = row;
    return true;
}

bool wb_rows_finish(const wb_rows *rows) {
    return rows->commas != WB_COMMAS_UNCLEAR ||
           wb_source_fail(rows->source, rows->first_comma,
                          "a comma here could be a decimal mark or separate thousands; write "
                          "1.234 or 1234 for 1,234");
}

bool wb_rows_read_matrix(wb_rows *rows) {
    size_t columns = 0, width;
    do {
        if (!wb_rows_next(rows, &width))
            return false;
        if (width && columns && width != columns)
            return wb_source_fail(rows->source, rows->row,
                                  "this row has %zu value%s, but the rows above have %zu", width,
                                  width == 1 ? "" : "s", columns);
        columns = columns ? columns : width;
    } while (width);
    if (!columns)
        return wb_source_fail(rows->source, rows->source->begin, "the file has no numbers");
    if (rows->count > rows->capacity)
        return wb_source_fail(rows->source, NULL, "it is past the limit of %zu values",
                              WB_MAX_VALUES);
    rows->array->rank = 2;
    rows->array->rows = rows->count / columns;
    rows->array->columns = columns;
    wb_array_shrink(rows->array);
    return wb_rows_finish(rows);
}
