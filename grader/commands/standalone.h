// What `wb run` and `wb build` share: one program, outside any assignment.
#pragma once

#include "compile/compile.h"

// Finds the machine and compiles, printing the compiler's messages on stderr. Returns 0 if there
// is an executable for the machine's device, or else the exit status.
int standalone_compile(const char *file, const char *device, Machine *machine, Program *program);
