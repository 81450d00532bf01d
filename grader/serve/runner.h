// Starts `wb test` on an attempt's files. One runs at a time, and none outlives the server.
#pragma once

#include "serve/workspace.h"

#include <sys/types.h>

// Start with {0}.
typedef struct {
    pid_t process; // 0 when nothing runs
    char *stream;  // the file that it prints to
} Runner;

typedef struct {
    int attempt;
    const char *dataset; // NULL for all
    const char *element; // of that dataset's answer, to explain and trace; or NULL
} RunRequest;

// Stops whatever runs first. The outputs are the attempt's run.* or, with an element, origin.*.
bool runner_start(Runner *runner, const Workspace *workspace, const RunRequest *request,
                  Failure *failure);
bool runner_is_writing(Runner *runner, const char *stream);
void runner_stop(Runner *runner);
