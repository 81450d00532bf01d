// The command lines of the compiler and the linker. Each works on a staged folder.
#pragma once

#include "compile/intermediates.h"
#include "compile/stage.h"

typedef struct {
    const Machine *machine;
    SandboxMode mode;
    const char *folder;
    Staged staged;
} Build;

typedef struct {
    Status status; // passed, compile-error or grader-error
    bool at_limit; // it was stopped, so another try would be too
    char *output;
    Intermediates intermediates; // of a compile
} ToolResult;

#define OWNED_TOOL_RESULT __attribute__((cleanup(tool_result_free))) ToolResult
void tool_result_free(ToolResult *result);

typedef struct {
    const char *source; // NULL for the staged one
    bool lean;          // wb.h leaves out the C++ headers
    bool relocatable;   // -rdc=true
    int architecture;   // 0 for the virtual GPU's, together with the real one's
} CompileOptions;

// Makes the object file that the next link uses.
ToolResult tool_compile(const Build *build, CompileOptions options);
// Adds the headers that the staged source includes and the compiler cannot find.
void tool_list_missing_headers(const Build *build, Strings *names);
// Makes the executable `name` in the folder.
ToolResult tool_link(const Build *build, bool for_gpu, const char *name);
