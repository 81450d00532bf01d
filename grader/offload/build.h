// What OpenCL and OpenACC add to a build. nvcc hands their sources to the host's compiler.
#pragma once

#include "compile/machine.h"

// In wb's tree: the layers, and the headers that other systems have under other names.
#define OFFLOAD_FOLDER "lib/wb/offload"

// Each adds nothing for CUDA.
void offload_add_header_folder(const Machine *machine, Strings *folders);
void offload_add_compiler_flags(const Machine *machine, bool lean, Strings *argv);
void offload_add_libraries(const Machine *machine, Strings *argv);
