#include "compile/tools.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

#define OBJECT "program.o"

static const SandboxLimits TOOL_LIMITS = {
    .seconds = 120,
    .memory_bytes = (size_t)4 << 30,
    .output_bytes = 4 << 20,
    .file_bytes = 512 << 20,
    .tasks = 64,
};

void tool_result_free(ToolResult *result) {
    free(result->output);
    *result = (ToolResult){0};
}

// The linker puts the working folder before the student's file names.
static void drop_folder(char *output, const char *folder) {
    OWNED char *prefix = text_format("%s/", folder);
    char *kept = output;
    while (*output)
        if (*output == '/' && text_starts_with(output, prefix))
            output += strlen(prefix);
        else
            *kept++ = *output++;
    *kept = '\0';
}

static ToolResult read_result(const SandboxResult *run) {
    if (run->end == SANDBOX_FAILED)
        return (ToolResult){STATUS_GRADER_ERROR, false, text_copy(run->failure)};
    // nvcc passes on a tool's signal as a shell does. 255 is ptxas refusing the program.
    if (run->end == SANDBOX_SIGNALED ||
        (run->end == SANDBOX_EXITED && run->code > 128 && run->code < 255))
        return (ToolResult){STATUS_GRADER_ERROR, false,
                            text_format("The compiler crashed. %.500s", run->err.text)};
    bool at_limit = run->end > SANDBOX_SIGNALED, worked = run->end == SANDBOX_EXITED && !run->code;
    const char *note =
        !at_limit ? ""
        : run->end == SANDBOX_TIME_LIMIT
            ? "The compiler was stopped: it took too long.\n"
            : "The compiler was stopped: it needed too much memory, or wrote too much.\n";
    return (ToolResult){worked ? STATUS_PASSED : STATUS_COMPILE_ERROR, at_limit,
                        text_format("%s%s%s", note, run->out.text, run->err.text)};
}

// Messages are in English because some are recognised. nvcc hands its arguments and TMPDIR to a
// shell, so no path of ours goes into them.
static ToolResult run_tool(const Workshop *workshop, const Strings *argv) {
    OWNED_STRINGS readable = {0};
    OWNED_STRINGS environment = {0};
    OWNED char *headers = path_join(workshop->machine->tree, "include");
    strings_add_all(&environment, (const char *[]){"LC_ALL=C", "TMPDIR=.", NULL});
    const char *users = workshop->mode == SANDBOX_OPEN ? getenv("CPATH") : NULL;
    strings_add(&environment, "CPATH=%s%s%s", headers, users ? ":" : "", users ?: "");
    if (workshop->mode != SANDBOX_OPEN) {
        OWNED char *host_bin = path_folder(workshop->machine->host_compiler);
        machine_readable(workshop->machine, &readable);
        strings_add(&environment, "PATH=%s:/usr/bin:/bin", host_bin);
        if (getenv("NVCC_CCBIN"))
            strings_add(&environment, "NVCC_CCBIN=%s", workshop->machine->host_compiler);
    }
    SandboxResult run = sandbox_run(&(SandboxJob){
        .argv = (const char *const *)argv->items,
        .environment = (const char *const *)environment.items,
        .folder = workshop->folder,
        .limits = TOOL_LIMITS,
        .mode = workshop->mode,
        .readable = (const char *const *)readable.items,
    });
    ToolResult result = read_result(&run);
    drop_folder(result.output, workshop->folder);
    sandbox_result_free(&run);
    return result;
}

// sm_75 is there because only ptxas enforces the limits of the card that the virtual GPU poses
// as. A real GPU gets native code, since a driver older than the toolkit cannot load its PTX.
static void add_architectures(Strings *argv, const Machine *machine, int only) {
    int base = only ? only : VIRTUAL_ARCHITECTURE, real = machine->architecture;
    strings_add(argv, "-gencode=arch=compute_%d,code=compute_%d", base, base);
    strings_add(argv, "-gencode=arch=compute_%d,code=sm_%d", base, base);
    if (!only && machine->on_gpu && machine->native && real != base)
        strings_add(argv, "-gencode=arch=compute_%d,code=sm_%d", real < base ? real : base, real);
}

ToolResult tool_compile(const Workshop *workshop, CompileOptions options) {
    OWNED_STRINGS argv = {0};
    if (workshop->mode == SANDBOX_OPEN)
        strings_add(&argv, "%s", workshop->machine->nvcc);
    else // a wrapper may be out of reach
        strings_add(&argv, "%s/bin/nvcc", workshop->machine->toolkit);
    add_architectures(&argv, workshop->machine, options.architecture);
    strings_add_all(&argv, (const char *[]){"-g", "-Xfatbin", "-compress=false",
                                            "-Wno-deprecated-gpu-targets", "-c",
                                            options.source ?: STAGED_SOURCE, "-o", OBJECT, NULL});
    // Only the virtual GPU reads lines, and with them CUDA 12.0's ptxas can crash for sm_90.
    if (!options.architecture)
        strings_add(&argv, "-lineinfo");
    if (options.lean)
        strings_add(&argv, "-DWB_LEAN");
    if (options.void_import)
        strings_add(&argv, "-DWB_VOID_IMPORT");
    if (options.relocatable)
        strings_add(&argv, "-rdc=true");
    return run_tool(workshop, &argv);
}

// -Xlinker, unlike -Wl, keeps a comma in the path.
static void add_run_path(Strings *argv, const char *folder) {
    strings_add_all(argv, (const char *[]){"-Xlinker", "-rpath", "-Xlinker", folder, NULL});
}

// By its full path: NVIDIA's wheels have no libNAME.so without a version.
static bool add_toolkit_library(Strings *argv, const Machine *machine, const char *pattern) {
    OWNED char *library = machine_library(machine, pattern);
    if (!library)
        return false;
    OWNED char *folder = path_folder(library);
    strings_add(argv, "%s", library);
    add_run_path(argv, folder);
    return true;
}

// A library that is missing shows as undefined references, which are then told from the student's.
static void add_gpu_libraries(Strings *argv, const Workshop *workshop) {
    if (workshop->staged.uses_cublas)
        add_toolkit_library(argv, workshop->machine, "libcublas.so*");
    if (!add_toolkit_library(argv, workshop->machine, "libcudart_static.a"))
        add_toolkit_library(argv, workshop->machine, "libcudart.so*");
    strings_add(argv, "-lrt");
}

static void add_virtual_libraries(Strings *argv, const Workshop *workshop) {
    if (workshop->staged.uses_cublas)
        strings_add_all(argv, (const char *[]){"-l:libwbvblas.a", "-lopenblas", NULL});
    strings_add_all(argv,
                    (const char *[]){STAGED_TEXTS, "-l:libwbvgpu.a", "-ldw", "-lcjson", NULL});
}

// Not through nvcc, which would add a device link and another compile.
ToolResult tool_link(const Workshop *workshop, bool for_gpu, const char *name) {
    OWNED char *libraries = path_join(workshop->machine->tree, "lib");
    OWNED_STRINGS argv = {0};
    strings_add_all(&argv,
                    (const char *[]){workshop->machine->host_compiler, OBJECT, "-o", name, "-L",
                                     libraries, "-Wl,--as-needed", "-l:libwb.a", NULL});
    if (for_gpu)
        add_gpu_libraries(&argv, workshop);
    else
        add_virtual_libraries(&argv, workshop);
    strings_add_all(&argv, (const char *[]){"-lpng", "-ldl", "-pthread", NULL});
    add_run_path(&argv, libraries);
    return run_tool(workshop, &argv);
}
