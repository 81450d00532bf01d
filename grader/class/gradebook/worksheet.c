#include "class/gradebook/worksheet.h"

#include "class/csv/table.h"
#include "support/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

double worksheet_number(const char *cell) {
    OWNED char *text = text_copy(cell);
    char *end = strchr(text, ',');
    if (end)
        *end = '.';
    double number = strtod(text, &end);
    return isdigit((unsigned char)text[0]) && !*end ? number : NAN;
}

const char *participant_id(const char *identifier) {
    const char *digits = identifier + strlen(identifier);
    while (digits > identifier && isdigit((unsigned char)digits[-1]))
        digits--;
    return digits;
}

const char *worksheet_participant(const Worksheet *worksheet, const Row *row) {
    return participant_id(sheet_value(row, worksheet->identifier));
}

static bool find_english_columns(Worksheet *worksheet) {
    for (worksheet->header = 0; worksheet->header < worksheet->sheet.count; worksheet->header++) {
        const Row *row = &worksheet->sheet.rows[worksheet->header];
        worksheet->identifier = table_column(row, " identifier ");
        worksheet->grade = table_column(row, " grade ");
        if (worksheet->identifier == NO_COLUMN || worksheet->grade == NO_COLUMN)
            continue;
        worksheet->name = table_column(row, " fullname ");
        worksheet->status = table_column(row, " status ");
        worksheet->group = table_column(row, " group ");
        worksheet->maximum = table_column(row, " maximumgrade ");
        worksheet->changeable = table_column(row, " gradecanbechanged ");
        worksheet->submitted = table_column(row, " lastmodifiedsubmission ");
        worksheet->comment = table_column(row, " feedbackcomments ");
        return true;
    }
    return false;
}

// The maximum is the same number in every row, and follows the grade, a number or nothing.
static bool holds_maximum(const Worksheet *worksheet, size_t column) {
    double maximum = NAN;
    for (size_t i = worksheet->header + 1; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        const char *grade = sheet_value(row, column - 1);
        if (!*worksheet_participant(worksheet, row))
            continue;
        maximum = isnan(maximum) ? worksheet_number(sheet_value(row, column)) : maximum;
        if (worksheet_number(sheet_value(row, column)) != maximum ||
            (*grade && !(worksheet_number(grade) <= maximum)))
            return false;
    }
    return maximum > 0;
}

static size_t filled_cells(const Row *row) {
    size_t filled = 0;
    for (size_t i = 0; i < row->count; i++)
        filled += *row->cells[i].value != '\0';
    return filled;
}

// The columns keep their order in every language: the identifier, the name and what else identifies
// the student, the status, perhaps the group and the marker, the grade and its maximum.
static bool find_translated_columns(Worksheet *worksheet) {
    const Sheet *sheet = &worksheet->sheet;
    worksheet->identifier = 0;
    worksheet->name = 1;
    worksheet->status = worksheet->group = worksheet->changeable = NO_COLUMN;
    worksheet->submitted = worksheet->comment = NO_COLUMN;
    worksheet->header = 0;
    while (worksheet->header < sheet->count && filled_cells(&sheet->rows[worksheet->header]) < 3)
        worksheet->header++; // a title, or an empty row
    size_t columns = worksheet->header < sheet->count ? sheet->rows[worksheet->header].count : 0;
    for (size_t column = columns; column-- > 2;)
        if (holds_maximum(worksheet, column)) {
            worksheet->grade = column - 1;
            worksheet->maximum = column;
            return true;
        }
    return false;
}

static bool find_columns(void *context) {
    Worksheet *worksheet = context;
    worksheet->is_translated = !find_english_columns(worksheet);
    return !worksheet->is_translated || find_translated_columns(worksheet);
}

static bool check_row(const Worksheet *worksheet, const Row *row, Failure *failure) {
    const char *maximum = sheet_value(row, worksheet->maximum);
    if (!*worksheet_participant(worksheet, row))
        return true;
    if (row->count <= worksheet->grade)
        return fail(failure, "line %d ends before the Grade column", row->line);
    return worksheet->maximum == NO_COLUMN || worksheet_number(maximum) > 0 ||
           fail(failure, "line %d has '%s' as the maximum grade, not a number", row->line, maximum);
}

bool worksheet_read(const char *path, Worksheet *worksheet, Failure *failure) {
    if (!sheet_read_by_header(path, find_columns, worksheet, &worksheet->sheet, failure))
        return false;
    if (!worksheet->sheet.text)
        return fail(failure,
                    "%s is not a Moodle grading worksheet: it has no Identifier and Grade "
                    "columns. If it is not in English, it needs its rows, and its columns in "
                    "Moodle's order",
                    path);
    if (table_column(&worksheet->sheet.rows[worksheet->header], " scale ") != NO_COLUMN)
        return fail(failure, "%s grades on a scale: set the assignment to points in Moodle", path);
    for (size_t i = worksheet->header + 1; i < worksheet->sheet.count; i++)
        if (!check_row(worksheet, &worksheet->sheet.rows[i], failure))
            return fail_within(failure, "%s", path);
    return true;
}

char *worksheet_describe_row(const Worksheet *worksheet, const Row *row) {
    const char *identifier = sheet_value(row, worksheet->identifier);
    const char *name = sheet_value(row, worksheet->name);
    return *name ? text_format("%s (%s)", name, identifier) : text_copy(identifier);
}

void worksheet_free(Worksheet *worksheet) {
    sheet_free(&worksheet->sheet);
}
