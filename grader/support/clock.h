// The clock for deadlines and durations. Inline, since the sandbox links nothing of support/.
#pragma once

#include <time.h>

static inline double monotonic_seconds(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}
