// Tells wb's own assignments, which are the same wherever it is installed, from an instructor's.
#pragma once

#include "assignment/assignment.h"

// However it was named: by name, alias or path.
bool assignment_is_built_in(const Assignment *assignment);
