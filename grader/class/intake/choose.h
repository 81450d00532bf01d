// Which of a student's files is the program.
#pragma once

#include "assignment/assignment.h"
#include "class/intake/stage.h"

// `wanted` is the instructor's --file, or NULL. Where it is unclear, returns NULL and says why.
const Upload *choose_program(const Stage *stage, const Assignment *assignment, const char *wanted,
                             Failure *why_not);

bool defines_main(const char *path);
