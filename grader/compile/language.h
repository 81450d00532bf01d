// What a file holds, going by its extension.
#pragma once

#include <stdbool.h>

typedef enum {
    LANGUAGE_UNKNOWN,
    LANGUAGE_CUDA,
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_HEADER,
    LANGUAGE_OBJECT, // an object file or a library
} Language;

Language language_of(const char *name);

// CUDA, C or C++, which is compiled by itself.
bool language_is_source(Language language);
// Whether the name is a source's or a header's.
bool language_is_code(const char *name);
