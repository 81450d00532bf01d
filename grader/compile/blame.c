#include "compile/blame.h"

#include "support/files.h"

#include <regex.h>
#include <stdlib.h>
#include <string.h>

// The newest architecture that every supported nvcc knows.
enum { NEWER_ARCHITECTURE = 90 };

#define CUDA_LIBRARIES                                                                             \
    "cublas|cufft|curand|cusparse|cusolver|cudnn|cutensor|nccl|nvrtc|nvtx|nvjpeg|nvml|npp"

// The text of the pattern's first group, where it first matches, or NULL.
static char *find(const char *text, const char *pattern) {
    regex_t compiled;
    regmatch_t groups[2];
    if (regcomp(&compiled, pattern, REG_EXTENDED | REG_NEWLINE) != 0)
        return NULL;
    bool found = regexec(&compiled, text, 2, groups, 0) == 0;
    regfree(&compiled);
    return found ? text_format("%.*s", (int)(groups[1].rm_eo - groups[1].rm_so),
                               text + groups[1].rm_so)
                 : NULL;
}

static bool matches(const char *text, const char *pattern) {
    OWNED char *found = find(text, pattern);
    return found;
}

bool blame_import(const ToolResult *failed, const Program *program) {
    FOR_EACH (source, program->sources)
        if (matches(source->text, "(reinterpret_cast|auto)([^;]|\n){0,120}(wb|gpuTK)Import"))
            return true;
    return strstr(failed->output, "wbImported");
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

static bool compiles(const Workshop *workshop, CompileOptions options) {
    OWNED_TOOL_RESULT result = tool_compile(workshop, options);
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

static bool compiler_works(const Workshop *workshop) {
    const char *control = "#include <wb.h>\n__global__ void nothing() {}\n";
    OWNED char *path = path_join(workshop->folder, "control.cu");
    return file_write(path, control, strlen(control), &(Failure){0}) &&
           compiles(workshop, (CompileOptions){.source = "control.cu"});
}

bool blame_compiler(const Workshop *workshop, const ToolResult *failed, Program *program) {
    take_result(failed, program, "It does not compile.");
    if (failed->status == STATUS_GRADER_ERROR || failed->at_limit)
        return false;
    const Machine *machine = workshop->machine;
    bool on_newer =
        machine->on_gpu && machine->native && machine->architecture > VIRTUAL_ARCHITECTURE;
    CompileOptions newer = {.architecture = on_newer ? machine->architecture : NEWER_ARCHITECTURE};
    const char *needs_newer = "It compiles only for a GPU newer than compute capability 7.5, which "
                              "is what the virtual GPU is.";
    OWNED char *header =
        find(failed->output, "fatal error: ((" CUDA_LIBRARIES ")[A-Za-z0-9_/]*\\.h): No such file");
    if (header) {
        conclude(program, STATUS_UNSUPPORTED,
                 text_format("It needs %s, which this CUDA toolkit lacks.", header));
    } else if (matches(failed->output,
                       "(separate compilation|Unresolved extern function '_*cuda)")) {
        if (compiles(workshop, (CompileOptions){.relocatable = true}))
            conclude(program, STATUS_UNSUPPORTED,
                     text_copy("It needs dynamic parallelism (-rdc), which wb does not support."));
    } else if (compiles(workshop, newer)) {
        conclude(program, STATUS_UNSUPPORTED, text_copy(needs_newer));
        return on_newer;
    } else if (matches(failed->output, "^ptxas.*(requires|not supported on) \\.target")) {
        conclude(program, STATUS_UNSUPPORTED, text_copy(needs_newer));
    } else if (!has_error_in_own_file(program) && !compiler_works(workshop)) {
        conclude(program, STATUS_GRADER_ERROR,
                 text_copy("nvcc cannot compile even an empty program here. Try `wb doctor`."));
    }
    return false;
}

// A student's own function shows with its parameters, as `cudaHelper(int)', and so never matches.
void blame_linker(const ToolResult *failed, Program *program) {
    take_result(failed, program, "It does not link.");
    OWNED char *function =
        find(failed->output,
             "undefined reference to [`']((_*cuda|cu[A-Z]|" CUDA_LIBRARIES ")[A-Za-z0-9_]*)'");
    if (function)
        conclude(
            program, STATUS_UNSUPPORTED,
            text_format("It calls %s, from a CUDA library that wb does not support.", function));
    else if (matches(failed->output, "(cannot find|cannot open|cannot execute|No space left)"))
        conclude(program, STATUS_GRADER_ERROR,
                 text_copy("The linker cannot work here. Try `wb doctor`."));
}
