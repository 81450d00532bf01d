// What `wb run` and `wb build` share: one program, outside any assignment.
#pragma once

#include "commands/options.h"
#include "compile/compile.h"

#define STANDALONE_FLAGS_HELP                                                                      \
    "FILE is a CUDA, C or C++ source, or an object file or library. nvcc's usual flags are "       \
    "taken:\n"                                                                                     \
    "-I -D -l -L -O -std= -arch= -rdc=true -Xcompiler --extended-lambda and so on.\n"

// Finds the machine and compiles, printing the compiler's messages on stderr. Returns 0 if there
// is an executable for the machine's device, or else the exit status.
int standalone_compile(const CommandLine *line, const char *device, int gpus, Machine *machine,
                       Program *program);
