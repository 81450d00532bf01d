// What `wb bench` and the leaderboard measure (docs/gpu-timing.md). Texts are printable.
#pragma once

#include "record/estimate.h"
#include "record/status.h"
#include "support/arena.h"

typedef enum {
    FIGURE_KERNEL_MS,
    FIGURE_TO_DEVICE_MS,
    FIGURE_TO_HOST_MS,
    FIGURE_BUSY_MS,
    // These three are 0, and left out, where the assignment does not state its work.
    FIGURE_GB_PER_SECOND,
    FIGURE_GFLOP_PER_SECOND,
    FIGURE_SHARE,
    FIGURE_COUNT
} Figure;

// Bytes moved and floating-point operations: amounts, or amounts a second. 0 where unknown.
typedef struct {
    double bytes, flops;
} Workload;

typedef struct {
    const char *name;
    int launches;
    double ms;
    // Only without a GPU.
    KernelEstimate estimate;
    int device;
    const char *on_device; // the words for that, which are empty where there is only one
} KernelTime;

// One run on one dataset. Any status but passed has a message, and no figures.
typedef struct {
    Status status;
    const char *message, *output;
    double figures[FIGURE_COUNT];
    LIST_OF(KernelTime) kernels;
} TimedRun;

typedef struct {
    const char *name, *label;
    LIST_OF(TimedRun) runs; // at least one, and all passed
} TimedCase;

typedef struct {
    const char *file;
    Status status;
    const char *message, *output; // why it was not timed
    LIST_OF(TimedCase) cases;     // none if it was not
    const char *id, *name;        // the student's, on a leaderboard; else NULL
    int rank;                     // from 1, on a leaderboard; else 0
} TimedProgram;

typedef struct {
    Arena arena; // holds all that follows
    const char *assignment, *device_name;
    int repeats;
    Workload peak;        // what the card did in a second
    RunEstimate estimate; // it has a card if the times are the virtual GPU's estimates
    LIST_OF(TimedProgram) programs;
} Timing;

#define OWNED_TIMING __attribute__((cleanup(timing_free))) Timing
static inline void timing_free(Timing *timing) {
    arena_free(&timing->arena);
}
