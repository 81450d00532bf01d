// `wb grade --bench`: times the solutions that passed, and ranks them.
#pragma once

#include "judge/test.h"

typedef struct {
    const char *id, *name;
    Submission submission;
} Entrant;

// Call it when nothing else uses the GPU; stopwatch_available says beforehand whether it can work.
// Writes leaderboard.json and leaderboard.html in `folder`.
bool leaderboard_make(const TestPlan *plan, const Entrant *entrants, size_t count,
                      const char *folder, Failure *failure);
