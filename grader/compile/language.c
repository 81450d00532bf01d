#include "compile/language.h"

#include "support/files.h"

#include <string.h>
#include <strings.h>

static const struct {
    Language language;
    const char *extensions;
} EXTENSIONS[] = {
    {LANGUAGE_CUDA, " cu "},        {LANGUAGE_C, " c "},
    {LANGUAGE_CXX, " cc cpp cxx "}, {LANGUAGE_HEADER, " cuh h hh hpp hxx inc inl "},
    {LANGUAGE_OBJECT, " o a so "},
};

Language language_of(const char *name) {
    const char *dot = strrchr(path_name(name), '.');
    if (!dot)
        return LANGUAGE_UNKNOWN;
    if (dot - name >= 3 && strcasecmp(dot - 3, ".cu.txt") == 0) // as Notepad saves it
        return LANGUAGE_CUDA;
    OWNED char *word = text_format(" %s ", dot + 1);
    for (size_t i = 0; i < COUNT_OF(EXTENSIONS); i++)
        if (strcasestr(EXTENSIONS[i].extensions, word))
            return EXTENSIONS[i].language;
    return strstr(path_name(name), ".so.") ? LANGUAGE_OBJECT : LANGUAGE_UNKNOWN;
}

bool language_is_source(Language language) {
    return language == LANGUAGE_CUDA || language == LANGUAGE_C || language == LANGUAGE_CXX;
}

bool language_is_code(const char *name) {
    Language language = language_of(name);
    return language_is_source(language) || language == LANGUAGE_HEADER;
}
