// The command lines of the compiler and the linker. Each works on a staged folder.
#pragma once

#include "compile/intermediates.h"
#include "compile/language.h"
#include "compile/stage.h"

typedef struct {
    const Machine *machine;
    const vgpu_profile *profile; // of the virtual GPU
    SandboxMode mode;
    const char *folder;
    Staged staged;
    bool relocatable; // -rdc=true
} Build;

typedef struct {
    Status status; // passed, compile-error or grader-error
    bool at_limit; // it was stopped, so another try would be too
    char *output;
    Intermediates intermediates; // of a compile
} ToolResult;

#define OWNED_TOOL_RESULT __attribute__((cleanup(tool_result_free))) ToolResult
void tool_result_free(ToolResult *result);

// What a tool's messages say is missing.
Strings tool_undefined_symbols(const ToolResult *result);
bool tool_wants_device_function(const ToolResult *result); // from another file
// Whether a kernel launches another or makes a CUDA call, which also needs -rdc=true.
bool tool_wants_device_runtime(const ToolResult *result);
// The extern device variables, which without -rdc=true draw only a warning.
Strings tool_wanted_device_variables(const ToolResult *result);

typedef struct {
    const char *source; // a file in the folder
    Language language;
    bool lean;        // wb.h leaves out the C++ headers
    bool lean_math;   // <cmath> leaves out C++17's special functions, such as std::cyl_bessel_j
    bool relocatable; // -rdc=true, even if the build is not
    int architecture; // 0 for the virtual GPU's, together with the real one's
} CompileOptions;

// The name of the object file that tool_compile makes of a source. The caller frees it.
char *tool_object_name(const char *source);
// Several threads may call it at once, for different sources, where the build is not confined.
ToolResult tool_compile(const Build *build, CompileOptions options);
// Adds the headers that the source includes and the compiler cannot find.
void tool_list_missing_headers(const Build *build, CompileOptions options, Strings *names);
// Makes the executable `name` in the folder.
ToolResult tool_link(const Build *build, const Strings *objects, bool for_gpu, const char *name);
