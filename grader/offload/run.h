// Sets up the run of an OpenCL or OpenACC program, and reads what its layer counted.
#pragma once

#include "judge/execute.h"

// The one device option that such a run heeds: kernels and compute regions are skipped.
#define WITHOUT_KERNELS "--without-kernels"

// System calls that the toolchain's own libraries try, and do without. It ends with NULL.
const char *const *offload_optional_calls(Toolchain toolchain);

// `folder` is where the program runs.
void offload_prepare(const TestPlan *plan, const Launch *launch, const char *folder,
                     Strings *environment, Strings *readable);

// Sets the execution's checks. Where the toolchain could not run it, also its status.
void offload_collect(Toolchain toolchain, const SandboxResult *run, Execution *execution);
