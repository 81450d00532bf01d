// The page's first view: every assignment, and how far the student has come with each.
#pragma once

#include "support/json.h"

// Where `root` is itself one assignment's folder, only that one.
cJSON *course_describe(const char *root, Failure *failure);

// Runs `wb new` for the assignment of that name. Gives the name of its folder, or NULL.
char *course_start(const char *root, const char *name, Failure *failure);
