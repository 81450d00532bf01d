// The libraries that a program is linked with, and where it finds them when it runs.
#pragma once

#include "compile/tools.h"

bool is_shared_library(const char *path);

// Adds them to the host linker's command line, after the program's objects.
void libraries_add(Strings *argv, const Build *build, bool for_gpu);
