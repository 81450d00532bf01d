#include "class/csv/table.h"

#include "support/text.h"

#include <ctype.h>
#include <string.h>

bool table_header_is(const char *header, const char *names) {
    OWNED char *word = text_format(" %s ", header);
    char *end = word + 1;
    for (const unsigned char *c = (const unsigned char *)header; *c; c++)
        if (isalnum(*c))
            *end++ = (char)tolower(*c);
    memcpy(end, " ", 2);
    return strstr(names, word);
}

size_t table_column(const Row *row, const char *names) {
    for (size_t column = 0; column < row->count; column++)
        if (table_header_is(row->cells[column].value, names))
            return column;
    return NO_COLUMN;
}

typedef struct {
    Table *table;
    const char *key_names;
} HeaderSearch;

static bool find_header(void *context) {
    const HeaderSearch *search = context;
    Table *table = search->table;
    for (size_t i = 0; !table->header && i < table->sheet.count; i++)
        if (table_column(&table->sheet.rows[i], search->key_names) != NO_COLUMN)
            table->header = &table->sheet.rows[i];
    return table->header;
}

// Names and comments would reach students with their accents lost.
static bool check_encoding(const char *path, const Sheet *sheet, Failure *failure) {
    int line = 1;
    for (const char *at = sheet->text; *at; at += *at != '\0') {
        size_t length = strcspn(at, "\r\n\v");
        OWNED char *printable = text_printable(at, length);
        if (strlen(printable) != length || memcmp(printable, at, length) != 0)
            return fail(
                failure,
                "%s:%d is not UTF-8 text, or has control characters: save the file as CSV UTF-8",
                path, line);
        at += length;
        line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    return true;
}

bool table_read(const char *path, const char *key_names, Table *table, Failure *failure) {
    HeaderSearch search = {table, key_names};
    return sheet_read_by_header(path, find_header, &search, &table->sheet, failure) &&
           (!table->header || check_encoding(path, &table->sheet, failure));
}

void table_free(Table *table) {
    sheet_free(&table->sheet);
    *table = (Table){0};
}

static bool has_data(const Table *table, const Row *row) {
    bool is_empty = true, repeats_header = true;
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = sheet_value(row, column);
        is_empty &= !cell[strspn(cell, " \t")];
        repeats_header &= strcmp(cell, sheet_value(table->header, column)) == 0;
    }
    return !is_empty && !repeats_header;
}

const Row *table_next_row(const Table *table, const Row *row) {
    const Row *end = table->sheet.rows + table->sheet.count;
    for (row = (row ?: table->header) + 1; row < end; row++)
        if (has_data(table, row))
            return row;
    return NULL;
}

const char *table_text(const Row *row, size_t column, Arena *arena) {
    static const char no_break_space[] = "\u00a0";
    const char *cell = sheet_value(row, column);
    char *text = arena_allocate(arena, strlen(cell) + 1), *end = text;
    if (cell[0] == '\'' && cell[1] && strchr("=+-@0123456789", cell[1]))
        cell++;
    for (; *cell; cell++) {
        if (text_starts_with(cell, no_break_space)) {
            *end++ = ' ';
            cell += strlen(no_break_space) - 1;
        } else if (!text_starts_with(cell, "\r\n")) {
            *end++ = strchr("\r\v", *cell) ? (char)'\n' : *cell;
        }
    }
    while (end > text && isspace((unsigned char)end[-1]))
        *--end = '\0';
    return text + strspn(text, " \t\n");
}

size_t table_whole_number_length(const char *text) {
    size_t digits = strspn(text, "0123456789");
    const char *rest = text + digits;
    if (*rest == '.' || *rest == ',')
        rest += 1 + strspn(rest + 1, "0");
    return *rest ? 0 : digits;
}

bool table_is_same_number(const char *text, const char *other) {
    text += strspn(text, "0");
    other += strspn(other, "0");
    size_t length = table_whole_number_length(text);
    return length && length == table_whole_number_length(other) && !strncmp(text, other, length);
}
