#include "class/term/term.h"

#include <math.h>
#include <string.h>

static const char KEPT_ROSTER[] = ".roster.csv";

static bool read_deadline(const GradeOptions *options, double max_score, Term *term,
                          Failure *failure) {
    if (options->timezone && !course_zone_check(options->timezone, failure))
        return false;
    if (options->due &&
        !course_deadline_parse(options->due, options->timezone, &term->due, failure))
        return fail_within(failure, "--due");
    if (!options->penalty)
        return true;
    if (!points_parse(options->penalty, max_score, &term->penalty) || term->penalty < 0)
        return fail(failure, "--penalty takes the points for each day, as in 5 or 10%%");
    return options->due || fail(failure, "--penalty needs --due");
}

static bool read_roster(const GradeOptions *options, Intake *intake, Term *term, Failure *failure) {
    OWNED char *kept = path_join(options->out, KEPT_ROSTER);
    if (!options->roster && !is_file(kept))
        return true;
    if (!roster_read(options->roster ?: kept, &term->roster, failure))
        return false;
    roster_match(&term->roster, intake);
    return true;
}

bool term_read(const GradeOptions *options, const Assignment *assignment, Intake *intake,
               Term *term, Failure *failure) {
    if (!read_deadline(options, assignment->max_score, term, failure) ||
        !read_roster(options, intake, term, failure))
        return false;
    for (size_t i = 0; i < intake->count; i++)
        *LIST_ADD(&term->roster.arena, term->students) = &intake->students[i];
    FOR_EACH (student, term->roster.missing)
        *LIST_ADD(&term->roster.arena, term->students) = student;
    if (!adjustments_read(options->out, term->students, assignment->max_score, options->timezone,
                          &term->adjustments, failure))
        return false;
    for (size_t i = 0; i < intake->count; i++)
        intake->students[i].wanted_file = term->adjustments.by_student[i].file;
    return true;
}

bool term_keep_roster(const Term *term, const GradeOptions *options, const Store *store,
                      Failure *failure) {
    const char *text = term->roster.table.sheet.text;
    OWNED char *kept = path_join(store->folder, KEPT_ROSTER);
    return !options->roster || options->shards || file_write(kept, text, strlen(text), failure);
}

void term_free(Term *term) {
    adjustments_free(&term->adjustments);
    roster_free(&term->roster);
}

void term_add_missing(const Term *term, Gradebook *book) {
    StoredResult *nothing = arena_allocate(&book->arena, sizeof *nothing);
    *nothing = result_without_score(&book->arena, "Nothing was handed in.");
    FOR_EACH (student, term->roster.missing)
        gradebook_add(book, student, nothing, false);
    for (size_t i = 0; i < book->grades.count; i++)
        book->grades.items[i].adjustment = term->adjustments.by_student[i];
}

static void settle_lateness(const Term *term, Grade *grade) {
    // An extension in Moodle never shortens the class's time. The instructor's own word may.
    if (grade->due < term->due)
        grade->due = term->due;
    grade->due = grade->adjustment.due ?: grade->due;
    grade->submitted = grade->adjustment.submitted ?: grade->submitted;
    if (!grade->due || !grade->submitted || grade->student->is_missing)
        return;
    grade->days_late = course_days_late(grade->submitted, grade->due);
    grade->late = grade->days_late > 0;
}

static void settle_score(const Term *term, Grade *grade) {
    const Adjustment *adjustment = &grade->adjustment;
    if (adjustment->has_score) {
        grade->has_score = true;
        grade->score = adjustment->score;
    } else if (grade->has_score) {
        double earned = fmax(0, grade->score + adjustment->add);
        grade->penalty = fmin(grade->days_late * term->penalty, earned);
    }
    if (grade->has_score && (adjustment->add != 0 || grade->penalty != 0))
        grade->score = round(100 * fmax(0, grade->score + adjustment->add - grade->penalty)) / 100;
}

static const char *why_no_time(const Student *student) {
    switch (student->origin) {
    case FROM_CANVAS:
    case FROM_CANVAS_ANONYMOUS:
        return "Canvas's download says who was late, but not by how much";
    case FROM_MOODLE:
        return "Moodle gives times only in the worksheet, and wb reads them only in English";
    default:
        return "a student can set the time of a file or a commit";
    }
}

// Canvas vouches for those whom it does not mark as late. Where a layout has no times at all, one
// line says so for the whole class.
static void note_unknown_times(const Term *term, Gradebook *book) {
    bool some_are_known = false;
    const char *last_reason = "";
    FOR_EACH (grade, book->grades)
        some_are_known |= grade->submitted != 0;
    FOR_EACH (grade, book->grades) {
        const Student *student = grade->student;
        if (grade->submitted || student->is_missing || !(term->due || grade->adjustment.due))
            continue;
        const char *reason = why_no_time(student);
        if (grade->late || (some_are_known && !origin_is_canvas(student->origin))) {
            gradebook_note(book, NOTICE_NO_TIME, grade, "%s: %s", grade->late ? " is late" : "",
                           reason);
        } else if (!some_are_known && strcmp(reason, last_reason) != 0) {
            last_reason = reason;
            gradebook_note(book, NOTICE_NO_TIME, NULL,
                           "Everyone: %s. Times can be given under `submitted` in adjustments.csv",
                           reason);
        }
    }
}

static bool has_file(const Grade *grade, const char *name) {
    OWNED char *ending = text_format("/%s", name);
    FOR_EACH (upload, grade->student->handed_in)
        if (strcmp(upload->name, name) == 0 || text_ends_with(upload->name, ending))
            return true;
    return strcmp(grade->result->file, name) == 0 || text_ends_with(grade->result->file, ending);
}

static void note_adjustment(Gradebook *book, const Grade *grade) {
    const Adjustment *adjustment = &grade->adjustment;
    if (grade_is_adjusted(grade)) {
        OWNED char *account = grade_account(grade);
        gradebook_note(book, NOTICE_ADJUSTED, grade, " has %.10g: %s", grade->score, account);
    }
    if (adjustment->add != 0 && !grade->has_score)
        gradebook_note(book, NOTICE_ADJUSTMENT_UNUSED, grade, " has no score to add %.10g to",
                       adjustment->add);
    if (adjustment->file && !has_file(grade, adjustment->file))
        gradebook_note(book, NOTICE_ADJUSTMENT_UNUSED, grade, " has no source named %s",
                       adjustment->file);
}

static void note_roster(Gradebook *book) {
    bool is_anonymous = false;
    FOR_EACH (grade, book->grades) {
        const Student *student = grade->student;
        if (student->is_missing)
            gradebook_note(book, NOTICE_MISSING, grade, "%s", "");
        else if (student->origin == FROM_CANVAS_ANONYMOUS)
            is_anonymous = true;
        else if (!student->person && !student->is_team)
            gradebook_note(book, NOTICE_NOT_ON_ROSTER, grade, "%s", "");
    }
    if (is_anonymous)
        gradebook_note(book, NOTICE_NOT_ON_ROSTER, NULL,
                       "Everyone: the download is anonymous, so wb cannot tell who is missing");
}

void term_settle(const Term *term, Gradebook *book) {
    FOR_EACH (grade, book->grades) {
        settle_lateness(term, grade);
        settle_score(term, grade);
        note_adjustment(book, grade);
    }
    FOR_EACH (sentence, term->adjustments.unread)
        gradebook_note(book, NOTICE_ADJUSTMENT_UNUSED, NULL, "%s", *sentence);
    note_unknown_times(term, book);
    if (term->roster.people.count)
        note_roster(book);
}
