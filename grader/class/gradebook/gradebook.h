// The class's grades, what the instructor should know about them, and the files that present both.
#pragma once

#include "assignment/assignment.h"
#include "class/answers/collect.h"
#include "class/intake/intake.h"
#include "class/similar/similarity.h"
#include "class/store/result.h"
#include "class/term/adjustments.h"

#include <stdio.h>

typedef struct {
    const Student *student;
    const StoredResult *result;
    bool has_page; // false where the machine failed, or nothing was handed in
    bool has_score;
    double score; // the final one; the machine's is in `result`
    Adjustment adjustment;
    CourseTime submitted, due;
    bool late;
    int days_late;  // 0 unless both times are known
    double penalty; // the points that those days cost
    bool in_canvas; // it has a row in canvas.csv
    bool is_moodle_team;
    const char *participant; // the id of its one row in Moodle's worksheet, or NULL
    Answers answers;
} Grade;

// In the order in which they are shown.
typedef enum {
    NOTICE_NO_SCORE,
    NOTICE_ADJUSTMENT_UNUSED,
    NOTICE_MISSING,
    NOTICE_NOT_ON_ROSTER,
    NOTICE_NO_TIME,
    NOTICE_NOT_IN_MOODLE,
    NOTICE_CAPPED_IN_MOODLE,
    NOTICE_NOT_IN_CANVAS,
    NOTICE_NO_CANVAS_ID,
    NOTICE_NOT_IN_ZIP,
    NOTICE_CHECK_ZIP,
    NOTICE_GRADE_REPLACED,
    NOTICE_ADJUSTED,
    NOTICE_SCORE_CHANGED,
    NOTICE_DATA_WAS_SHOWN,
    NOTICE_GONE,
    NOTICE_KIND_COUNT
} NoticeKind;

typedef struct {
    NoticeKind kind;
    const Grade *grade; // NULL where it is not about one of the grades
    const char *text;   // after a student's name, it starts with a space or a colon
} Notice;

typedef struct {
    const Assignment *assignment;
    const char *canvas_column; // or NULL for the assignment's name
    double canvas_points;      // or 0 for the assignment's own
    bool has_leaderboard, has_worksheet;
    Names questions; // the handout's
    Similarity similarity;
    Arena arena;
    LIST_OF(Grade) grades; // in the intake's order, and then those who are missing
    LIST_OF(Notice) notices;
} Gradebook;

// Add every grade before anything else, since notices point at them.
void gradebook_add(Gradebook *book, const Student *student, const StoredResult *result,
                   bool has_page);
// Notes those without a score, and those whose data was no longer secret.
void gradebook_note_results(Gradebook *book);
void gradebook_note(Gradebook *book, NoticeKind kind, const Grade *grade, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void gradebook_free(Gradebook *book);
#define OWNED_GRADEBOOK __attribute__((cleanup(gradebook_free))) Gradebook

// Whether the instructor or a deadline has a part in the score.
bool grade_is_adjusted(const Grade *grade);
// Of such a score: "70 from the autograder, 5 added, 10 off for 1 day late". The caller frees it.
char *grade_account(const Grade *grade);
// The result's status, or "missing".
const char *grade_status_name(const Grade *grade);
// The final score out of `points`, to two decimals.
double gradebook_scale(const Gradebook *book, const Grade *grade, double points);
size_t gradebook_count_status(const Gradebook *book, Status status);
const char *notice_heading(NoticeKind kind);

// Notes each score that differs from the one in an earlier grades.json, if there is one.
void gradebook_note_changes(Gradebook *book, const char *earlier_grades);

typedef void GradebookPrinter(FILE *out, const Gradebook *book);
GradebookPrinter print_answers; // a section of index.html
GradebookPrinter print_grades_json, print_grades_csv, print_junit, print_index, print_class_summary;
// What the printer prints. The caller frees it.
char *gradebook_text(const Gradebook *book, GradebookPrinter *print);
