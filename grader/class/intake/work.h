// From the files that a student has to the submission that is compiled. `wb test`, `wb verify`,
// `wb bench` and `wb grade` all come through here, so that they judge the same program.
#pragma once

#include "class/intake/stage.h"
#include "compile/compile.h"

// Chooses among the stage's files. `wanted` is the instructor's --file, or NULL. Returns the file
// that names the program, or NULL and the reason. What the submission holds lives in `arena`.
const Upload *work_from_stage(const Stage *stage, const Assignment *assignment, const char *wanted,
                              Arena *arena, Submission *submission, Failure *why_not);

// The same for one folder, or for files, on a command line.
bool work_from_paths(const Assignment *assignment, Names paths, Arena *arena,
                     Submission *submission, Failure *failure);
