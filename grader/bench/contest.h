// Times programs against the card, and each other, on an assignment's large datasets.
#pragma once

#include "judge/test.h"

enum { DEFAULT_REPEATS = 5 };

// Gives the timing record (docs/gpu-timing.md), with "programs" in the order of `submissions`, or
// NULL on a failure of ours. Takes the assignment, machine and mode from `plan`.
// Every repeat draws new datasets, on which the programs take turns.
cJSON *contest_run(const TestPlan *plan, const Submission *submissions, size_t count, int repeats,
                   Failure *failure);
