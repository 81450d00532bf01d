// Condenses the repeats of one dataset.
#pragma once

#include "bench/timing.h"

typedef struct {
    double median, min, max;
} Spread;

Spread spread_of(const TimedCase *timed, Figure figure);

// The run with the median time for its kernels; of two, the quicker.
const TimedRun *spread_middle_run(const TimedCase *timed);
