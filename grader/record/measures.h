// What the names in an assignment's rules measure of a run (docs/authoring.md).
#pragma once

#include "record/checks.h"

// The value of a name in a rule, such as "global_loads", "total.flops" or "library_calls", for one
// kernel or, if that is NULL, for the whole run. False if there is no such name.
bool checks_measure(const Checks *checks, const Kernel *kernel, const char *name, double *value);
