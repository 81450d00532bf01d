// The assignments that come with wb.
#pragma once

#include "assignment/assignment.h"

// As in "generator": "wb:vector-add", which borrows that assignment's generator.
#define BUILT_IN_GENERATOR "wb:"

// Whether it is the very one that is installed with this wb under its name.
bool assignment_is_built_in(const Assignment *assignment);

// The solution of a built-in assignment, which a build tree has and an installed wb does not, or
// NULL. The caller frees it.
char *built_in_solution(const Assignment *assignment);

// If `named` borrows a generator, makes that the assignment's.
bool built_in_find_generator(const char *named, Assignment *assignment, Failure *failure);
