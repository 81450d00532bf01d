// Runs a built program on one dataset, and collects what it left behind.
#pragma once

#include "judge/test.h"

typedef struct {
    const char *executable;
    bool on_gpu;
    double time_limit;      // seconds
    const Sources *sources; // the program's, to quote its lines; may be NULL
    size_t values; // in the dataset, if known: more of them raise the memory and file limits
} Launch;

typedef struct {
    Status status; // passed if it ended by itself; the answer is not judged here
    char *message;
    char *folder; // where it ran, the only place that it could write; kept until execution_free
    int exit_code;
    char *answer;  // the path of what it gave wbSolution, or NULL
    char *output;  // its stdout and stderr
    cJSON *report; // libwb's timers and log
    cJSON *checks; // the virtual GPU's findings and counters, or NULL
} Execution;

// Uses the plan's assignment, machine, confinement and environment.
Execution execute(const TestPlan *plan, const Dataset *dataset, const Launch *launch);
void execution_free(Execution *execution);
#define OWNED_EXECUTION __attribute__((cleanup(execution_free))) Execution
