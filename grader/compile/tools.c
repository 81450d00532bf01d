#include "compile/tools.h"

#include "compile/imports.h"
#include "compile/toolchain.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

#define OBJECT "program.o"
#define INTERMEDIATES "intermediates"

// How nvcc ends on an ordinary error in the source.
enum { EXIT_SOURCE_ERROR = 2 };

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

static void drop_all(char *output, const char *unwanted) {
    char *kept = output;
    while (*output)
        if (*output == *unwanted && text_starts_with(output, unwanted))
            output += strlen(unwanted);
        else
            *kept++ = *output++;
    *kept = '\0';
}

static ToolResult our_failure(const char *cause, const char *detail) {
    return (ToolResult){.status = STATUS_GRADER_ERROR,
                        .output = text_format("%s%s%.500s", cause, *detail ? " " : "", detail)};
}

static const char *describe_limit(SandboxEnd end) {
    if (end == SANDBOX_EXITED)
        return "";
    return end == SANDBOX_TIME_LIMIT
               ? "The compiler was stopped: it took too long.\n"
               : "The compiler was stopped: it needed too much memory, or wrote too much.\n";
}

static ToolResult read_result(const SandboxResult *run) {
    if (run->end == SANDBOX_FAILED)
        return our_failure(run->failure, "");
    bool exited = run->end == SANDBOX_EXITED, worked = exited && run->code == 0;
    if (!worked && run->hindrance == SANDBOX_MEMORY_CAPPED &&
        !(exited && run->code == EXIT_SOURCE_ERROR)) {
        OWNED char *cause = text_format("The compiler failed. %s", run->hindrance_cause);
        return our_failure(cause, run->err.text);
    }
    // nvcc passes on a tool's signal as a shell does. 255 is ptxas refusing the program.
    if (run->end == SANDBOX_SIGNALED || (exited && run->code > 128 && run->code < 255))
        return our_failure("The compiler crashed.", run->err.text);
    return (ToolResult){
        .status = worked ? STATUS_PASSED : STATUS_COMPILE_ERROR,
        .at_limit = !exited,
        .output = text_format("%s%s%s", describe_limit(run->end), run->out.text, run->err.text),
    };
}

// Messages are in English because names are read from some. nvcc hands its arguments and TMPDIR to
// a shell, so no path of ours goes into them.
static void add_environment(const Build *build, Strings *environment) {
    strings_add_all(environment, (const char *[]){"LC_ALL=C", "TMPDIR=.", NULL});
    OWNED_STRINGS headers = {0};
    OWNED char *ours = path_join(build->machine->tree, "include");
    strings_add(&headers, "%s", ours);
    if (build->mode != SANDBOX_OPEN) {
        toolchain_header_folders("CPATH", &headers);
        toolchain_environment(build->machine, environment);
    } else {
        strings_add_all(&headers, (const char *[]){getenv("CPATH"), NULL});
    }
    OWNED char *path = strings_join(&headers, ":");
    strings_add(environment, "CPATH=%s", path);
}

