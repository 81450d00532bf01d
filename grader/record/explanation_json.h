// An explanation from the virtual GPU's report, and into the record's JSON.
#pragma once

#include "record/explanation.h"
#include "record/sources.h"
#include "support/json.h"

// `json` is the report's "watch". Places in the `sources`, which may be NULL, get their lines'
// text. NULL if it is malformed. What only a dataset can tell is left for the caller to fill in.
Explanation *explanation_from_json(const cJSON *json, const Sources *sources, Arena *arena,
                                   Failure *failure);

// Adds "origin" and "trace" to a case or a run, where it has them. `explanation` may be NULL.
void explanation_to_json(const Explanation *explanation, cJSON *json);
// The keys of its origin, which it must have.
void origin_to_json(const Explanation *explanation, cJSON *json);
