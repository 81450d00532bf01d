// A journal in the form of libwb's own report (docs/api.md).
#pragma once

#include "record/journal.h"
#include "support/json.h"

// Gives a journal that does not exist unless all of the report is well formed.
Journal journal_from_json(const cJSON *report, Arena *arena);

// The report's timers and log. The verdict is for the caller to add.
cJSON *journal_to_json(const Journal *journal);
