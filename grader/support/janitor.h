// Removes this process's temporary folders however it ends, Ctrl-C and SIGKILL included.
#pragma once

#include "support/failure.h"

// Points TMPDIR at a new folder, which goes when this process does. Call it before any thread.
bool janitor_start(Failure *failure);
