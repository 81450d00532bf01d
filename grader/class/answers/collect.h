// Finds and reads the answers that a student handed in.
#pragma once

#include "assignment/assignment.h"
#include "class/intake/intake.h"

typedef struct {
    Names texts;         // as answers_parse gives them; none without a file that can be read
    const char *problem; // why their file could not be read, or NULL
} Answers;

// Of several files, as in a clone of the whole course, it takes the nearest to `graded_file`.
Answers answers_collect(const Student *student, const char *graded_file, const Names *questions,
                        Arena *arena);
