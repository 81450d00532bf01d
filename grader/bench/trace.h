// Turns the tracer's records of one run into times.
#pragma once

#include "bench/activity.h"
#include "judge/status.h"
#include "support/json.h"

// Sets "kernel_ms", "to_device_ms", "to_host_ms", "busy_ms" and "kernels" in `run`, and gives
// passed. Work that overlaps counts once. Any other status comes with a "message" and no times.
// The records are reordered.
Status trace_summarize(Activity *records, size_t count, cJSON *run);

// The same for a trace file. A program that never used CUDA leaves none.
Status trace_read(const char *path, cJSON *run);
