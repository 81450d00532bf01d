#include "compile/blame.h"

#include "support/files.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

// The newest architecture that every supported nvcc knows.
enum { NEWER_ARCHITECTURE = 90 };

#define CUDA_LIBRARIES                                                                             \
    "cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|nccl|nvrtc|nvtx|nvjpeg|nvml|npp"

enum { MOST_UNDEFINED_SYMBOLS = 100 };

// Ways to program a GPU or a cluster that wb does not build, by their headers and functions.
static const struct {
    const char *model, *header, *function;
} OTHER_MODELS[] = {
    {"OpenCL", "^(CL|OpenCL)/", "^cl[A-Z][A-Za-z0-9]*$"},
    {"OpenACC", "^(openacc|accel)\\.h$", "^acc_[a-z_]+$"},
    {"MPI", "^mpi\\.h$", "^(P?MPI_|ompi_)[A-Za-z0-9_]+$"},
};

static bool matches(const char *text, const char *pattern) {
    regex_t compiled;
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE | REG_NOSUB) != 0)
        return false;
    bool found = regexec(&compiled, text, 0, NULL, 0) == 0;
    regfree(&compiled);
    return found;
}

static const char *find_match(const Strings *names, const char *pattern) {
    FOR_EACH (name, *names)
        if (matches(*name, pattern))
            return *name;
    return NULL;
}

// Adds each name that stands between `before` and the next quote in a tool's messages.
static void add_quoted_names(const char *output, const char *before, Strings *names) {
    for (const char *at = output; (at = strstr(at, before));) {
        at += strlen(before);
        OWNED char *name = allocated(strndup(at, strcspn(at, "'\n")));
        if (names->count < MOST_UNDEFINED_SYMBOLS && !strings_contain(names, name))
            strings_add(names, "%s", name);
    }
}

static void conclude(Program *program, Status status, char *message) {
    free(program->message);
    program->status = status;
    program->message = message;
}

static void take_result(const ToolResult *failed, Program *program, const char *message) {
    free(program->output);
    bool ours = failed->status == STATUS_GRADER_ERROR;
    program->output = text_copy(ours ? "" : failed->output);
    // nvcc's last line counts the errors, under the staged name.
    char *count = strstr(program->output, " detected in the compilation of \"" STAGED_SOURCE);
    if (count)
        memcpy(count, " detected.\n", sizeof " detected.\n");
    conclude(program, failed->status, text_copy(ours ? failed->output : message));
}

static bool compiles(const Build *build, CompileOptions options) {
    OWNED_TOOL_RESULT result = tool_compile(build, options);
    return result.status == STATUS_PASSED;
}

static bool has_error_in_own_file(const Program *program) {
    OWNED char *lines = text_copy(program->output);
    char *rest = lines;
    for (const char *line; (line = strsep(&rest, "\n"));)
        FOR_EACH (source, program->sources)
            if (text_starts_with(line, source->file) && strstr(line, "error") &&
                !strstr(line, "wb.h: "))
                return true;
    return false;
}

// Compiles a program that is known to be right. Its object file takes the place of the student's.
static ToolResult compile_control(const Build *build) {
    const char *control = "#include <wb.h>\n__global__ void nothing() {}\nint main() {}\n";
    OWNED char *path = path_join(build->folder, "control.cu");
    Failure failure;
    if (!file_write(path, control, strlen(control), &failure))
        return (ToolResult){.status = STATUS_GRADER_ERROR, .output = text_copy(failure.message)};
    return tool_compile(build, (CompileOptions){.source = "control.cu"});
}

static void blame_machine(const ToolResult *control, Program *program, const char *message) {
    free(program->output);
    program->output = text_copy(control->output);
    conclude(program, STATUS_GRADER_ERROR, text_format("%s Try `wb doctor`.", message));
}

static bool blame_other_model(const char *model, Program *program) {
    if (model)
        conclude(program, STATUS_UNSUPPORTED,
                 text_format("It uses %s, and wb builds only CUDA programs.", model));
    return model;
}

