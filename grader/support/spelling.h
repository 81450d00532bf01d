// Suggestions for mistyped names.
#pragma once

#include "support/text.h"

// The candidate that is a few keystrokes from `word`, or NULL.
const char *nearest_spelling(const char *word, const Strings *candidates);
// " Did you mean 'NEAREST'?", or "".
char *spelling_suggestion(const char *word, const Strings *candidates);
