// A result record as text, in colour if `out` is a terminal.
#pragma once

#include "support/json.h"

#include <stdio.h>

// The three parts of `wb test`'s output; the first two can be printed while it runs.
void terminal_heading(FILE *out, const char *assignment, const char *file, const char *device);
void terminal_case(FILE *out, const cJSON *result);
void terminal_summary(FILE *out, const cJSON *record);

void terminal_findings(FILE *out, const cJSON *findings);
// The table for one run: a case, or anything else with "kernels" and "copies".
void terminal_counters(FILE *out, const cJSON *run);
