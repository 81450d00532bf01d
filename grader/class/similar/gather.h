// Which files are compared.
#pragma once

#include "class/run/marking.h"
#include "class/similar/tokens.h"

// Stages a student's files in `folder`. The program is the one that is graded, with its own headers
// and the sources beside it. It stays empty where wb cannot choose one.
bool gather_student(const Marking *marking, const Student *student, const char *folder,
                    Arena *arena, ComparedProgram *program, Failure *failure);
// The skeleton, the provided files, and loose headers that are for everyone.
ComparedProgram gather_given(const Marking *marking, Arena *arena);
// Empty where the solution is not at hand.
ComparedProgram gather_reference(const Assignment *assignment, Arena *arena);
