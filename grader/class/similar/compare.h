// Decides which programs are similar: docs/similarity.md has the rule.
#pragma once

#include "class/similar/sim.h"

typedef struct {
    size_t first, second; // indices of programs; the first is the lower
    size_t tokens;        // that they have in common
    int percent;          // of the shorter one's own work
    Runs runs;            // `here` is in the first
} SimilarPair;

typedef LIST_OF(SimilarPair) SimilarPairs;

typedef struct {
    const char *folder;        // empty, for sim's files
    ComparedProgram *programs; // the students', and then the reference solution
    size_t students;
    ComparedProgram given; // the skeleton, and all else that everyone had
} Comparison;

// Takes what was given out of each program's tokens, and lists the pairs, with the most in common
// first.
bool compare_programs(Comparison *comparison, Arena *arena, SimilarPairs *pairs, Failure *failure);
