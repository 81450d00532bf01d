// The arithmetic in assignment.json (docs/authoring.md).
#pragma once

#include "support/failure.h"

// Gives a name's value, or returns false if there is no such name.
typedef bool NameLookup(const char *name, const void *scope, double *value);

// Fails on a syntax error or an unknown name. Conditions give 1 or 0.
bool expression_evaluate(const char *text, NameLookup *lookup, const void *scope, double *value,
                         Failure *failure);
