// Whose fault a failed build is. Each function sets the program's status, message and output.
#pragma once

#include "compile/units.h"

// Returns true if it left an object file that the machine's real GPU can run.
bool blame_compiler(const Build *build, const Unit *failed, Program *program);
void blame_linker(const Build *build, const Units *units, bool for_gpu, const ToolResult *failed,
                  Program *program);
