#include "class/gradebook/moodle.h"

#include "class/gradebook/moodle_match.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

// A status reads "Submitted for grading - 2 hours 5 mins late - Graded". In any language, lateness
// is the one later part that is a length of time: a number and its unit. The parts about
// extensions and overdue work have a colon.
static bool says_late(const char *status) {
    for (const char *part = status; (part = strstr(part, " - "));) {
        part += strlen(" - ");
        const char *end = strstr(part, " - ") ?: part + strlen(part);
        const char *number = part + strcspn(part, "0123456789");
        const char *unit = number + strspn(number, "0123456789");
        if (unit < end && !memchr(part, ':', end - part) && !ispunct((unsigned char)*unit))
            return true;
    }
    return false;
}

static bool is_late(const Worksheet *worksheet, const Row *row, size_t group_column) {
    if (!worksheet->is_translated)
        return says_late(sheet_value(row, worksheet->status));
    if (group_column != NO_COLUMN)
        return says_late(sheet_value(row, group_column - 1));
    // Only a marker can come between the status and the grade.
    return says_late(sheet_value(row, worksheet->grade - 1)) ||
           says_late(sheet_value(row, worksheet->grade - 2));
}

static double maximum_grade(const Worksheet *worksheet, const Row *row, const Gradebook *book) {
    return worksheet->maximum == NO_COLUMN ? book->assignment->max_score
                                           : worksheet_number(sheet_value(row, worksheet->maximum));
}

static void print_grade(FILE *out, const Worksheet *worksheet, const Row *row, double score) {
    OWNED char *text = text_format("%.2f", score);
    bool comma = strchr(sheet_value(row, worksheet->maximum), ',') != NULL;
    if (comma)
        *strchr(text, '.') = ',';
    fprintf(out, comma ? "\"%s\"" : "%s", text);
}

// Whether Moodle will take the score. The instructor is told if not, or if it replaces a grade.
static bool check_grade_cell(const Worksheet *worksheet, const Row *row, const Grade *grade,
                             double score, Gradebook *book) {
    const char *earlier = sheet_value(row, worksheet->grade);
    OWNED char *whose = worksheet_describe_row(worksheet, row);
    bool differs = !*earlier || worksheet_number(earlier) != score;
    if (strcasecmp(sheet_value(row, worksheet->changeable), "No") == 0) {
        if (differs)
            gradebook_note(book, NOTICE_NOT_IN_MOODLE, grade,
                           " has %.10g, but Moodle has locked the grade of %s", score, whose);
        return false;
    }
    if (*earlier && differs)
        gradebook_note(book, NOTICE_GRADE_REPLACED, grade, " changes %s from %s to %.2f", whose,
                       earlier, score);
    return true;
}

char *moodle_fill(const Worksheet *worksheet, Gradebook *book) {
    MoodleMatch match = moodle_match(worksheet, book);
    Grade **by_row = match.by_row;
    char *text = NULL;
    size_t size, copied = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        if (!by_row[i])
            continue;
        by_row[i]->late |= is_late(worksheet, row, match.group_column);
        double score = gradebook_scale(book, by_row[i], maximum_grade(worksheet, row, book));
        if (!grade_has_score(by_row[i]) ||
            !check_grade_cell(worksheet, row, by_row[i], score, book))
            continue;
        const Cell *cell = &row->cells[worksheet->grade];
        fwrite(worksheet->sheet.text + copied, 1, cell->start - copied, out);
        print_grade(out, worksheet, row, score);
        copied = cell->end;
    }
    fputs(worksheet->sheet.text + copied, out);
    return allocated(fclose(out) == 0 ? text : NULL);
}
