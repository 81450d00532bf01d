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

static size_t find_column(const Row *row, const char *names) {
    for (size_t column = 0; column < row->count; column++)
        if (table_header_is(row->cells[column].value, names))
            return column;
    return NO_COLUMN;
}

size_t table_column(const Table *table, const char *names) {
    return find_column(table->header, names);
}

static const Row *find_header(const Sheet *sheet, const char *key_names) {
    for (size_t i = 0; i < sheet->count; i++)
        if (find_column(&sheet->rows[i], key_names) != NO_COLUMN)
            return &sheet->rows[i];
    return NULL;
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
        line += *at == '\n';
    }
    return true;
}

bool table_read(const char *path, const char *key_names, Table *table, Failure *failure) {
    // Counting separators would not do: between semicolons, comments hold commas without quotes.
    bool readable = false;
    for (const char *separator = ",;\t"; *separator; separator++) {
        table_free(table);
        if (!sheet_read_separated(path, *separator, &table->sheet, failure))
            continue;
        table->header = find_header(&table->sheet, key_names);
        if (table->header)
            return check_encoding(path, &table->sheet, failure);
        readable = *separator == ',' || readable;
    }
    return readable;
}

void table_free(Table *table) {
    sheet_free(&table->sheet);
    *table = (Table){0};
}

static bool has_data(const Table *table, const Row *row) {
    bool is_empty = true, repeats_header = true;
    for (size_t column = 0; column < row->count; column++) {
        const char *cell = sheet_value(row, column);
        is_empty &= !cell[strspn(cell, " \t\x1a")];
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
