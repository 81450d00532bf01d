// Marks for method: an assignment's rules, held against what the virtual GPU counted.
#pragma once

#include "support/json.h"

// `run` has the "kernels", "copies" and "streams" of one dataset. For each rule this gives
// {"name", "status" (met, unmet, unjudged), "message", "checks": [{"what", "status", "message"}]}.
cJSON *rules_judge(const cJSON *rules, const cJSON *run, const cJSON *sizes);
