// Compiles an instructor's program as if a student had handed it in: with the assignment's flags
// and provided files, and with none of the other files that lie around it.
#pragma once

#include "judge/test.h"

// `file` is a source, a folder of them, or a .edit file with changes to `solution`, which may
// otherwise be NULL. It fails only if there is nothing to compile.
bool hand_in_compile(const TestPlan *plan, const char *file, const char *solution, Program *program,
                     Failure *note);

// Compiles and tests it. NULL if hand_in_compile fails.
Record *hand_in_test(const TestPlan *plan, const char *file, Failure *note);

// The plan with the sandbox of `wb grade`, where this machine has that.
TestPlan hand_in_confine(const TestPlan *plan);
