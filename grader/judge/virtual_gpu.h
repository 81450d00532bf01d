// Runs the virtual GPU's device process beside a program, and takes the report from it alone.
#pragma once

#include "compile/machine.h"
#include "judge/reports.h"
#include "sandbox/sandbox.h"

// Gives the job's `companion`, and adds to its environment what makes the program use it.
// With no `gpus`, the program chooses how many.
void virtual_gpu_prepare(const Machine *machine, const vgpu_profile *profile, int gpus, int threads,
                         Strings *companion, Strings *environment);

// Places in the `sources`, which may be NULL, get their lines' text.
DeviceReport virtual_gpu_report(const SandboxResult *run, const Sources *sources, Arena *arena);
