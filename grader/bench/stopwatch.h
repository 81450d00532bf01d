// Runs a program on the real GPU, with the tracer in it.
#pragma once

#include "bench/timing.h"
#include "judge/execute.h"

typedef struct {
    TestPlan plan; // without datasets
    Strings environment;
} Stopwatch;

// Fails if the assignment has nothing to time.
bool stopwatch_applies_to(const Assignment *assignment, Failure *failure);

// Fails, saying what to do about it, where there is no GPU or no CUPTI.
bool stopwatch_available(const Machine *machine, Failure *failure);

// Takes the assignment, machine and mode from `plan`.
bool stopwatch_open(const TestPlan *plan, Stopwatch *stopwatch, Failure *failure);
void stopwatch_close(Stopwatch *stopwatch);
#define OWNED_STOPWATCH __attribute__((cleanup(stopwatch_close))) Stopwatch

// Whether a run deserves a time: it ended well, with the right answer. Gives no figures.
TimedRun stopwatch_judge(const Assignment *assignment, const Dataset *dataset,
                         const Execution *execution, Arena *arena);

// Runs once, judges the answer if the dataset has one, and gives the times and the output.
// `values` is as in a Launch.
TimedRun stopwatch_time(const Stopwatch *stopwatch, const Program *program, const Dataset *dataset,
                        size_t values, Arena *arena);
