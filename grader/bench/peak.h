// What the card can do, and a run's share of that.
#pragma once

#include "bench/stopwatch.h"

// Bytes moved and floating-point operations: amounts, or amounts a second. 0 where unknown.
typedef struct {
    double bytes, flops;
} Work;

// Times a copy within the device and, if the assignment counts operations, cuBLAS.
bool peak_measure(const Stopwatch *stopwatch, Work *peak, Failure *failure);

// From the run's "kernel_ms", sets "gb_per_second", "gflop_per_second" and "share", as far as the
// work is known. Gives rule-unmet, with a "message", if no kernel could have been so quick.
Status peak_compare(Work peak, Work work, cJSON *run);
