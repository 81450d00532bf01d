// The virtual GPU's report as JSON (docs/virtual-gpu.md). Records hold it under the same keys.
#pragma once

#include "record/checks.h"
#include "support/json.h"

// Fails, naming the key, unless all of the report is well formed; `checks` is then not `reported`.
// Keys that it does not know are passed over.
bool checks_from_json(const cJSON *report, Checks *checks, Arena *arena, Failure *failure);

// Adds the findings, counters and stops to a case's or a run's object.
void checks_to_json(const Checks *checks, cJSON *object);

// Appends kernels of a Lineage to the list.
void checks_lineage_kernels_to_json(Kernels kernels, cJSON *list);
