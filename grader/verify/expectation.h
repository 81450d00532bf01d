// What a program under `wb verify` says that it must get, in lines such as "// expect: defect"
// (docs/authoring.md).
#pragma once

#include "assignment/assignment.h"

typedef struct {
    const char *variant; // its name, or NULL if the file is one program
    Names statuses;      // any one of them will do
    Names unmet_rules;
    const char *origin; // of a wrong answer: a kernel, "unwritten" or "host"; or NULL
    bool has_score;
    double least_score, most_score;
} Expectation;
typedef LIST_OF(Expectation) Expectations;

// One for each "variant:" line, or else one for the whole text.
bool expectations_read(const char *text, Expectations *expectations, Arena *arena,
                       Failure *failure);
