// Whose fault a failed build is. blame_compiler and blame_linker set the program's status,
// message and output.
#pragma once

#include "compile/tools.h"

// Whether the failure may come from wbImport's result, which is not a plain pointer in C++.
bool blame_import(const ToolResult *failed, const Program *program);

// Returns true if it left an object file that the machine's real GPU can run.
bool blame_compiler(const Workshop *workshop, const ToolResult *failed, Program *program);
void blame_linker(const ToolResult *failed, Program *program);
