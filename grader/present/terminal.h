// A record as text, in colour if `out` is a terminal.
#pragma once

#include "record/explanation.h"
#include "record/fold.h"

#include <stdio.h>

// The parts of `wb test`'s output; the first two can be printed while it runs.
void terminal_heading(FILE *out, const char *assignment, const char *file, const char *device);
void terminal_case(FILE *out, const CaseResult *result);
// What went wrong. The counters are shown if asked for, or if a rule is unmet.
void terminal_details(FILE *out, const Record *record, bool counters);
void terminal_score(FILE *out, const Record *record);
// terminal_details and terminal_score together.
void terminal_summary(FILE *out, const Record *record);

// Prints nothing for a place that is not in the student's own files.
void terminal_source_line(FILE *out, Place place);
// Such as "a.cu:3: error: race, 4 times", with no line feed.
void terminal_finding_heading(FILE *out, const Finding *finding, Place place, double count);
void terminal_findings(FILE *out, FoldedFindings findings);
// The table for one run. `dataset` is its name, or NULL.
void terminal_counters(FILE *out, const Checks *checks, const char *dataset);
// The estimate, which follows the counters; and one kernel of it, with what bounds it.
void terminal_estimate(FILE *out, const Checks *checks);
void terminal_kernel_estimate(FILE *out, const char *name, const char *on_device, double launches,
                              const KernelEstimate *estimate);

// Each prints nothing if the explanation is NULL, or lacks that part. The second also says why
// something that was asked for is missing.
void terminal_origin(FILE *out, const Explanation *explanation, bool in_full);
void terminal_trace(FILE *out, const Explanation *explanation, const char *dataset);
