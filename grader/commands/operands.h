// The `[ASSIGNMENT] [FILE...|DIR]` of `wb test` and `wb bench`. A folder that `wb new` made knows
// its assignment, so either part may be left out there.
#pragma once

#include "commands/options.h"
#include "compile/compile.h"

#define OPERANDS_SYNOPSIS "[ASSIGNMENT] [FILE...|DIR]"

typedef struct {
    Arena arena;
    const char *assignment_name; // as it can be typed
    Names paths;
    Assignment assignment;
    Submission submission;
} Operands;

// Loads the assignment, and chooses the files to compile.
bool operands_open(Names words, Operands *operands, Failure *failure);
void operands_free(Operands *operands);
#define OWNED_OPERANDS __attribute__((cleanup(operands_free))) Operands

// What to call the submission in a heading.
const char *operands_title(const Operands *operands);
