// What clangd and VS Code need in a student's folder: where the headers are, and how to test.
#pragma once

#include "assignment/assignment.h"
#include "compile/machine.h"

// A file that is there already is left alone, unless wb wrote it and still says so on its first
// line.
bool editor_write_settings(const char *folder, const Assignment *assignment, const Machine *machine,
                           Failure *failure);
