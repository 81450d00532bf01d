// What only the class as a whole can tell: where its top is, and whether its names are Canvas's.
#pragma once

#include "class/intake/uploads.h"

// Takes off the folders that hold the whole class.
void layout_unwrap_archive(Uploads *entries);

// What lies at the top of the class, but for the absolute paths in `not_students`.
bool layout_list_folder(const char *folder, const Strings *not_students, Uploads *entries,
                        Failure *failure);

// For each entry, whether its name is certainly one that Canvas gave. The caller frees the array.
bool *layout_find_canvas_names(const Uploads *entries);

// The length of the "TITLE_" before every username in Blackboard's names.
size_t layout_blackboard_title_length(const Uploads *entries);
