// Gradescope: the autograder zip, and what that zip runs for each submission.
#pragma once

#include "assignment/assignment.h"
#include "record/record.h"
#include "support/json.h"

// `wanted_file` and `include` are the options of those names, or NULL.
bool gradescope_write_zip(const Assignment *assignment, const char *wanted_file,
                          const char *include, const char *path, Failure *failure);

// A record in Gradescope's form. NULL stands for a failure of the autograder itself.
cJSON *gradescope_results(const Record *record);
