// The sections of the page that have files of their own.
#pragma once

#include "support/json.h"

#include <stdio.h>

// "good", "warn", "bad" or "idle": the style sheet's class for a record's or a case's status.
const char *page_tone(const cJSON *result);
// The message and the cause of a finding, under its kind and count.
void page_finding(FILE *out, const cJSON *finding);

// Every source file, with `findings` and the counters of the case `counted` beside their lines.
void page_sources(FILE *out, const cJSON *record, const cJSON *findings, const cJSON *counted);
// The id of a source line's row is "L<this>-<line>". It is -1 for a file that is not shown.
int page_source_number(const cJSON *record, const cJSON *place);

void page_cases(FILE *out, const cJSON *record);
