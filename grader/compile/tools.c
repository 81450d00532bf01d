#include "compile/tools.h"

#include "compile/imports.h"
#include "compile/libraries.h"
#include "compile/toolchain.h"
#include "offload/build.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

#define DEVICE_LINK_OBJECT "device-link.o"

// How nvcc ends on an ordinary error in the source.
enum { EXIT_SOURCE_ERROR = 2 };

enum { MOST_UNDEFINED_SYMBOLS = 100 };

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

// Adds each name that stands between `before` and one of the `ends` in a tool's messages.
static void add_names(const char *output, const char *before, const char *ends, Strings *names) {
    for (const char *at = output; (at = strstr(at, before));) {
        at += strlen(before);
        OWNED char *name = allocated(strndup(at, strcspn(at, ends)));
        if (names->count < MOST_UNDEFINED_SYMBOLS && !strings_contain(names, name))
            strings_add(names, "%s", name);
    }
}

Strings tool_undefined_symbols(const ToolResult *result) {
    // As ptxas, nvlink and the host's linkers put it.
    static const char *const wordings[] = {"Unresolved extern function '",
                                           "Undefined reference to '", "undefined reference to `",
                                           "undefined reference to '"};
    Strings symbols = {0};
    for (size_t i = 0; i < COUNT_OF(wordings); i++)
        add_names(result->output, wordings[i], "'\n", &symbols);
    return symbols;
}

// The runtime's own functions are wanted by a kernel that launches kernels, which is another thing.
bool tool_wants_device_function(const ToolResult *result) {
    return strstr(result->output, "Unresolved extern function '") &&
           !text_matches(result->output, "Unresolved extern function '_*cuda");
}

bool tool_wants_device_runtime(const ToolResult *result) {
    return text_matches(result->output,
                        "requires separate compilation|Unresolved extern function '_*cuda");
}