// Returns false if there is none, or if it is the student's own omission.
static bool blame_missing_header(const Build *build, Program *program) {
    const Strings *missing = &program->missing_headers;
    for (size_t i = 0; i < COUNT_OF(OTHER_MODELS); i++)
        if (find_match(missing, OTHER_MODELS[i].header))
            return blame_other_model(OTHER_MODELS[i].model, program);
    FOR_EACH (name, *missing) {
        if (strings_contain(&build->staged.ambiguous_headers, *name))
            conclude(
                program, STATUS_UNSUPPORTED,
                text_format("It includes %s, and several different files have that name.", *name));
        else if (matches(*name, "^(" CUDA_LIBRARIES ")[A-Za-z0-9_/]*\\.h$"))
            conclude(program, STATUS_UNSUPPORTED,
                     text_format("It needs %s, which this CUDA toolkit lacks.", *name));
    }
    return program->status == STATUS_UNSUPPORTED;
}

// The messages only say when another compile is worth its time. That compile decides.
static bool blame_dynamic_parallelism(const Build *build, const ToolResult *failed,
                                      Program *program) {
    if (!matches(failed->output, "separate compilation|Unresolved extern function '_*cuda") ||
        !compiles(build, (CompileOptions){.relocatable = true}))
        return false;
    conclude(program, STATUS_UNSUPPORTED,
             text_copy("It needs dynamic parallelism (-rdc), which wb does not support."));
    return true;
}

// The host's pass knows the functions of every architecture. Where it runs first, an error that it
// finds, such as a typo, therefore needs no compile for a newer GPU.
static bool may_need_newer_gpu(const Build *build, const ToolResult *failed) {
    return failed->intermediates.parsed || !build->machine->host_pass_first;
}

bool blame_compiler(const Build *build, const ToolResult *failed, Program *program) {
    take_result(failed, program, "It does not compile.");
    if (failed->status == STATUS_GRADER_ERROR || failed->at_limit ||
        blame_other_model(failed->intermediates.other_model, program))
        return false;
    if (!failed->intermediates.preprocessed)
        tool_list_missing_headers(build, &program->missing_headers);
    add_quoted_names(failed->output, "Unresolved extern function '", &program->undefined_symbols);
    if (blame_missing_header(build, program) || blame_dynamic_parallelism(build, failed, program))
        return false;

    const Machine *machine = build->machine;
    bool on_newer =
        machine->on_gpu && machine->native && machine->architecture > VIRTUAL_ARCHITECTURE;
    CompileOptions newer = {.architecture = on_newer ? machine->architecture : NEWER_ARCHITECTURE};
    bool compiles_newer = may_need_newer_gpu(build, failed) && compiles(build, newer);
    if (compiles_newer ||
        matches(failed->output, "^ptxas.*(requires|not supported on) \\.target")) {
        conclude(program, STATUS_UNSUPPORTED,
                 text_copy("It compiles only for a GPU newer than compute capability 7.5, which "
                           "is what the virtual GPU is."));
        return compiles_newer && on_newer;
    }
    if (!has_error_in_own_file(program)) {
        OWNED_TOOL_RESULT control = compile_control(build);
        if (control.status != STATUS_PASSED)
            blame_machine(&control, program, "nvcc cannot compile even an empty program here.");
    }
    return false;
}

// A student's own function shows with its parameters, as `cudaHelper(int)', and so never matches.
static bool blame_missing_library(Program *program) {
    const Strings *undefined = &program->undefined_symbols;
    for (size_t i = 0; i < COUNT_OF(OTHER_MODELS); i++)
        if (find_match(undefined, OTHER_MODELS[i].function))
            return blame_other_model(OTHER_MODELS[i].model, program);
    const char *function =
        find_match(undefined, "^(_*cuda|cu[A-Z]|" CUDA_LIBRARIES ")[A-Za-z0-9_]*$");
    if (function)
        conclude(
            program, STATUS_UNSUPPORTED,
            text_format("It calls %s, from a CUDA library that wb does not support.", function));
    return function;
}

void blame_linker(const Build *build, bool for_gpu, const ToolResult *failed, Program *program) {
    take_result(failed, program, "It does not link.");
    if (failed->status == STATUS_GRADER_ERROR || failed->at_limit)
        return;
    add_quoted_names(failed->output, "undefined reference to `", &program->undefined_symbols);
    add_quoted_names(failed->output, "undefined reference to '", &program->undefined_symbols);
    if (blame_missing_library(program))
        return;
    // Even an undefined symbol may be one that a library of this machine should have had.
    OWNED_TOOL_RESULT control = compile_control(build);
    if (control.status == STATUS_PASSED) {
        tool_result_free(&control);
        control = tool_link(build, for_gpu, "control");
    }
    if (control.status != STATUS_PASSED)
        blame_machine(&control, program, "The linker cannot link even an empty program here.");
}
