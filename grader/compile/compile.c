#include "compile/compile.h"

#include "compile/blame.h"
#include "support/files.h"

#include <stdlib.h>

static bool may_retry(const Workshop *workshop, const ToolResult *result) {
    return result->status == STATUS_COMPILE_ERROR && !result->at_limit && workshop->staged.uses_wb;
}

static void retry(const Workshop *workshop, CompileOptions options, ToolResult *result) {
    tool_result_free(result);
    *result = tool_compile(workshop, options);
}

// The C++ headers that old programs count on nearly double nvcc's time, and few need them.
static bool make_object(const Workshop *workshop, Program *program) {
    OWNED_TOOL_RESULT result = tool_compile(workshop, (CompileOptions){.lean = true});
    if (may_retry(workshop, &result))
        retry(workshop, (CompileOptions){.lean = false}, &result);
    // Last, because it changes what `(int *)wbImport(...)` reads.
    if (may_retry(workshop, &result) && blame_import(&result, program))
        retry(workshop, (CompileOptions){.void_import = true}, &result);
    if (result.status != STATUS_PASSED)
        return blame_compiler(workshop, &result, program);
    free(program->output);
    program->output = text_copy(result.output);
    return true;
}

static char *make_executable(const Workshop *workshop, bool for_gpu, Program *program) {
    const char *name = for_gpu ? "gpu-program" : "program";
    OWNED_TOOL_RESULT result = tool_link(workshop, for_gpu, name);
    if (result.status == STATUS_PASSED)
        return path_join(workshop->folder, name);
    blame_linker(&result, program);
    return NULL;
}

static void build(const Workshop *workshop, Program *program) {
    if (!make_object(workshop, program))
        return;
    if (workshop->machine->on_gpu)
        program->gpu_exe = make_executable(workshop, true, program);
    if (program->status == STATUS_PASSED)
        program->virtual_exe = make_executable(workshop, false, program);
}

Program compile(const Machine *machine, const Submission *submission, SandboxMode mode) {
    Failure failure = {""};
    Program program = {
        .status = STATUS_GRADER_ERROR,
        .output = text_copy(""),
        .file = text_copy(submission->shown_name ?: submission->file),
        .folder = folder_make_temporary(&failure),
    };
    Workshop workshop = {.machine = machine, .mode = mode, .folder = program.folder};
    if (program.folder)
        program.status = stage(submission, mode != SANDBOX_OPEN, program.folder, &program.sources,
                               &workshop.staged, &failure);
    program.message = text_copy(failure.message);
    if (program.status == STATUS_PASSED)
        build(&workshop, &program);
    return program;
}

void program_free(Program *program) {
    free(program->message);
    free(program->output);
    sources_free(&program->sources);
    free(program->file);
    folder_discard(&program->folder);
    free(program->virtual_exe);
    free(program->gpu_exe);
    *program = (Program){0};
}
