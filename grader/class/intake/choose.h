// Which of a student's files is the program.
#pragma once

#include "assignment/assignment.h"
#include "class/intake/stage.h"

// `wanted` is the instructor's --file, or NULL. Where it is unclear, returns NULL and says why.
const Upload *choose_program(const Stage *stage, const Assignment *assignment, const char *wanted,
                             Failure *why_not);

// Whether its path ends with `name`, which may include folders.
bool is_named(const Upload *upload, const char *name);
// Whether it is the assignment's skeleton, apart from comments, spacing and encoding.
bool is_skeleton(const Upload *upload, const Assignment *assignment);
