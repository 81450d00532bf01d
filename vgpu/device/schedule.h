// When a real card would run each piece of work (docs/estimate.md).
//
// Every vgpu_clock carries an estimated time, so work is ready once all that it waits for has
// ended. It starts as soon after that as its engine has room: copies in one direction take turns,
// and kernels overlap as far as they leave the card idle.
#ifndef VGPU_DEVICE_SCHEDULE_H
#define VGPU_DEVICE_SCHEDULE_H

#include "check/estimate/estimate.h"

enum { VGPU_LOAD_STEPS = 128, VGPU_TIMELINE_ENTRIES = 200 };

// How much of an engine is taken, as steps in time. The last is of no load, and lasts for ever.
// Only the latest are kept, and no work starts before those.
typedef struct {
    struct {
        double start, share;
    } steps[VGPU_LOAD_STEPS];
    uint32_t count;
    double busy_microseconds;
} vgpu_load;

typedef struct {
    const char *name;
    vgpu_engine engine;
    uint32_t stream;
    double start, end;
} vgpu_timeline_entry;

// Starts as zeros.
typedef struct {
    vgpu_load engines[VGPU_MOST_GPUS][ENGINE_COUNT];
    vgpu_load all; // only for its busy time
    vgpu_timeline_entry timeline[VGPU_TIMELINE_ENTRIES];
    uint64_t job_count;
} vgpu_schedule;

// Returns when the job ends.
double vgpu_book(vgpu_schedule *schedule, vgpu_job job, double ready, const char *name,
                 uint32_t ordinal, uint32_t stream);

// The report's `estimate`.
struct cJSON *vgpu_schedule_json(const vgpu_schedule *schedule);

// Adds the times of another process's `estimate`.
void vgpu_merge_schedules(struct cJSON *estimate, const struct cJSON *other);

#endif
