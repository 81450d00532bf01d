// One program on one dataset, which may be run more than once.
#pragma once

#include "assignment/sizes.h"
#include "judge/execute.h"

typedef struct {
    const TestPlan *plan;
    const Program *program;
    const Dataset *dataset;
    Sizes sizes;
    double most_seconds; // a tighter time limit than the dataset's own, or 0
} Trial;

// Reads the dataset's sizes, once the fields before them are set.
bool trial_open(Trial *trial, Failure *failure);

// `device_options` are arguments for the virtual GPU (vgpu/device/server/options.c), or NULL.
// The program cannot see them, and gets the same files, arguments and environment every time.
Execution trial_run(const Trial *trial, bool on_gpu, const char *const *device_options);
