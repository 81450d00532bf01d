// `wb bench` without a GPU: the virtual GPU's estimate, on as much data as it runs in seconds.
#pragma once

#include "bench/timing.h"
#include "judge/test.h"

// Takes the assignment, machine and mode from `plan`. Gives one program, with one run of each case.
bool estimate_program(const TestPlan *plan, const Submission *submission, Timing *timing,
                      Failure *failure);
