// Sets up the folder and the variables by which a command's builds and runs use the virtual GPU.
#pragma once

#include "compile/machine.h"

// Fills the empty `folder` as exec/variables.h describes, and changes this process's environment.
bool exec_prepare(const Machine *machine, const char *folder, Failure *failure);
