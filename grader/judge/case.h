// One dataset's entry in the record.
#pragma once

#include "judge/test.h"

cJSON *case_test(const TestPlan *plan, const Program *program, const Dataset *dataset);
cJSON *case_skipped(const Dataset *dataset);
