// Condenses the repeats of one dataset.
#pragma once

#include "support/json.h"

// For each number in the case's "runs", sets its key in the case to {"median", "min", "max"}.
// "kernels" becomes that of the run with the median "kernel_ms".
void spread_summarize(cJSON *result);

double spread_median(const cJSON *result, const char *key);
