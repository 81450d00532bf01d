// What the instructor adds to the machine's results: the roster, the deadline and adjustments.
// Of all this, only a student's choice of file reaches grading. The rest is applied to the stored
// results on every run.
#pragma once

#include "class/grade_options.h"
#include "class/gradebook/gradebook.h"
#include "class/store/store.h"
#include "class/term/roster.h"

typedef struct {
    Roster roster;
    Students students; // those who handed in, in the intake's order, and then the missing
    Adjustments adjustments;
    CourseTime due;
    double penalty; // points for each day
} Term;

// Changes nothing on disk. The students get their real names and their choice of file.
bool term_read(const GradeOptions *options, const Assignment *assignment, Intake *intake,
               Term *term, Failure *failure);
// The folder keeps a copy of a roster that was given, for later runs.
bool term_keep_roster(const Term *term, const GradeOptions *options, const Store *store,
                      Failure *failure);
void term_free(Term *term);

// Call it once the gradebook has everyone who handed in, and before its first notice.
void term_add_missing(const Term *term, Gradebook *book);
// Works out lateness and the final scores, and notes what the instructor should check.
void term_settle(const Term *term, Gradebook *book);
