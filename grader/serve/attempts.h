// A workspace's past attempts. Each is a numbered folder under .wb/attempts (docs/serve.md):
//
//   attempt.json   when it was made, and on which dataset it ran
//   files/         a copy of the work, on which `wb test` runs
//   run.*          what that gave; origin.* is the latest closer look at one value
//
// A folder appears whole, and its files never change, so a killed server leaves nothing half done.
#pragma once

#include "serve/workspace.h"
#include "support/json.h"

typedef struct {
    bool is_run;         // or else it only keeps files that are about to be replaced
    const char *dataset; // NULL for all
    // If not NULL, this file is kept with `text` in place of what is on disk.
    const char *replaced_name, *text;
    size_t text_size;
} NewAttempt;

// Gives its number, or 0 after a failure.
int attempt_add(const Workspace *workspace, const NewAttempt *what, Failure *failure);
// The path of a file or folder of that attempt, which need not exist. NULL after a failure.
char *attempt_path(const Workspace *workspace, int number, const char *name, Failure *failure);
Uploads attempt_files(const Workspace *workspace, int number);

// What `wb test --stream` has printed so far for that part, "run" or "origin", as an array.
cJSON *attempt_events(const Workspace *workspace, int number, const char *part);
// Each attempt's number, time, dataset and result, the oldest first.
cJSON *attempts_list(const Workspace *workspace);

// Puts its files back. Work that is in no attempt yet is first kept in a new one.
bool attempt_restore(const Workspace *workspace, int number, Failure *failure);
