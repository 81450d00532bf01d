#include "commands/standalone.h"

#include "commands/options.h"
#include "present/console.h"
#include "support/janitor.h"

#include <string.h>

int standalone_compile(const char *file, const char *device, Machine *machine, Program *program) {
    Failure failure;
    if (!check_source(file, &failure) || !janitor_start(&failure) ||
        !machine_find(option_device(device), machine, &failure))
        return report_failure(&failure);
    console_progress("compiling...");
    *program = compile(machine, &(Submission){.file = file}, SANDBOX_OPEN);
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
