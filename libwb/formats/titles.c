#include "libwb/formats/titles.h"

#include "libwb/formats/number.h"

#include <string.h>
#include <strings.h>

static bool is_letter(unsigned char byte) {
    bool starts_symbol = byte <= 0xC2 || byte == 0xE2; // UTF-8 currency signs, dashes and the like
    return byte < 0x80 ? (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z' : !starts_symbol;
}

static bool is_word_for_a_value(const char *word, const char *end) {
    static const char *const words[] = {"nan",  "inf",    "infinity", "na",   "n/a",   "null",
                                        "none", "div/0!", "value!",   "ref!", "name?", "num!"};
    while (end > word && (end[-1] == ' ' || end[-1] == '"'))
        end--;
    size_t length = end - word;
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strlen(words[i]) == length && strncasecmp(word, words[i], length) == 0)
            return true;
    return false;
}

static bool is_value(const char *cell, const char *end) {
    while (cell < end && !wb_is_digit(*cell) && !is_letter(*cell))
        cell++;
    bool full_width =
        end - cell > 2 && memcmp(cell, "\xEF\xBC", 2) == 0 && (cell[2] & 0xF0) == 0x90;
    return cell < end && (wb_is_digit(*cell) || full_width || is_word_for_a_value(cell, end));
}

// Not "#DIV/0!", which is a spreadsheet's cell.
static bool is_comment(const char *line, const char *end) {
    return end - line > 1 && line[0] == '#' && wb_is_space(line[1]);
}

static bool has_values(const char *line, const char *end) {
    if (is_comment(line, end))
        return false;
    for (const char *cell = line, *stop; cell < end; cell = stop + (stop < end)) {
        bool quoted = false;
        for (stop = cell; stop < end && (quoted || !memchr(",;|\t", *stop, 4)); stop++)
            quoted ^= *stop == '"';
        if (is_value(cell, stop))
            return true;
    }
    return false;
}

const char *wb_skip_titles(const wb_source *source, const char *at) {
    while (at < source->end) {
        const char *end = wb_source_line_end(source, at);
        if (has_values(at, end))
            break;
        at = end + (end < source->end);
    }
    return at;
}

static const char *line_above(const char *begin, const char *at, const char **end) {
    while (at > begin && wb_is_line_end(at[-1]))
        at--;
    *end = at;
    while (at > begin && !wb_is_line_end(at[-1]))
        at--;
    return at;
}

// pandas and R number the rows in a first column, and leave the title above it empty.
static bool labels_rows(const wb_source *source, const char *title, const char *end,
                        char separator) {
    title += wb_source_has(source, title, "\"\"") ? 2 : 0;
    return end - title >= 2 && title[0] == separator && title[1] != separator;
}

// With no separator to go by, "about 0.5" or "x 2 3" may be the first row.
static bool resembles_row(const char *at, const char *end, size_t columns) {
    size_t words = 0, numbers = 0;
    for (const char *word; (word = at = wb_skip_space(at, end)) < end; words++) {
        while (at < end && !wb_is_space(*at))
            at++;
        double value;
        if (wb_parse_double(word, at, &value) != at)
            continue;
        if (columns == 1 && memchr(word, '.', at - word))
            return true;
        numbers++;
    }
    return numbers > 0 && words == columns;
}

bool wb_check_title(const wb_rows *rows, const char *text) {
    const char *end, *title = line_above(text, rows->begin, &end);
    if (is_comment(title, end))
        return true;
    if (rows->separator == ' ')
        return !resembles_row(title, end, rows->array->columns) ||
               wb_source_fail(rows->source, title,
                              "this line has both words and numbers; if it is a title, start it "
                              "with \"# \"");
    return !labels_rows(rows->source, title, end, rows->separator) ||
           wb_source_fail(rows->source, title,
                          "the first column has no title, so it may hold row numbers; remove that "
                          "column or give it a title");
}
