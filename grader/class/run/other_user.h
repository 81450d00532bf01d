// Grading without Landlock, where permissions alone decide what the sandbox's user can read.
#pragma once

#include "assignment/assignment.h"
#include "compile/machine.h"

// Closes the assignment's answers, and the NULL-terminated `paths`, to other users while wb runs.
bool other_user_hide(const Assignment *assignment, const char *const *paths, Failure *failure);

// That user cannot pass a home folder of mode 700. This points `machine` at temporary copies of
// the headers, libraries and toolkit that lie behind one.
bool other_user_mirror_tools(Machine *machine, Failure *failure);