Strings tool_wanted_device_variables(const ToolResult *result) {
    Strings names = {0};
    add_names(result->output, "extern declaration of the entity ", " \n", &names);
    return names;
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
    // A heap that grows in large steps, and in huge pages, spares the compilers most page faults.
    strings_add(environment, "GLIBC_TUNABLES=glibc.malloc.hugetlb=1:glibc.malloc.top_pad=%d",
                16 << 20);
    OWNED_STRINGS headers = {0};
    OWNED char *ours = path_join(build->machine->tree, "include");
    strings_add(&headers, "%s", ours);
    offload_add_header_folder(build->machine, &headers);
    if (!build->staged.submission->assignment) {
        words_add_as_absolute_paths(&headers, &build->staged.flags->include_folders);
        words_add_as_absolute_paths(&headers, &build->staged.flags->system_include_folders);
    }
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
        toolchain_readable(build->machine, &readable);
    SandboxResult run = sandbox_run(&(SandboxJob){
        .argv = (const char *const *)argv->items,
        .environment = (const char *const *)environment.items,
        .folder = build->folder,
        .limits = TOOL_LIMITS,
        .is_tool = true,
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

// The virtual GPU runs PTX, but only ptxas counts registers and enforces the limits of the card
// that it poses as. A real GPU gets native code, since a driver older than the toolkit cannot load
// its PTX. That code uses the features of the flags' architecture, as far as the card has them.
static void add_architectures(Strings *argv, const Build *build, int only) {
    const Machine *machine = build->machine;
    const Architecture named = build->staged.flags->architecture;
    int base = only ?: vgpu_capability(build->profile), real = machine->architecture;
    OWNED char *name = architecture_name(base, named);
    strings_add(argv, "-gencode=arch=compute_%s,code=compute_%s", name, name);
    strings_add(argv, "-gencode=arch=compute_%s,code=sm_%s", name, name);
    if (only || !machine->on_gpu || !machine->native || real == base)
        return;
    int features = named.number > base ? named.number : base;
    if (features >= real) {
        OWNED char *real_name = architecture_name(real, named);
        strings_add(argv, "-gencode=arch=compute_%s,code=sm_%s", real_name, real_name);
    } else {
        strings_add(argv, "-gencode=arch=compute_%d,code=sm_%d", features, real);
    }
}

static void add_nvcc(Strings *argv, const Build *build) {
    if (build->mode == SANDBOX_OPEN)
        strings_add(argv, "%s", build->machine->nvcc);
    else // a wrapper may be out of reach
        strings_add(argv, "%s/bin/nvcc", build->machine->toolkit);
    strings_add(argv, "-Wno-deprecated-gpu-targets");
}

static void add_source(Strings *argv, const Build *build, CompileOptions options) {
    // Under another toolchain, whatever would be CUDA is C++.
    if (options.language != LANGUAGE_CUDA || build->machine->toolchain != TOOLCHAIN_CUDA)
        strings_add(argv, "--x=%s", options.language == LANGUAGE_C ? "c" : "c++");
    strings_add(argv, "%s", options.source);
    if (options.lean)
        strings_add(argv, "-DWB_LEAN");
    // nvcc includes <cmath> in every program, and these functions, with the headers that they
    // bring, are a quarter of a small compile. libstdc++ has no switch for them but their include
    // guard.
    if (options.lean_math)
        strings_add(argv, "-D_GLIBCXX_BITS_SPECFUN_H");
    // Without omp.h, a program cannot tell that its pragmas are left to one thread.
    if (build->staged.uses_openmp)
        strings_add(argv, "-Xcompiler=-fopenmp");
    offload_add_compiler_flags(build->machine, options.lean, argv);
    words_add(argv, &build->staged.flags->compile);
}

char *tool_object_name(const char *source) {
    return text_format("%.*s.o", (int)strcspn(source, "."), source);
}

ToolResult tool_compile(const Build *build, CompileOptions options) {
    OWNED char *object = tool_object_name(options.source);
    OWNED char *kept = text_format("%s-intermediates", object);
    OWNED_STRINGS argv = {0};
    add_nvcc(&argv, build);
    add_source(&argv, build, options);
    add_architectures(&argv, build, options.architecture);
    strings_add_all(&argv, (const char *[]){"-g", "-Xfatbin", "-compress=false", "--keep",
                                            "--keep-dir", kept, "-c", "-o", object, NULL});
    strings_add(&argv, "-Xcompiler=@" STAGED_HOST_OPTIONS);
    // A string with a letter in Latin-1, GBK or the like is otherwise an error.
    strings_add(&argv, "-Xcudafe=--diag_suppress=bad_multibyte_char");
    strings_add(&argv, build->staged.flags->device_debug ? "-G" : "-lineinfo");
    // CUDA 12.0's ptxas can crash as it writes lines for sm_90. Ours are read from the PTX.
    if (build->machine->version == 1200)
        strings_add(&argv, "-Xptxas=-suppress-debug-info");
    if (options.relocatable || build->relocatable)
        strings_add(&argv, "-rdc=true");
    Failure failure;
    TEMPORARY char *intermediates = path_join(build->folder, kept);
    if (!folder_make(intermediates, &failure))
        return our_failure(failure.message, "");
    ToolResult result = run_tool(build, &argv);
    result.intermediates = intermediates_read(intermediates, result.status == STATUS_PASSED);
    // The host's compiler leaves no such files, and stops at a header that it cannot find.
    if (build->machine->toolchain != TOOLCHAIN_CUDA)
        result.intermediates =
            (Intermediates){.preprocessed = !strstr(result.output, "compilation terminated.")};
    // nvcc's last line counts the errors, under the staged name.
    OWNED char *staged_name = text_format(" in the compilation of \"%s\"", options.source);
    drop_all(result.output, staged_name);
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
void tool_list_missing_headers(const Build *build, CompileOptions options, Strings *names) {
    OWNED_STRINGS argv = {0};
    options.lean = true;
    add_nvcc(&argv, build);
    add_source(&argv, build, options);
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

// Joins the device code of the objects, and leaves the code that registers it in one more.
static ToolResult link_device_code(const Build *build, const Strings *objects) {
    OWNED_STRINGS argv = {0};
    add_nvcc(&argv, build);
    add_architectures(&argv, build, 0);
    strings_add_all(&argv, (const char *const *)objects->items);
    OWNED_STRINGS users_objects = {0};
    words_add_as_absolute_paths(&users_objects, &build->staged.flags->objects);
    FOR_EACH (object, users_objects)
        if (!is_shared_library(*object))
            strings_add(&argv, "%s", *object);
    strings_add_all(&argv, (const char *[]){"-dlink", "-o", DEVICE_LINK_OBJECT, NULL});
    return run_tool(build, &argv);
}

// Not through nvcc, which would always add a device link and another compile.
ToolResult tool_link(const Build *build, const Strings *objects, bool for_gpu, const char *name) {
    OWNED_STRINGS argv = {0};
    strings_add(&argv, "%s", build->machine->host_compiler);
    strings_add_all(&argv, (const char *const *)objects->items);
    if (build->relocatable) {
        ToolResult device_link = link_device_code(build, objects);
        if (device_link.status != STATUS_PASSED)
            return device_link;
        tool_result_free(&device_link);
        strings_add(&argv, DEVICE_LINK_OBJECT);
    }
    strings_add_all(&argv, (const char *[]){"-o", name, NULL});
    libraries_add(&argv, build, for_gpu);
    return run_tool(build, &argv);
}
