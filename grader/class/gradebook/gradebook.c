#include "class/gradebook/gradebook.h"

#include <math.h>
#include <stdlib.h>

static const char *const HEADINGS[NOTICE_KIND_COUNT] = {
    [NOTICE_NO_SCORE] = "Without a score, for your review",
    [NOTICE_ADJUSTMENT_UNUSED] = "In adjustments.csv, but without effect",
    [NOTICE_MISSING] = "On the roster, but handed in nothing",
    [NOTICE_NOT_ON_ROSTER] = "Handed in work, but match no single student on the roster",
    [NOTICE_NO_TIME] = "No trustworthy time, so nothing is deducted",
    [NOTICE_NOT_IN_ZIP] = "Not in feedback.zip, so return these by hand",
    [NOTICE_CHECK_ZIP] = "Before you upload feedback.zip",
    [NOTICE_ADJUSTED] = "Adjusted scores",
    [NOTICE_NOT_IN_MOODLE] = "Not in moodle.csv, so enter these by hand",
    [NOTICE_CAPPED_IN_MOODLE] = "Above Moodle's maximum, so moodle.csv has less",
    [NOTICE_NOT_IN_CANVAS] = "Not in canvas.csv, so enter these by hand",
    [NOTICE_NO_CANVAS_ID] = "In canvas.csv without an id, so check them on import",
    [NOTICE_GRADE_REPLACED] = "Grades in the worksheet that moodle.csv changes",
    [NOTICE_SCORE_CHANGED] = "Scores that changed since the last gradebook",
    [NOTICE_DATA_WAS_SHOWN] = "Changed work, for which the assignment had no fresh data",
    [NOTICE_GONE] = "In the last gradebook, but not among these submissions",
};

const char *notice_heading(NoticeKind kind) {
    return HEADINGS[kind];
}

void gradebook_add(Gradebook *book, const Student *student, const StoredResult *result,
                   bool has_page) {
    *LIST_ADD(&book->arena, book->grades) = (Grade){.student = student,
                                                    .result = result,
                                                    .has_page = has_page,
                                                    .has_score = result_has_score(result),
                                                    .score = result->score,
                                                    .submitted = student->submitted,
                                                    .late = student->late};
}

void gradebook_note(Gradebook *book, NoticeKind kind, const Grade *grade, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED char *text = text_vformat(format, arguments);
    va_end(arguments);
    *LIST_ADD(&book->arena, book->notices) =
        (Notice){kind, grade, arena_text(&book->arena, "%s", text)};
}

void gradebook_note_results(Gradebook *book) {
    FOR_EACH (grade, book->grades)
        if (!grade->has_score && !grade->student->is_missing)
            gradebook_note(book, NOTICE_NO_SCORE, grade, ": %s", grade->result->message);
        else if (grade->result->provenance.data_was_shown && grade->result->score > 0)
            gradebook_note(book, NOTICE_DATA_WAS_SHOWN, grade,
                           " has seen some of the expected values, so read the source");
}

void gradebook_free(Gradebook *book) {
    arena_free(&book->arena);
}

bool grade_is_adjusted(const Grade *grade) {
    return grade->has_score &&
           (grade->adjustment.has_score || grade->adjustment.add != 0 || grade->penalty != 0);
}

char *grade_account(const Grade *grade) {
    const Adjustment *adjustment = &grade->adjustment;
    OWNED_STRINGS parts = {0};
    if (result_has_score(grade->result))
        strings_add(&parts, "%.10g from the autograder", grade->result->score);
    else
        strings_add(&parts, "no score from the autograder");
    if (adjustment->has_score)
        strings_add(&parts, "set to %.10g", adjustment->score);
    if (adjustment->add != 0)
        strings_add(&parts, "%.10g %s", fabs(adjustment->add),
                    adjustment->add > 0 ? "added" : "taken off");
    if (grade->penalty != 0)
        strings_add(&parts, "%.10g off for %d day%s late", grade->penalty, grade->days_late,
                    text_plural(grade->days_late));
    return strings_join(&parts, ", ");
}

const char *grade_status_name(const Grade *grade) {
    return grade->student->is_missing ? "missing" : status_name(grade->result->status);
}

double gradebook_scale(const Gradebook *book, const Grade *grade, double points) {
    double max_score = book->assignment->max_score;
    if (max_score <= 0 && grade_is_adjusted(grade))
        return grade->score;
    if (max_score <= 0)
        return grade->result->status == STATUS_PASSED ? points : 0;
    return round(100 * grade->score * points / max_score) / 100;
}

size_t gradebook_count_status(const Gradebook *book, Status status) {
    size_t count = 0;
    FOR_EACH (grade, book->grades)
        count += grade->result->status == status && !grade->student->is_missing;
    return count;
}

char *gradebook_text(const Gradebook *book, GradebookPrinter *print) {
    char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    print(out, book);
    return allocated(fclose(out) == 0 ? text : NULL);
}

void print_class_summary(FILE *out, const Gradebook *book) {
    for (size_t i = STATUS_COUNT; i-- > 0;) {
        size_t count = gradebook_count_status(book, STATUS_PRECEDENCE[i]);
        if (count)
            fprintf(out, "%6zu  %s\n", count, status_name(STATUS_PRECEDENCE[i]));
    }
    for (NoticeKind kind = 0; kind < NOTICE_KIND_COUNT; kind++) {
        size_t listed = 0;
        FOR_EACH (notice, book->notices) {
            if (notice->kind != kind)
                continue;
            if (!listed++)
                fprintf(out, "%s:\n", notice_heading(kind));
            fprintf(out, "  %s%s\n", notice->grade ? notice->grade->student->label : "",
                    notice->text);
        }
    }
}
