// Times programs against the card, and each other, on an assignment's large datasets.
#pragma once

#include "bench/timing.h"
#include "judge/test.h"

enum { DEFAULT_REPEATS = 5 };

// Fills in `timing`, which starts as {0}, with the programs in the order of `submissions`.
// Takes the assignment, machine and mode from `plan`. Every repeat draws new datasets, on which
// the programs take turns.
bool contest_run(const TestPlan *plan, const Submission *submissions, size_t count, int repeats,
                 Timing *timing, Failure *failure);
