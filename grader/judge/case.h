// One dataset's entry in the record.
#pragma once

#include "judge/method.h"

#include <pthread.h>

// Smaller cases are judged in the light of the largest, so it runs once, as soon as any needs it.
// Start with {.lock = PTHREAD_MUTEX_INITIALIZER}. Keep the arena for as long as the results.
typedef struct {
    pthread_mutex_t lock;
    Arena arena;
    bool has_run;
    CaseResult result;
    Precedent precedent;
} LargestCase;

// The result's parts are in `arena`.
CaseResult case_test(const TestPlan *plan, const Program *program, const Dataset *dataset,
                     LargestCase *largest, Arena *arena);
CaseResult case_skipped(const Dataset *dataset, Arena *arena);
