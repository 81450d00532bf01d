// One dataset's entry in the record.
#pragma once

#include "judge/test.h"

// The result's parts are in `arena`.
CaseResult case_test(const TestPlan *plan, const Program *program, const Dataset *dataset,
                     Arena *arena);
CaseResult case_skipped(const Dataset *dataset, Arena *arena);
