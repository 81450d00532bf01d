// Marks for method: an assignment's rules, held against what the virtual GPU counted.
#pragma once

#include "assignment/sizes.h"
#include "record/record.h"

// One result for each rule, in order, for the run on one dataset.
RuleResults rules_judge(const Assignment *assignment, const Checks *checks, const Sizes *sizes,
                        Arena *arena);
