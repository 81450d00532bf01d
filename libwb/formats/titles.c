// Tells a title from data. A line that may be a mistyped or missing value counts as data, so that
// it gets an error instead of being dropped.
#include "libwb/formats/rows.h"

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
    return cell < end && (wb_is_digit(*cell) || is_word_for_a_value(cell, end));
}

static bool has_values(const char *line, const char *end) {
    if (*line == '#')
        return is_word_for_a_value(line + 1, end);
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
