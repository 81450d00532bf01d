// Judges a case's method: finds the launches that made its answer, and holds the rules to them.
#pragma once

#include "judge/what_if.h"

#include <pthread.h>

// How the program fares on the largest dataset. It is worked out once, and only if the host made
// the answer to a smaller one. Start with {.lock = PTHREAD_MUTEX_INITIALIZER}, and free the arena.
typedef struct {
    pthread_mutex_t lock;
    Arena arena;
    bool known;
    bool by_kernels;   // launches that count made its answer
    RuleResults rules; // none if it gave no answer
} LargestCase;

// What a run on the virtual GPU needs for method_judge, or NULL.
const char *const *method_device_options(const Assignment *assignment);

// Sets the result's `rules`, `answer_kernels` and `counted`. Its answer has been judged.
void method_judge(const Baseline *baseline, LargestCase *largest, CaseResult *result, Arena *arena);
