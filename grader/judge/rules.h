// Marks for method: an assignment's rules, held against what the virtual GPU counted.
#pragma once

#include "assignment/sizes.h"
#include "record/record.h"

// What one run on one dataset gives the rules to go by.
typedef struct {
    const Checks *counted; // with the launches that count towards its answer
    const Checks *all;     // with every launch
    const Sizes *sizes;
    bool answer_is_wrong;
} Evidence;

// One result for each rule, in order.
RuleResults rules_judge(const Assignment *assignment, const Evidence *evidence, Arena *arena);

const RuleResult *rules_first_unmet(RuleResults rules); // or NULL
bool rules_required_hold(RuleResults rules);
