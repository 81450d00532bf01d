#include "class/gradebook/gradebook.h"

#include <math.h>
#include <stdlib.h>

static const char *const HEADINGS[NOTICE_KIND_COUNT] = {
    [NOTICE_NO_SCORE] = "Without a score, for your review",
    [NOTICE_NOT_IN_MOODLE] = "Not in moodle.csv, so enter these by hand",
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
    *LIST_ADD(&book->arena, book->grades) =
        (Grade){.student = student, .result = result, .has_page = has_page, .late = student->late};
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
        if (!grade_has_score(grade))
            gradebook_note(book, NOTICE_NO_SCORE, grade, ": %s", grade->result->message);
        else if (grade->result->provenance.data_was_shown && grade->result->score > 0)
            gradebook_note(book, NOTICE_DATA_WAS_SHOWN, grade,
                           " has seen some of the expected values, so read the source");
}

void gradebook_free(Gradebook *book) {
    arena_free(&book->arena);
}

bool grade_has_score(const Grade *grade) {
    return result_has_score(grade->result);
}

double gradebook_scale(const Gradebook *book, const Grade *grade, double points) {
    double max_score = book->assignment->max_score;
    if (max_score <= 0)
        return grade->result->status == STATUS_PASSED ? points : 0;
    return round(100 * grade->result->score * points / max_score) / 100;
}

size_t gradebook_count_status(const Gradebook *book, Status status) {
    size_t count = 0;
    FOR_EACH (grade, book->grades)
        count += grade->result->status == status;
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
