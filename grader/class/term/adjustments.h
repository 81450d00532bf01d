// adjustments.csv: what the instructor decided about single students. wb only reads it.
#pragma once

#include "class/intake/intake.h"
#include "class/term/clock.h"
#include "support/arena.h"

// All the rows of one student. It is all zeros for a student without any.
typedef struct {
    bool has_score;
    double score, add;
    const char *comment, *file; // or NULL
    CourseTime due, submitted;
} Adjustment;

typedef LIST_OF(Student *) Students;

typedef struct {
    Arena arena;
    Adjustment *by_student; // in the order of the students
    Strings unread;         // a sentence for each column or file that has no effect
} Adjustments;

// Reads the file in the grading folder, if there is one. `zone` is --timezone, or NULL.
bool adjustments_read(const char *folder, Students students, double max_score, const char *zone,
                      Adjustments *adjustments, Failure *failure);
void adjustments_free(Adjustments *adjustments);

// Reads "2.5", "-2,5" or a share of the maximum, as in "10%". False for anything else.
bool points_parse(const char *text, double max_score, double *points);
