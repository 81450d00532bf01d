#include "class/csv/sheet.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { LARGEST_SHEET = 16 << 20 };

static char *unquote(const char *start, const char *end) {
    while (end > start && end[-1] == ' ')
        end--;
    while (start < end && *start == ' ')
        start++;
    bool quoted = end - start >= 2 && *start == '"' && end[-1] == '"';
    char *value = allocated(calloc(end - start + 1, 1));
    start += quoted;
    end -= quoted;
    for (char *next = value; start < end; start += 1 + (quoted && *start == '"'))
        *next++ = *start;
    return value;
}

// NULL if a quote is left open.
static const char *end_of_cell(const char *at, char separator) {
    at += strspn(at, " ");
    while (at && *at == '"')
        if ((at = strchr(at + 1, '"')))
            at++;
    return at ? at + strcspn(at, (char[]){separator, '\r', '\n', '\0'}) : NULL;
}

// Returns where the next row starts, or NULL if a quote is left open.
static const char *read_row(const Sheet *sheet, const char *at, Row *row) {
    for (;; at++) {
        const char *end = end_of_cell(at, sheet->separator);
        if (!end)
            return NULL;
        row->cells = allocated(reallocarray(row->cells, row->count + 1, sizeof(Cell)));
        row->cells[row->count++] = (Cell){unquote(at, end), at - sheet->text, end - sheet->text};
        at = end;
        if (*at != sheet->separator)
            return at + (text_starts_with(at, "\r\n") ? 2 : *at != '\0');
    }
}

bool sheet_read(const char *path, char separator, Sheet *sheet, Failure *failure) {
    size_t size;
    if (!(sheet->text = file_read(path, LARGEST_SHEET, &size, failure)))
        return false;
    if (strlen(sheet->text) < size)
        return fail(failure, "%s is not UTF-8 text: save it as CSV UTF-8, not as UTF-16 or Excel",
                    path);
    sheet->separator = separator;
    const char *at = text_skip_bom(sheet->text);
    for (int line = 1; *at;) {
        sheet->rows = allocated(reallocarray(sheet->rows, sheet->count + 1, sizeof(Row)));
        Row *row = &sheet->rows[sheet->count++];
        *row = (Row){.line = line};
        const char *next = read_row(sheet, at, row);
        if (!next)
            return fail(failure, "%s:%d: a quote is never closed", path, line);
        for (; at < next; at++)
            line += *at == '\n' || (*at == '\r' && at[1] != '\n');
    }
    return true;
}

// Counting separators would not do: between semicolons, comments hold commas without quotes.
bool sheet_read_by_header(const char *path, SheetFindHeader *find_header, void *context,
                          Sheet *sheet, Failure *failure) {
    bool readable = true;
    for (const char *separator = ",;\t"; *separator; separator++) {
        sheet_free(sheet);
        if (!sheet_read(path, *separator, sheet, failure))
            readable = false;
        else if (find_header(context))
            return true;
    }
    sheet_free(sheet);
    return readable;
}

const char *sheet_value(const Row *row, size_t column) {
    return column < row->count ? row->cells[column].value : "";
}

void sheet_free(Sheet *sheet) {
    for (size_t i = 0; i < sheet->count; i++) {
        for (size_t j = 0; j < sheet->rows[i].count; j++)
            free(sheet->rows[i].cells[j].value);
        free(sheet->rows[i].cells);
    }
    free(sheet->rows);
    free(sheet->text);
    memset(sheet, 0, sizeof *sheet);
}

static bool starts_formula(const char *text) {
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text += strspn(text, " \t\n\"");
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (text_starts_with(text, signs[i]))
            return true;
    return false;
}

// Where the list separator is a semicolon, a spreadsheet starts a new cell after each.
void sheet_print_cell(FILE *out, const char *text, char end) {
    bool quoted = strpbrk(text, ",;\"") != NULL;
    fputs(quoted ? "\"" : "", out);
    for (const char *at = text; *at; at++) {
        if ((at == text || at[-1] == ';') && starts_formula(at))
            fputc('\'', out);
        if (*at == '"')
            fputc('"', out);
        fputc(*at == '\n' || *at == '\t' ? ' ' : *at, out);
    }
    fprintf(out, "%s%c", quoted ? "\"" : "", end);
}
