// Zip and tar archives. An entry's name is never used as a path here: entries are unpacked as
// numbered files, and only those that are asked for.
#pragma once

#include "class/intake/uploads.h"

// What one of a student's archives may declare.
enum { LARGEST_UNPACKED_ARCHIVE = 512 << 20 };

// Lists the entries, without clutter. Fails if they declare more than `most_bytes` in all.
bool unpack_list(const char *archive, size_t most_bytes, Uploads *entries, Failure *failure);

// Unpacks the `wanted` entries into `folder`, and gives each its path or a problem.
// It fails only when it cannot write.
bool unpack_entries(const char *archive, Upload **wanted, size_t count, const char *folder,
                    Failure *failure);
