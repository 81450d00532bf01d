// Judges a case's method: finds the launches that made its answer, and holds the rules to them.
#pragma once

#include "judge/what_if.h"

// How the method fared on the largest dataset, which decides whether the host may make a smaller
// one's answer. All zeros if it gave no answer.
typedef struct {
    bool by_kernels; // launches that count made the answer
    size_t rule_count;
    const Outcome *outcomes; // of each rule, even under a wrong answer
} Precedent;

// What a run on the virtual GPU needs for method_judge, or NULL.
const char *const *method_device_options(const Assignment *assignment);

// Whether a right answer to this dataset is judged with the largest dataset's precedent.
bool method_needs_precedent(const Trial *trial);

// Sets the result's `rules`, `answer_kernels` and `counted`. Its answer has been judged. `largest`
// is NULL unless it is needed. The precedent that it returns is complete for the largest dataset.
Precedent method_judge(const Baseline *baseline, const Precedent *largest, CaseResult *result,
                       Arena *arena);
