// What the card can do, and a run's share of that.
#pragma once

#include "bench/stopwatch.h"

// Times a copy within the device and, if the assignment counts operations, cuBLAS.
bool peak_measure(const Stopwatch *stopwatch, Workload *peak, Failure *failure);

// From the time of the run's kernels, sets its rates and share, as far as the work is known.
// Its status becomes rule-unmet if no kernel could have been so quick.
void peak_compare(Workload peak, Workload work, TimedRun *run, Arena *arena);
