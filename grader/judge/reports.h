// The reports that a student's process leaves. They are not trusted: what comes back is small,
// and its text is printable, but any key may be missing or of another type.
#pragma once

#include "record/sources.h"
#include "support/json.h"

// Each gives NULL if there is no such report.
cJSON *reports_read_checks(const char *path);
cJSON *reports_read_journal(const char *path);

// Gives each {"file", "line"} that is in one of the `sources` that file's name, and a "text".
void reports_attach_source(cJSON *report, const Sources *sources);

// Moves the virtual GPU's findings, counters and copies into a result. `checks` may be NULL.
void reports_move_checks(cJSON *checks, cJSON *result);

bool reports_have_error(const cJSON *result);
