// What assignment.json may hold.
#pragma once

#include "support/json.h"

// The names, ending with NULL, of what the virtual GPU counts for each kernel and for each run.
extern const char *const KERNEL_COUNTS[];
extern const char *const COPY_COUNTS[];

// A failure names the key at fault, as in "rules[0].checks[1].measure".
bool schema_check(const cJSON *json, Failure *failure);
