// A result record as text, in colour if `out` is a terminal.
#pragma once

#include "support/json.h"

#include <stdio.h>

// The parts of `wb test`'s output; the first two can be printed while it runs.
void terminal_heading(FILE *out, const char *assignment, const char *file, const char *device);
void terminal_case(FILE *out, const cJSON *result);
// What went wrong. The counters are shown if asked for, or if a rule is unmet.
void terminal_details(FILE *out, const cJSON *record, bool counters);
void terminal_score(FILE *out, const cJSON *record);
// The last two together.
void terminal_summary(FILE *out, const cJSON *record);

// Prints nothing for a place that is not in the student's own files.
void terminal_source_line(FILE *out, const cJSON *place);
// Of a whole record, or of one run.
void terminal_findings(FILE *out, const cJSON *record);
// The table for one run: a case, or anything else with "kernels" and "copies".
void terminal_counters(FILE *out, const cJSON *run);
