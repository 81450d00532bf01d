#include "compile/compile.h"

#include "compile/blame.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

static bool mentions_import(const Sources *sources) {
    FOR_EACH (source, *sources)
        if (strstr(source->text, "wbImport") || strstr(source->text, "gpuTKImport"))
            return true;
    return false;
}

// Neither change can help with a missing header, or with an error that only the device's pass sees.
static bool may_retry(const Build *build, const ToolResult *result) {
    return result->status == STATUS_COMPILE_ERROR && !result->at_limit && build->staged.uses_wb &&
           result->intermediates.preprocessed && !result->intermediates.parsed;
}

// Old programs count on the C++ headers of the whole wb.h, which nearly double nvcc's time, or on
// an import being a plain pointer. Few do, so both come in a second try.
static ToolResult compile_again(const Build *build, const Program *program) {
    Failure failure;
    if (mentions_import(&program->sources) &&
        !stage_adapt_imports(build->folder, &build->staged, &failure))
        return (ToolResult){.status = STATUS_GRADER_ERROR, .output = text_copy(failure.message)};
    return tool_compile(build, (CompileOptions){.lean = false});
}

static bool make_object(const Build *build, Program *program) {
    OWNED_TOOL_RESULT result = tool_compile(build, (CompileOptions){.lean = true});
    if (may_retry(build, &result)) {
        tool_result_free(&result);
        result = compile_again(build, program);
    }
    if (result.status != STATUS_PASSED || result.intermediates.other_model)
        return blame_compiler(build, &result, program);
    free(program->output);
    program->output = text_copy(result.output);
    return true;
}

static char *make_executable(const Build *build, bool for_gpu, Program *program) {
    const char *name = for_gpu ? "gpu-program" : "program";
    OWNED_TOOL_RESULT result = tool_link(build, for_gpu, name);
    if (result.status == STATUS_PASSED)
        return path_join(build->folder, name);
    blame_linker(build, for_gpu, &result, program);
    return NULL;
}

static void make_executables(const Build *build, Program *program) {
    program->compiled = make_object(build, program);
    if (!program->compiled)
        return;
    if (build->machine->on_gpu)
        program->gpu_exe = make_executable(build, true, program);
    if (program->status == STATUS_PASSED)
        program->virtual_exe = make_executable(build, false, program);
}

Program compile(const Machine *machine, const Submission *submission, SandboxMode mode) {
    Failure failure = {""};
    Program program = {
        .status = STATUS_GRADER_ERROR,
        .output = text_copy(""),
        .file = text_copy(submission->shown_name ?: submission->file),
        .folder = folder_make_temporary(&failure),
    };
    Build build = {.machine = machine, .mode = mode, .folder = program.folder};
    if (program.folder)
        program.status = stage(submission, mode != SANDBOX_OPEN, program.folder, &program.sources,
                               &build.staged, &failure);
    program.message = text_copy(failure.message);
    if (program.status == STATUS_PASSED)
        make_executables(&build, &program);
    strings_free(&build.staged.ambiguous_headers);
    return program;
}

void program_free(Program *program) {
    free(program->message);
    free(program->output);
    sources_free(&program->sources);
    strings_free(&program->missing_headers);
    strings_free(&program->undefined_symbols);
    free(program->file);
    folder_discard(&program->folder);
    free(program->virtual_exe);
    free(program->gpu_exe);
    *program = (Program){0};
}
