// What assignment.json may hold.
#pragma once

#include "assignment/assignment.h"
#include "support/json.h"

// A failure names the key at fault, as in "rules[0].checks[1].measure".
bool schema_check(const cJSON *json, Failure *failure);

// The choice that a check's "kernels" names, or KERNEL_CHOICE_COUNT.
KernelChoice schema_kernel_choice(const char *word);
