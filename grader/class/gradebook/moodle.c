#include "class/gradebook/moodle.h"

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

// 0 for "-", and for a month in another language.
static CourseTime submission_time(const Worksheet *worksheet, const Row *row) {
    CourseTime time = 0;
    course_time_parse(sheet_value(row, worksheet->submitted), NULL, &time, &(Failure){0});
    return time;
}

static CourseTime extension(const Worksheet *worksheet, const Row *row) {
    static const char phrase[] = "Extension granted until:";
    const char *start = strstr(sheet_value(row, worksheet->status), phrase);
    CourseTime until = 0;
    if (!start)
        return 0;
    start += strlen(phrase);
    const char *end = strstr(start, " - ") ?: start + strlen(start);
    OWNED char *text = text_format("%.*s", (int)(end - start), start);
    course_deadline_parse(text, NULL, &until, &(Failure){0});
    return until;
}

static CourseTime later(CourseTime a, CourseTime b) {
    return a > b ? a : b;
}

MoodleMatch moodle_read(const Worksheet *worksheet, Gradebook *book) {
    MoodleMatch match = moodle_match(worksheet, book);
    for (size_t i = 0; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        Grade *grade = match.by_row[i];
        if (!grade)
            continue;
        grade->participant = worksheet_participant(worksheet, row);
        grade->is_moodle_team |= *sheet_value(row, match.group_column) != '\0';
        grade->late |= is_late(worksheet, row, match.group_column);
        grade->due = later(grade->due, extension(worksheet, row));
        // The row's time is not that of work which came by another way.
        if (grade->student->origin == FROM_MOODLE)
            grade->submitted = later(grade->submitted, submission_time(worksheet, row));
    }
    return match;
}

static double maximum_grade(const Worksheet *worksheet, const Row *row, const Gradebook *book) {
    return worksheet->maximum == NO_COLUMN ? book->assignment->max_score
                                           : worksheet_number(sheet_value(row, worksheet->maximum));
}

static char *grade_cell(const Worksheet *worksheet, const Row *row, double score) {
    OWNED char *text = text_format("%.2f", score);
    bool comma = strchr(sheet_value(row, worksheet->maximum), ',') != NULL;
    if (comma)
        *strchr(text, '.') = ',';
    return text_format(comma ? "\"%s\"" : "%s", text);
}

static bool is_locked(const Worksheet *worksheet, const Row *row) {
    return strcasecmp(sheet_value(row, worksheet->changeable), "No") == 0;
}

// Whether Moodle will take the score. The instructor is told if not, or if it replaces a grade.
static bool check_grade_cell(const Worksheet *worksheet, const Row *row, const Grade *grade,
                             double score, Gradebook *book) {
    const char *earlier = sheet_value(row, worksheet->grade);
    OWNED char *whose = worksheet_describe_row(worksheet, row);
    bool differs = !*earlier || worksheet_number(earlier) != score;
    if (is_locked(worksheet, row)) {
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

// This and the next give a cell's new text, which the caller frees, or NULL to keep the cell.
static char *new_grade(const Worksheet *worksheet, const Row *row, const Grade *grade,
                       Gradebook *book) {
    if (!grade->has_score)
        return NULL;
    double maximum = maximum_grade(worksheet, row, book);
    double score = gradebook_scale(book, grade, maximum);
    if (score > maximum) {
        gradebook_note(book, NOTICE_CAPPED_IN_MOODLE, grade, " has %.10g, and gets %.10g", score,
                       maximum);
        score = maximum;
    }
    return check_grade_cell(worksheet, row, grade, score, book) ? grade_cell(worksheet, row, score)
                                                                : NULL;
}

// Moodle takes a comment as HTML. There, an entity also keeps a spreadsheet from seeing a formula.
static void print_comment(FILE *out, const char *comment) {
    bool may_start_cell = true;
    for (const char *c = comment; *c; c++) {
        bool as_entity = strchr("&<>\"", *c) || (may_start_cell && strchr("=+-@", *c));
        if (*c == '\n')
            fputs("<br>", out);
        else if (as_entity)
            fprintf(out, "&#%d;", *c);
        else
            fputc(*c, out);
        may_start_cell = as_entity || *c == ';' || (may_start_cell && *c == ' ');
    }
}

static char *new_comment(const Worksheet *worksheet, const Row *row, const Grade *grade,
                         Gradebook *book) {
    const char *comment = grade->adjustment.comment;
    if (comment && worksheet->comment >= row->count)
        gradebook_note(book, NOTICE_NOT_IN_MOODLE, grade,
                       " has a comment, and the worksheet no \"Feedback comments\" cell for it");
    if (!comment || worksheet->comment >= row->count || is_locked(worksheet, row))
        return NULL;
    OWNED char *html = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&html, &size));
    print_comment(out, comment);
    fclose(out);
    const char *earlier = sheet_value(row, worksheet->comment);
    OWNED char *whose = worksheet_describe_row(worksheet, row);
    if (*earlier && strcmp(earlier, html) != 0 && strcmp(earlier, comment) != 0)
        gradebook_note(book, NOTICE_GRADE_REPLACED, grade, " replaces the comment of %s: %s", whose,
                       earlier);
    return text_format("\"%s\"", html);
}

char *moodle_fill(const Worksheet *worksheet, MoodleMatch match, Gradebook *book) {
    char *text = NULL;
    size_t size, copied = 0;
    FILE *out = allocated(open_memstream(&text, &size));
    for (size_t i = 0; i < worksheet->sheet.count; i++) {
        const Row *row = &worksheet->sheet.rows[i];
        if (!match.by_row[i])
            continue;
        OWNED char *grade = new_grade(worksheet, row, match.by_row[i], book);
        OWNED char *comment = new_comment(worksheet, row, match.by_row[i], book);
        for (size_t column = 0; column < row->count; column++) {
            const char *replacement = column == worksheet->comment ? comment : NULL;
            if (column == worksheet->grade)
                replacement = grade;
            if (!replacement)
                continue;
            fwrite(worksheet->sheet.text + copied, 1, row->cells[column].start - copied, out);
            fputs(replacement, out);
            copied = row->cells[column].end;
        }
    }
    fputs(worksheet->sheet.text + copied, out);
    return allocated(fclose(out) == 0 ? text : NULL);
}