static ToolResult run_tool(const Build *build, const Strings *argv) {
    OWNED_STRINGS readable = {0};
    OWNED_STRINGS environment = {0};
    add_environment(build, &environment);
    if (build->mode != SANDBOX_OPEN)
        machine_readable(build->machine, &readable);
    SandboxResult run = sandbox_run(&(SandboxJob){
        .argv = (const char *const *)argv->items,
        .environment = (const char *const *)environment.items,
        .folder = build->folder,
        .limits = TOOL_LIMITS,
        .mode = build->mode,
        .readable = (const char *const *)readable.items,
    });
    ToolResult result = read_result(&run);
    sandbox_result_free(&run);
    // The linker puts the working folder before the student's file names.
    OWNED char *folder = path_join(build->folder, "");
    drop_all(result.output, folder);
    drop_all(result.output, IMPORTS_MARK);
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

static void add_nvcc(Strings *argv, const Build *build, CompileOptions options) {
    if (build->mode == SANDBOX_OPEN)
        strings_add(argv, "%s", build->machine->nvcc);
    else // a wrapper may be out of reach
        strings_add(argv, "%s/bin/nvcc", build->machine->toolkit);
    strings_add_all(argv, (const char *[]){"-Wno-deprecated-gpu-targets",
                                           options.source ?: STAGED_SOURCE, NULL});
    if (options.lean)
        strings_add(argv, "-DWB_LEAN");
    // Without omp.h, a program cannot tell that its pragmas are left to one thread.
    if (build->staged.uses_openmp)
        strings_add(argv, "-Xcompiler=-fopenmp");
}

ToolResult tool_compile(const Build *build, CompileOptions options) {
    OWNED_STRINGS argv = {0};
    add_nvcc(&argv, build, options);
    add_architectures(&argv, build->machine, options.architecture);
    strings_add_all(&argv, (const char *[]){"-g", "-Xfatbin", "-compress=false", "--keep",
                                            "--keep-dir", INTERMEDIATES, "-c", "-o", OBJECT, NULL});
    strings_add(&argv, "-Xcompiler=@" STAGED_HOST_OPTIONS);
    // A string with a letter in Latin-1, GBK or the like is otherwise an error.
    strings_add(&argv, "-Xcudafe=--diag_suppress=bad_multibyte_char");
    // Only the virtual GPU reads lines, and with them CUDA 12.0's ptxas can crash for sm_90.
    if (!options.architecture)
        strings_add(&argv, "-lineinfo");
    if (options.relocatable)
        strings_add(&argv, "-rdc=true");
    Failure failure;
    TEMPORARY char *intermediates = path_join(build->folder, INTERMEDIATES);
    if (!folder_make(intermediates, &failure))
        return our_failure(failure.message, "");
    ToolResult result = run_tool(build, &argv);
    result.intermediates = intermediates_read(intermediates, result.status == STATUS_PASSED);
    return result;
}

// Cuts the next word from a rule for make, where a backslash escapes a space or ends a line.
static char *next_prerequisite(char **rule) {
    char *from = *rule + strspn(*rule, " \\\n"), *word = from, *to = from;
    for (; *from && *from != ' ' && *from != '\n'; from++) {
        from += from[0] == '\\' && from[1] == ' ';
        *to++ = *from;
    }
    *rule = *from ? from + 1 : from;
    *to = '\0';
    return *word ? word : NULL;
}

// With -MG the preprocessor goes on past a missing header, and lists it as the #include has it.
void tool_list_missing_headers(const Build *build, Strings *names) {
    OWNED_STRINGS argv = {0};
    add_nvcc(&argv, build, (CompileOptions){.lean = true});
    strings_add_all(&argv, (const char *[]){"-E", "-Xcompiler=-M,-MG", NULL});
    OWNED_TOOL_RESULT result = run_tool(build, &argv);
    if (result.status != STATUS_PASSED)
        return;
    char *rule = result.output + strcspn(result.output, ":");
    rule += *rule == ':';
    for (const char *name; (name = next_prerequisite(&rule));) {
        OWNED char *path = path_join(build->folder, name);
        if (!is_file(path))
            strings_add(names, "%s", name);
    }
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
static void add_gpu_libraries(Strings *argv, const Build *build) {
    if (build->staged.uses_cublas)
        add_toolkit_library(argv, build->machine, "libcublas.so*");
    if (!add_toolkit_library(argv, build->machine, "libcudart_static.a"))
        add_toolkit_library(argv, build->machine, "libcudart.so*");
    strings_add(argv, "-lrt");
}

// Ours have NVIDIA's names, so they must come first in the program's search, even before
// LD_LIBRARY_PATH. The runtime is kept even if nothing calls it, since it also explains crashes.
static void add_virtual_libraries(Strings *argv, const Build *build) {
    OWNED char *folder = path_join(build->machine->tree, CLIENT_LIBRARIES);
    int major = build->machine->version >= 1300 ? 13 : 12;
    strings_add(argv, STAGED_TEXTS);
    strings_add(argv, "%s/libcublas.so.%d", folder, major);
    strings_add(argv, "-Wl,--push-state,--no-as-needed");
    strings_add(argv, "%s/libcudart.so.%d", folder, major);
    strings_add(argv, "-Wl,--pop-state,--disable-new-dtags");
    add_run_path(argv, folder);
}

// A confined program has no LD_LIBRARY_PATH. RPATH, unlike RUNPATH, serves its libraries' needs
// too.
static void add_module_run_paths(Strings *argv) {
    OWNED_STRINGS folders = {0};
    toolchain_library_folders("LD_LIBRARY_PATH", &folders);
    FOR_EACH (folder, folders)
        add_run_path(argv, *folder);
    strings_add(argv, "-Wl,--disable-new-dtags");
}

// Not through nvcc, which would add a device link and another compile.
ToolResult tool_link(const Build *build, bool for_gpu, const char *name) {
    OWNED char *libraries = path_join(build->machine->tree, "lib");
    OWNED_STRINGS argv = {0};
    strings_add_all(&argv, (const char *[]){build->machine->host_compiler, OBJECT, "-o", name, "-L",
                                            libraries, "-Wl,--as-needed", "-l:libwb.a", NULL});
    if (for_gpu)
        add_gpu_libraries(&argv, build);
    else
        add_virtual_libraries(&argv, build);
    strings_add_all(&argv, (const char *[]){"-lpng", "-ldl", "-pthread", NULL});
    if (build->staged.uses_openmp)
        strings_add(&argv, "-fopenmp");
    add_run_path(&argv, libraries);
    if (build->mode != SANDBOX_OPEN)
        add_module_run_paths(&argv);
    return run_tool(build, &argv);
}
