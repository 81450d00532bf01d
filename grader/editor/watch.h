// `wb test --watch`: tests again whenever the work is saved.
#pragma once

#include "assignment/assignment.h"

// Forks a process for each test, and returns only in those. A save stops a test that still runs.
// `paths` are the work's files or folders.
void watch_and_fork(Names paths);
