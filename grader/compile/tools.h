// The command lines of the compiler and the linker. Each works on a staged folder.
#pragma once

#include "compile/stage.h"

typedef struct {
    const Machine *machine;
    SandboxMode mode;
    const char *folder;
    Staged staged;
} Workshop;

typedef struct {
    Status status; // passed, compile-error or grader-error
    bool at_limit; // it was stopped, so another try would be too
    char *output;
} ToolResult;

#define OWNED_TOOL_RESULT __attribute__((cleanup(tool_result_free))) ToolResult
void tool_result_free(ToolResult *result);

typedef struct {
    const char *source; // NULL for the staged one
    bool lean;          // wb.h leaves out the C++ headers
    bool void_import;   // wbImport gives a plain void *
    bool relocatable;   // -rdc=true
    int architecture;   // 0 for the virtual GPU's, together with the real one's
} CompileOptions;

// Makes the object file that the next link uses.
ToolResult tool_compile(const Workshop *workshop, CompileOptions options);
// Makes the executable `name` in the folder.
ToolResult tool_link(const Workshop *workshop, bool for_gpu, const char *name);
