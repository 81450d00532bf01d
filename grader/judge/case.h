// One dataset's entry in the record.
#pragma once

#include "judge/method.h"

// The result's parts are in `arena`.
CaseResult case_test(const TestPlan *plan, const Program *program, const Dataset *dataset,
                     LargestCase *largest, Arena *arena);
CaseResult case_skipped(const Dataset *dataset, Arena *arena);
