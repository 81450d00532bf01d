// The adapter edits a build tool's arguments within `wb exec`, and then becomes that tool.
#pragma once

#include "support/text.h"

typedef struct {
    const char *path;
    char *const *argv;  // as it was called
    const char *folder; // see exec/variables.h
} Tool;

// Each returns only if it cannot become the tool, with the status to exit with.
int adapt_nvcc(const Tool *tool);
int adapt_compiler(const Tool *tool);
int adapt_linker(const Tool *tool);

// tool.c
int tool_become(const Tool *tool, const Strings *argv);
// Runs it as a child with that descriptor as its stderr, and returns its exit status.
int tool_try(const Tool *tool, const Strings *argv, int errors);

// arguments.c
// Adds the words of a response file's text: white space parts them, except within quotes or after
// a backslash.
void arguments_split(const char *text, Strings *words);
// Adds the words in that file. False if it cannot be read, which the tool itself will then say.
bool arguments_read(const char *path, Strings *words);
