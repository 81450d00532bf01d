// Learns what an answer depends on, by running the program again with something changed. The
// virtual GPU does the same on every run, so any other answer is due to that change.
#pragma once

#include "judge/trial.h"

// A run on the virtual GPU that gave an answer, for others to be compared with.
typedef struct {
    const Trial *trial;
    const Execution *run;
    bool is_right;
} Baseline;

// False if the run left no answer that can be read, or none is wanted.
bool baseline_of(const Trial *trial, const Execution *run, Baseline *baseline);

// The ways in which the answer may have come about: for each, the launches that it depends on.
// There is one, unless the program compares the results of several kernels and stops if they
// differ. Then each of those is as good a source as the others.
typedef LIST_OF(Kernels) Derivations;

// The baseline must have been run with --lineage.
Derivations what_if_results_differed(const Baseline *baseline, Arena *arena);

// For OpenCL and OpenACC: how many values of the answer differ when kernels are skipped. That is
// all of them if the program then gives no answer of the same shape.
double what_if_no_kernel_ran(const Baseline *baseline);

// The bytes that reruns put in unwritten memory, as the device's --junk takes them.
extern const char *const OTHER_JUNK[2];

// Makes the findings about unwritten memory errors if other junk there changes the answer, and
// warnings if it does not.
void what_if_junk_differed(const Baseline *baseline, Checks *checks, Arena *arena);
