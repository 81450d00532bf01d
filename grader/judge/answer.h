// Judges an answer against a dataset's expected file.
#pragma once

#include "assignment/datasets.h"
#include "judge/status.h"

// Gives passed, wrong-answer or grader-error, and sets "message" in the case's `result`, with
// "pattern" where the wrong values form a plain one and, if wanted, "pictures".
Status answer_judge(const Assignment *assignment, const Dataset *dataset, const char *answer_path,
                    bool with_pictures, cJSON *result);
