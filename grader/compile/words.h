// A user's arguments, on their way into a tool's command line.
#pragma once

#include "support/arena.h"
#include "support/text.h"

typedef LIST_OF(const char *) Words;

void words_add(Strings *argv, const Words *words);
// The tools run in the staged folder, so a path of the user's must be made absolute.
void words_add_as_absolute_paths(Strings *paths, const Words *relative);
