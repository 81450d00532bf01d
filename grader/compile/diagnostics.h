// Compilers' messages in the one form that editors know: `FILE:LINE: error: MESSAGE`.
#pragma once

#include "support/arena.h"

#include <stdbool.h>

// Rewrites nvcc's own `FILE(LINE): error`, and leaves all else. The caller frees the text.
char *diagnostics_rewrite(const char *compiler_output);

typedef struct {
    const char *file;
    int line;
    bool is_error; // or else a warning
    const char *message;
} Diagnostic;
typedef LIST_OF(Diagnostic) Diagnostics;

// The errors and warnings in rewritten output.
Diagnostics diagnostics_parse(const char *output, Arena *arena);
