// Whose fault a failed build is. blame_compiler and blame_linker set the program's status,
// message and output.
#pragma once

#include "compile/tools.h"

// Returns true if it left an object file that the machine's real GPU can run.
bool blame_compiler(const Build *build, const ToolResult *failed, Program *program);
void blame_linker(const Build *build, bool for_gpu, const ToolResult *failed, Program *program);
