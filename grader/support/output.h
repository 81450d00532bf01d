// The files that a user names with -o, --html, --report or --out. A slip there must cost no work,
// so such a file replaces only an earlier output of the same kind, or an empty file.
#pragma once

#include "support/failure.h"

#include <stddef.h>

typedef struct {
    const char *description; // ends the sentence "FILE exists and is not ..."
    // Whether this regular file is such an output, of this release or an earlier one.
    bool (*recognise)(const char *path);
    bool executable;
} OutputKind;

extern const OutputKind OUTPUT_EXECUTABLE; // a linked program, whoever built it
extern const OutputKind OUTPUT_PAGE;       // of `wb test --html`
extern const OutputKind OUTPUT_REPORT;     // of `wb run --report`

// Whether `path` may be written. Call it before the work, so that the refusal is quick.
// A link is judged by the file that it leads to. A device or a pipe is always allowed.
bool output_check(const char *path, const OutputKind *kind, Failure *failure);

// Checks again, and writes. A file that is replaced keeps its mode, and a link stays a link.
bool output_write(const char *path, const OutputKind *kind, const void *bytes, size_t size,
                  Failure *failure);
