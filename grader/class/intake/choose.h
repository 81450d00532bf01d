// Which of a student's files is the program.
#pragma once

#include "assignment/assignment.h"
#include "class/intake/stage.h"

// `wanted` is the instructor's --file, or NULL. Where it is unclear, returns NULL and says why.
const Upload *choose_program(const Stage *stage, const Assignment *assignment, const char *wanted,
                             Failure *why_not);

// The same for the file that stands for `name`, which is in the assignment's "submit". If it is the
// only one there, a student may have called it anything.
const Upload *choose_submitted_file(const Stage *stage, const Assignment *assignment,
                                    const char *name, bool is_only_one, const char *wanted,
                                    Failure *why_not);

// Whether it has the last part of `name`, in any letter case.
bool has_file_name(const Upload *upload, const char *name);
// Whether its path ends with `name`, which may include folders.
bool is_named(const Upload *upload, const char *name);
// Whether it is a file of the assignment's skeleton, apart from comments, spacing and encoding.
bool is_skeleton(const Upload *upload, const Assignment *assignment);
