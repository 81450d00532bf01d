// From assignment.json to an Assignment, with the defaults of docs/authoring.md.
#pragma once

#include "assignment/assignment.h"
#include "support/json.h"

// `folder` is absolute. A failure names the key at fault. Free the assignment in either case.
bool assignment_from_json(const cJSON *json, const char *folder, Assignment *assignment,
                          Failure *failure);
