// The note that `wb new` leaves in a student's folder, of which assignment it is for.
#pragma once

#include "assignment/assignment.h"

#define MARK_NAME ".wb.json"

// `typed` is what the user called the assignment. This gives its name, which works on any machine
// that has it, or else its path, which works from any folder.
const char *mark_assignment_name(const Assignment *assignment, const char *typed);
bool mark_write(const char *folder, const Assignment *assignment, const char *typed,
                Failure *failure);
bool mark_exists(const char *folder);
// Loads the folder's assignment. Gives its name as it can be typed, or NULL if that failed.
const char *mark_load(const char *folder, Assignment *assignment, Arena *arena, Failure *failure);
