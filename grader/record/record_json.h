// Records in their released JSON forms (docs/commands.md). Sources and pictures are left out.
#pragma once

#include "record/record.h"
#include "support/json.h"

// What `wb test --json` prints.
cJSON *record_to_json(const Record *record);
// What `wb run --report` writes.
cJSON *run_record_to_json(const RunRecord *record);
