#include "commands/standalone.h"

#include "compile/language.h"
#include "present/console.h"
#include "support/files.h"
#include "support/janitor.h"

#include <string.h>

// Headers may be named too, as by `*.cu *.h`.
static bool read_operands(const Names *operands, Flags *flags, SourceFiles *files, Arena *arena,
                          Failure *failure) {
    FOR_EACH (path, *operands) {
        if (!file_check_source(*path, failure))
            return false;
        Language language = operands->count > 1 ? language_of(*path) : LANGUAGE_CUDA;
        if (language == LANGUAGE_UNKNOWN && !flags->all_cuda)
            return fail(failure,
                        "%s is not named as a source or a library is. If it is for the program, "
                        "it goes after two dashes: wb run FILE -- ARGUMENTS",
                        *path);
        if (language == LANGUAGE_OBJECT)
            *LIST_ADD(arena, flags->objects) = *path;
        else if (language != LANGUAGE_HEADER)
            *LIST_ADD(arena, *files) = (SourceFile){.path = *path};
    }
    return files->count > 0 || fail(failure, "none of the files is a source");
}

int standalone_compile(const CommandLine *line, const char *device, int gpus, Machine *machine,
                       Program *program) {
    Failure failure;
    OWNED_ARENA arena = {0};
    Flags flags = line->flags;
    Submission submission = {.flags = &flags, .jobs = option_jobs(NULL)};
    const DeviceNeeds needs = {option_device(device), flags.architecture, gpus, TOOLCHAIN_CUDA};
    if (!read_operands(&line->operands, &flags, &submission.files, &arena, &failure) ||
        !janitor_start(&failure) || !machine_find_for(needs, machine, &failure))
        return report_failure(&failure);
    console_progress("compiling...");
    *program = compile(machine, &submission, SANDBOX_OPEN);
    console_progress_clear();
    if (program->status == STATUS_UNSUPPORTED && program->gpu_exe) {
        fprintf(stderr, "wb: no bugs can be looked for. %s\n", program->message);
        return 0;
    }
    OWNED char *messages = text_printable(program->output, strlen(program->output));
    fputs(messages, stderr);
    if (program->status != STATUS_PASSED)
        fprintf(stderr, "wb: %s: %s\n", status_name(program->status), program->message);
    return status_exit_code(program->status);
}
