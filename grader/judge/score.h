// Turns a record's cases into marks and a score (docs/authoring.md).
#pragma once

#include "assignment/assignment.h"
#include "record/record.h"

// Gives no marks where the status is ours.
void score_record(const Assignment *assignment, Record *record);
