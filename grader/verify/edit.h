// A mistake, as a whole program or as changes to the solution (docs/authoring.md).
#pragma once

#include "support/failure.h"
#include "support/text.h"

// The statuses on the text's "expect:" line.
bool edit_read_expected(const char *text, Strings *statuses, Failure *failure);

// The solution with the changes of a .edit file made.
char *edit_apply(const char *solution, const char *edits, Failure *failure);
