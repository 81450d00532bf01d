// The text of a program's own files: its source, then its headers.
#pragma once

#include <stddef.h>

typedef struct {
    char *file; // the name that messages use
    char *text;
} Source;

// Owns its strings. Start with {0}.
typedef struct {
    Source *items;
    size_t count;
} Sources;

// Keeps printable copies (see text_printable).
void sources_add(Sources *sources, const char *file, const char *text);
void sources_free(Sources *sources);
