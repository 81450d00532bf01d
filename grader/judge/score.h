// Turns a record's cases into marks and a score (docs/authoring.md).
#pragma once

#include "assignment/assignment.h"

// Sets "marks" and "score". The score is null where the status is ours.
void score_record(const Assignment *assignment, cJSON *record);
