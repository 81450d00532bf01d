// Gives a GPU to one program at a time, and keeps one program's fault from the next.
#pragma once

#include "sandbox/sandbox.h"
#include "support/failure.h"

typedef bool GpuCheck(void *context, Failure *failure);

// From now on this process uses the `gpu`th visible GPU, in turn with the others that name the
// same `folder`. `check` runs a program that is known to be right.
void gpu_queue_join(int gpu, const char *folder, GpuCheck *check, void *context);

// sandbox_run, in turn. After anyone's run that ended badly, the GPU must first pass the check.
SandboxResult gpu_queue_run(const SandboxJob *job);

// Whether the GPU has passed every check, and passes one now. It gets a few seconds to recover.
bool gpu_queue_works(Failure *failure);
