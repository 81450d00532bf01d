// Reads the reports that a run leaves. They come from outside, so each is checked as a whole.
#pragma once

#include "record/checks.h"
#include "record/journal.h"
#include "record/sources.h"

// The virtual GPU's. Exactly one of `checks.reported` and `problem` is set.
typedef struct {
    Checks checks;
    const char *problem; // a sentence: the report is missing, or how it is malformed
    bool device_failed;  // which may be why the program ended as it did
} DeviceReport;

// Places in the `sources`, which may be NULL, get their lines' text.
DeviceReport reports_parse_device(const char *text, const Sources *sources, Arena *arena);

// libwb's. It is only shown, so a missing or damaged one is simply left out.
Journal reports_read_journal(const char *path, bool whole_log, Arena *arena);
