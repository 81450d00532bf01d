// The sections of the page that have files of their own.
#pragma once

#include "record/fold.h"

#include <stdio.h>

// The style sheet's class for a finding.
const char *page_finding_tone(const Finding *finding);
// The message and the cause of a finding, under its kind and count.
void page_finding(FILE *out, const FoldedFinding *folded);

// Every source file, with `findings` and the counters of the case `counted` (which may be NULL)
// beside their lines.
void page_sources(FILE *out, const Record *record, FoldedFindings findings,
                  const CaseResult *counted);
// The id of a source line's row is "L<this>-<line>". It is -1 for a file that is not shown.
int page_source_number(const Record *record, const Place *place);

// Names in `backquotes` are set as code.
void page_text_with_names(FILE *out, const char *text);
// A line of source, as a link to it in the listing.
void page_place(FILE *out, const Record *record, const Place *place);

void page_cases(FILE *out, const Record *record);
// The shown case's origin and trace.
void page_explanation(FILE *out, const Record *record);

// Both show the first `kernel_count` kernels. The second is a part of the first.
void page_estimate(FILE *out, const Record *record, const Checks *checks, size_t kernel_count);
void page_roofline(FILE *out, const Checks *checks, size_t kernel_count);

// Where `origin` is not NULL, these mark the value that it explains, and those that fed it.
void page_picture(FILE *out, const Picture *picture, const ValueOrigin *origin);
void page_values(FILE *out, const ValueTable *table, const ValueOrigin *origin);
void page_legend(FILE *out, const Picture *picture);
