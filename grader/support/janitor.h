// Removes this process's temporary folders however it ends, Ctrl-C and SIGKILL included.
#pragma once

#include "support/failure.h"

// Points TMPDIR at a new folder, which goes when this process does. Call it before any thread.
bool janitor_start(Failure *failure);
// Lets a sandbox's user pass through that folder to its own, which is all that it can see there.
bool janitor_admit_sandbox(Failure *failure);
