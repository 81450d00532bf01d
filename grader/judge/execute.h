// Runs a built program on one dataset, and collects what it left behind.
#pragma once

#include "judge/ending.h"
#include "judge/test.h"

typedef struct {
    const char *executable;
    bool on_gpu;
    double time_limit;      // seconds
    const Sources *sources; // the program's, to quote its lines; may be NULL
    size_t values; // in the dataset, if known: more of them raise the memory and file limits
    const char *const *device_options; // arguments for the virtual GPU; may be NULL
} Launch;

typedef struct {
    Arena arena;   // holds all but the folder
    Status status; // passed if it ended by itself; the answer is not judged here
    const char *message;
    bool machine_failed; // as in a Record
    char *folder; // where it ran, the only place that it could write; kept until execution_free
    int exit_code;
    double seconds; // by the clock, so with any time asleep; or of CPU, if that is more
    SandboxHindrance hindrance;
    const char *hindrance_cause; // a sentence, if it was hindered
    const char *answer;          // the path of what it gave wbSolution, or NULL
    const char *output;          // its stdout and stderr
    Journal journal;
    Checks checks; // always reported if it passed on the virtual GPU
} Execution;

// Uses the plan's assignment, machine, confinement and environment.
Execution execute(const TestPlan *plan, const Dataset *dataset, const Launch *launch);
// False, and `answer` stays as it was, if the run left none that can be read.
bool execution_read_answer(const Execution *execution, wb_array *answer);
void execution_free(Execution *execution);
#define OWNED_EXECUTION __attribute__((cleanup(execution_free))) Execution
