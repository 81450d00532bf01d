// What an assignment's programs are written in. OpenCL and OpenACC programs run on the CPU, with a
// layer of ours that counts their calls (docs/opencl-openacc.md).
#pragma once

#include <stdbool.h>

typedef enum { TOOLCHAIN_CUDA, TOOLCHAIN_OPENCL, TOOLCHAIN_OPENACC, TOOLCHAIN_COUNT } Toolchain;

typedef struct {
    const char *key;       // in assignment.json
    const char *title;     // "OpenCL"
    const char *extension; // of a source, without the dot
    // The name of the mark for findings, which claims no more than is checked. NULL if nothing is.
    const char *findings_mark;
    const char *trial; // a right program, which exits with 0 once its kernel has run
    // CUDA has none of these.
    const char *device_name;
    const char *definition; // a macro for every source, as -D takes it
    const char *packages;   // Debian's and Ubuntu's
} ToolchainFacts;

extern const ToolchainFacts TOOLCHAINS[TOOLCHAIN_COUNT];

// TOOLCHAIN_COUNT if there is none of that key.
Toolchain toolchain_named(const char *key);
// Whether its runs give a value for this name in a rule, if any run does.
bool toolchain_measures(Toolchain toolchain, const char *name);
// A sentence on how to install it. The caller frees it.
char *toolchain_advice(Toolchain toolchain);
