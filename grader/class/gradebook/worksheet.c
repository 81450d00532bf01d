#include "class/gradebook/worksheet.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const size_t NOWHERE = SIZE_MAX;

// NAN unless it is digits with, at most, a point or comma and the decimals.
static double read_number(const char *cell) {
    OWNED char *text = text_copy(cell);
    char *end = strchr(text, ',');
    if (end)
        *end = '.';
    double number = strtod(text, &end);
    return isdigit((unsigned char)text[0]) && !*end ? number : NAN;
}

// The digits of "Participant 123", or "".
static const char *participant(const Worksheet *worksheet, const Row *row) {
    const char *cell = sheet_value(row, worksheet->identifier), *digits = cell + strlen(cell);
    while (digits > cell && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits;
}

static size_t column_named(const Row *row, const char *name) {
    for (size_t column = 0; column < row->count; column++)
        if (strcasecmp(row->cells[column].value, name) == 0)
            return column;
    return NOWHERE;
}

static bool find_english_columns(Worksheet *worksheet) {
    for (worksheet->header = 0; worksheet->header < worksheet->sheet.count; worksheet->header++) {
        const Row *row = &worksheet->sheet.rows[worksheet->header];
        worksheet->identifier = column_named(row, "Identifier");
        worksheet->grade = column_named(row, "Grade");
        worksheet->maximum = column_named(row, "Maximum Grade");
        if (worksheet->identifier != NOWHERE && worksheet->grade != NOWHERE)
            return true;
    }
    return false;
}

// The maximum is the same number in every row, and follows the grade, a number or nothing.
static bool holds_maximum(const Worksheet *worksheet, size_t column) {
    double maximum = NAN;
    for (size_t i = 1; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        const char *grade = sheet_value(row, column - 1);
        if (!*participant(worksheet, row))
            continue;
        maximum = isnan(maximum) ? read_number(sheet_value(row, column)) : maximum;
        if (read_number(sheet_value(row, column)) != maximum ||
            (*grade && !(read_number(grade) <= maximum)))
            return false;
    }
    return maximum > 0;
}

static bool find_translated_columns(Worksheet *worksheet) {
    worksheet->header = worksheet->identifier = 0;
    size_t columns = worksheet->sheet.count ? worksheet->sheet.rows[0].count : 0;
    for (size_t column = columns; column-- > 2;)
        if (holds_maximum(worksheet, column)) {
            worksheet->grade = column - 1;
            worksheet->maximum = column;
            return true;
        }
    return false;
}

static bool check_row(const Worksheet *worksheet, const Row *row, Failure *failure) {
    const char *maximum = sheet_value(row, worksheet->maximum);
    if (!*participant(worksheet, row))
        return true;
    if (row->count <= worksheet->grade)
        return fail(failure, "line %d ends before the Grade column", row->line);
    return worksheet->maximum == NOWHERE || read_number(maximum) > 0 ||
           fail(failure, "line %d has '%s' as the maximum grade, not a number", row->line, maximum);
}

bool worksheet_read(const char *path, Worksheet *worksheet, Failure *failure) {
    if (!sheet_read(path, &worksheet->sheet, failure))
        return false;
    if (!find_english_columns(worksheet) && !find_translated_columns(worksheet))
        return fail(failure,
                    "%s is not a Moodle grading worksheet: it has no Identifier and Grade "
                    "columns",
                    path);
    if (column_named(&worksheet->sheet.rows[worksheet->header], "Scale") != NOWHERE)
        return fail(failure, "%s grades on a scale: set the assignment to points in Moodle", path);
    for (size_t i = worksheet->header + 1; i < worksheet->sheet.count; i++)
        if (!check_row(worksheet, &worksheet->sheet.rows[i], failure))
            return fail_within(failure, "%s", path);
    return true;
}

// A plain file may be named after the student, their login or their address. A Moodle folder that
// is named in a later column than the student's own name belongs to a team.
static bool is_named_in(const Worksheet *worksheet, const Row *row, const Student *student) {
    size_t length = strlen(student->name);
    size_t first = worksheet->identifier + (student->origin == FROM_MOODLE ? 2 : 1);
    for (size_t column = first; column < worksheet->grade; column++) {
        const char *cell = sheet_value(row, column);
        if (strncasecmp(cell, student->name, length) == 0 &&
            (!cell[length] || (cell[length] == '@' && student->origin != FROM_MOODLE)))
            return true;
    }
    return false;
}

// Gives the grade to its rows. A team's number is no participant's, so names come first.
static size_t place_grade(const Worksheet *worksheet, const Grade *grade, const Grade **by_row) {
    const Student *student = grade->student;
    size_t placed = 0, last = 0;
    for (size_t i = worksheet->header + 1; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        if (is_named_in(worksheet, row, student) && *participant(worksheet, row)) {
            placed++, last = i;
            by_row[i] = student->origin == FROM_MOODLE ? grade : by_row[i];
        }
    }
    if (student->origin != FROM_MOODLE) {
        by_row[last] = placed == 1 ? grade : by_row[last];
        return placed == 1;
    }
    for (size_t i = worksheet->header + 1; !placed && i < worksheet->sheet.count; i++)
        if (strcmp(participant(worksheet, &worksheet->sheet.rows[i]), student->id) == 0)
            placed++, by_row[i] = grade;
    return placed;
}

static void print_grade(FILE *out, const Worksheet *worksheet, const Row *row, double score) {
    OWNED char *text = text_format("%.2f", score);
    bool comma = strchr(sheet_value(row, worksheet->maximum), ',') != NULL;
    if (comma)
        *strchr(text, '.') = ',';
    fprintf(out, comma ? "\"%s\"" : "%s", text);
}

static void print_filled(FILE *out, const Worksheet *worksheet, const Gradebook *book,
                         const Grade **by_row) {
    size_t copied = 0;
    for (size_t i = 0; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        if (!by_row[i] || by_row[i]->review)
            continue;
        double points = worksheet->maximum == NOWHERE
                            ? book->max_score
                            : read_number(sheet_value(row, worksheet->maximum));
        const Cell *cell = &row->cells[worksheet->grade];
        fwrite(worksheet->sheet.text + copied, 1, cell->start - copied, out);
        print_grade(out, worksheet, row, gradebook_scale(book, by_row[i], points));
        copied = cell->end;
    }
    fputs(worksheet->sheet.text + copied, out);
}

bool worksheet_fill(const Worksheet *worksheet, const Gradebook *book, Failure *failure) {
    OWNED const Grade **by_row = allocated(calloc(worksheet->sheet.count, sizeof(Grade *)));
    for (const Grade *grade = book->grades; grade < book->grades + book->count; grade++)
        if (!place_grade(worksheet, grade, by_row) && !grade->review)
            fprintf(stderr,
                    "wb: %s matches no single row of the worksheet, so moodle.csv lacks "
                    "that score\n",
                    grade->student->key);
    OWNED char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    print_filled(out, worksheet, book, by_row);
    fclose(out);
    OWNED char *path = path_join(book->store->folder, "moodle.csv");
    return file_write(path, allocated(text), size, failure);
}

void worksheet_free(Worksheet *worksheet) {
    sheet_free(&worksheet->sheet);
}
