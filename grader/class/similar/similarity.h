// What the gradebook says about similar work. It never changes a score.
#pragma once

#include "support/arena.h"

#include <stdbool.h>

typedef struct {
    size_t first, second; // indices into the intake's students
    bool with_reference;  // then `second` is no student
    int tokens, percent;  // what they share, and how much that is of the shorter one's own work
    const char *page;     // relative to the grading folder; NULL past the limit on pages
} Resemblance;

typedef struct {
    LIST_OF(Resemblance) pairs; // with the most in common first
    bool has_reference;         // the reference solution was among the candidates
    const char *problem;        // why nothing was compared, or NULL
} Similarity;
