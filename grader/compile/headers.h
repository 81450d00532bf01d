// Looks for a student's header that is not where its #include says. Their own build may have had
// -Iinclude, their file system may ignore letter case, and Canvas drops folders from file names.
#pragma once

#include "support/text.h"

// Start with `root` and `source`, and the rest 0.
typedef struct {
    const char *root;   // any file under it may be meant; NULL for only those near the source
    const char *source; // resolved
    Strings files;      // listed at the first search
    int searches, comparisons;
} HeaderSearch;

// The path of the file that `includer` most likely means by `name`, or NULL. Sets `ambiguous`,
// and gives NULL, where files that differ are equally likely.
const char *header_search(HeaderSearch *search, const char *includer, const char *name,
                          bool *ambiguous);
void header_search_free(HeaderSearch *search);
