// Turns the tracer's records of one run into times.
#pragma once

#include "bench/activity.h"
#include "bench/timing.h"

// Gives the times of kernels and copies, in which work that overlaps counts once, or else the
// reason why there are none. The records are reordered.
TimedRun trace_summarize(Activity *records, size_t count, Arena *arena);

// The same for a trace file. A program that never used CUDA leaves none.
TimedRun trace_read(const char *path, Arena *arena);
