// The class's grades, and the files that present them.
#pragma once

#include "assignment/assignment.h"
#include "class/run/store.h"
#include "judge/status.h"

#include <stdio.h>

typedef struct {
    const Student *student;
    uint64_t fingerprint;
    Status status;
    double score;
    bool solution_exists;
    bool retry;   // our own failure, which another run may mend
    char *file;   // the one that was graded
    char *review; // why there is no score, or NULL if there is one
} Grade;

typedef struct {
    const Assignment *assignment;
    const Store *store;
    const char *canvas_column; // or NULL for the assignment's name
    double canvas_points;      // or 0 for the assignment's own
    bool has_leaderboard;
    Grade *grades; // in the roster's order
    size_t count;
    double max_score;
} Gradebook;

// Call it with the first five fields set. Fails if a student has no current result.
bool gradebook_collect(Gradebook *book, const Roster *roster, const uint64_t *fingerprints,
                       Failure *failure);
// The stored result behind a grade. Results are read one at a time, to keep memory small.
cJSON *gradebook_result(const Gradebook *book, const Grade *grade);
// The score out of `points`, to two decimals.
double gradebook_scale(const Gradebook *book, const Grade *grade, double points);
size_t gradebook_count_status(const Gradebook *book, Status status);

bool gradebook_write(const Gradebook *book, Failure *failure);
void gradebook_free(Gradebook *book);
#define OWNED_GRADEBOOK __attribute__((cleanup(gradebook_free))) Gradebook

void print_grades_json(FILE *out, const Gradebook *book);
void print_grades_csv(FILE *out, const Gradebook *book);
void print_canvas_csv(FILE *out, const Gradebook *book);
void print_junit(FILE *out, const Gradebook *book);
void print_index(FILE *out, const Gradebook *book);
void print_class_summary(FILE *out, const Gradebook *book);
