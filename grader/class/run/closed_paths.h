// Takes other users' permissions off a file or folder, and gives them back however this process
// ends, Ctrl-C and SIGKILL included.
#pragma once

#include "support/failure.h"

// Call it before any thread. Runs that overlap keep the path closed until the last has ended.
bool close_until_exit(const char *path, Failure *failure);
