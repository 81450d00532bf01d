// How a program ended, as a status and a sentence. It rests on what the sandbox and the virtual GPU
// report, and never on what the program printed.
#pragma once

#include "judge/reports.h"
#include "record/status.h"
#include "sandbox/sandbox.h"

// The exit status with which the dynamic loader gives up.
enum { EXIT_NOT_STARTED = 127 };

typedef struct {
    Status status; // passed, with an empty message, if it exited by itself with any code
    const char *message;
    bool machine_failed; // as in a Record
} Ending;

// `report` is NULL for a run on the real GPU.
Ending ending_judge(const SandboxResult *run, const SandboxLimits *limits,
                    const DeviceReport *report, Arena *arena);
