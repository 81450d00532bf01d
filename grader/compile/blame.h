// Whose fault a failed build is. Each function sets the program's status, message and output.
#pragma once

#include "compile/tools.h"

// Returns true if it left an object file that the machine's real GPU can run.
bool blame_compiler(const Workshop *workshop, const ToolResult *failed, Program *program);
void blame_linker(const ToolResult *failed, Program *program);
