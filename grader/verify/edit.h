// A mistake or another solution, as changes to the solution (docs/authoring.md).
#pragma once

#include "support/failure.h"
#include "support/text.h"

// The solution with the changes of a .edit file made.
char *edit_apply(const char *solution, const char *edits, Failure *failure);
