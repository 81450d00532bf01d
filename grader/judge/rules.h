// Marks for method: an assignment's rules, held against what the virtual GPU counted.
#pragma once

#include "assignment/sizes.h"
#include "record/record.h"

// One result for each rule, in order, for the run on one dataset. `counted` has the launches that
// count towards its answer, and `all` every one.
RuleResults rules_judge(const Assignment *assignment, const Checks *counted, const Checks *all,
                        const Sizes *sizes, Arena *arena);

const RuleResult *rules_first_unmet(RuleResults rules); // or NULL
bool rules_required_hold(RuleResults rules);
