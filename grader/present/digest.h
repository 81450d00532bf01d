// What the terminal and the page both pick out of a record.
#pragma once

#include "judge/status.h"
#include "support/json.h"

Status digest_status(const cJSON *result);
// Such as "Wrong answer".
const char *digest_headline(Status status);

// The first hundred findings of a run or of all cases, errors first, with repeats folded.
// Each gets "datasets", a text.
cJSON *digest_findings(const cJSON *record);

// The first case that has this status, or NULL.
const cJSON *digest_first_case(const cJSON *record, Status status);
// Where a run crashed or was stopped, or NULL.
const cJSON *digest_last_place(const cJSON *run);
// The case whose kernels did the most, or NULL if none ran.
const cJSON *digest_busiest_case(const cJSON *record);
