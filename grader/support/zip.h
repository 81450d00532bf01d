// Writes a zip archive as one of the user's outputs (support/output.h).
#pragma once

#include "support/output.h"

typedef struct Zip Zip;

// Calls `fill`, and writes the archive only if that succeeds.
bool zip_write(const char *path, const OutputKind *kind, bool (*fill)(Zip *, const void *context),
               const void *context, Failure *failure);

// The archive's bytes and a terminator, which the caller frees, or NULL.
char *zip_make(bool (*fill)(Zip *, const void *context), const void *context, size_t *size,
               Failure *failure);

bool zip_add_text(Zip *zip, const char *name, const char *text);
// A file, or a folder with all that it holds but for dot files. `name` may be "" for a folder.
bool zip_add_tree(Zip *zip, const char *name, const char *path);

// The name of the archive's first entry, or NULL if it is no zip. The caller frees it.
char *zip_first_name(const char *path);
