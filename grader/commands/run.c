#include "commands/commands.h"
#include "commands/options.h"
#include "commands/standalone.h"
#include "judge/ending.h"
#include "judge/reports.h"
#include "present/digest.h"
#include "present/terminal.h"
#include "support/files.h"

#include <signal.h>
#include <stdlib.h>

// Beside a real GPU, the virtual one only looks for bugs, and must not hold the program up for
// long.
enum { CHECKING_SECONDS = 10 };

typedef struct {
    const char *file, *report, *device, *counters, *time_limit;
    char **arguments;
    double seconds;
    char *temporary_folder; // the user's TMPDIR, which the janitor replaces
} Request;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

static Request parse(int argc, char **argv) {
    Request request = {0};
    options_parse(
        &(Usage){.synopsis = "run FILE",
                 .about = "Compiles and runs any CUDA program. Its output is untouched; the bugs "
                          "found go to stderr.\n"
                          "With a real GPU it runs twice: first unseen on the virtual GPU, to look "
                          "for bugs.\n"
                          "Exit status: 0 clean, 1 the program failed or has an error, 2 bad usage "
                          "or wb's own failure.",
                 .options =
                     (const Option[]){{"--report", "FILE",
                                       "write the findings and counters as JSON", &request.report},
                                      COUNTERS_OPTION(&request.counters),
                                      {"--time-limit", "SECONDS",
                                       "stop it after this long, and name the line it was at",
                                       &request.time_limit},
                                      DEVICE_OPTION(&request.device),
                                      {0}},
                 .least = 1,
                 .most = 1,
                 .operands = &request.file,
                 .rest = &request.arguments},
        argc, argv);
    request.seconds = option_seconds(request.time_limit);
    request.temporary_folder = text_copy(getenv("TMPDIR") ?: "/tmp");
    return request;
}

// An `unseen` run gets no input, and its output is dropped. Adds what it found to the record.
static Status run_once(const Request *request, const Program *program, bool on_gpu, bool unseen,
                       cJSON *record) {
    OWNED char *checks_path = path_join(program->folder, "checks.json");
    OWNED_STRINGS argv = {0};
    OWNED_STRINGS environment = {0};
    strings_add(&argv, "%s", on_gpu ? program->gpu_exe : program->virtual_exe);
    strings_add_all(&argv, (const char *const *)request->arguments);
    strings_add(&environment, "WB_VGPU_REPORT=%s", checks_path);
    strings_add(&environment, "WB_VGPU_QUIET=1");
    strings_add(&environment, "TMPDIR=%s", request->temporary_folder);
    SandboxJob job = {
        .argv = (const char *const *)argv.items,
        .environment = (const char *const *)environment.items,
        .inherit_streams = !unseen,
        .limits = {.seconds = request->seconds > 0 || !unseen ? request->seconds : CHECKING_SECONDS,
                   .output_bytes = unseen ? 256 << 20 : 0},
    };
    SandboxResult run = sandbox_run(&job);
    OWNED_JSON *checks = on_gpu ? NULL : reports_read_checks(checks_path);
    reports_attach_source(checks, program->sources);
    if (interrupted)
        run.end = SANDBOX_TIME_LIMIT, job.limits.seconds = 0;
    OWNED char *message = NULL;
    Status status = ending_judge(&run, &job.limits, checks, &message);
    json_set_text(record, "message", "%s", message);
    json_set(record, "exit_code",
             run.end == SANDBOX_EXITED ? cJSON_CreateNumber(run.code) : cJSON_CreateNull());
    if (!on_gpu)
        reports_move_checks(checks, record);
    sandbox_result_free(&run);
    return status;
}

static Status run_program(const Request *request, const Machine *machine, const Program *program,
                          cJSON *record) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND},
              NULL);
    fprintf(stderr, "wb: running on the %s\n", machine->device_name);
    Status status = STATUS_PASSED;
    if (program->virtual_exe)
        status = run_once(request, program, false, machine->on_gpu, record);
    if (machine->on_gpu && !interrupted) {
        if (status != STATUS_PASSED)
            fprintf(stderr, "wb: the search for bugs is incomplete. On the virtual GPU: %s\n",
                    json_text(record, "message"));
        status = run_once(request, program, true, false, record);
    }
    if (status == STATUS_PASSED && json_number(record, "exit_code") != 0) {
        json_set_text(record, "message", "It exited with status %.0f.",
                      json_number(record, "exit_code"));
        return STATUS_CRASHED;
    }
    return status == STATUS_PASSED && reports_have_error(record) ? STATUS_DEFECT : status;
}

static void print_outcome(const Request *request, const cJSON *record) {
    terminal_findings(stderr, record);
    if (request->counters)
        terminal_counters(stderr, record);
    if (*json_text(record, "message"))
        fprintf(stderr, "\nwb: %s\n", json_text(record, "message"));
    terminal_source_line(stderr, digest_last_place(record));
}

static int run(const Request *request, const Machine *machine, const Program *program,
               bool runnable) {
    OWNED_JSON *record = allocated(cJSON_CreateObject());
    json_set_number(record, "format", 1);
    json_set_text(record, "device", "%s", machine->on_gpu ? "gpu" : "cpu");
    json_set_text(record, "message", "%s", program->message);
    reports_move_checks(NULL, record);
    Status status = runnable ? run_program(request, machine, program, record) : program->status;
    json_set_text(record, "status", "%s", status_name(status));
    if (runnable)
        print_outcome(request, record);
    Failure failure;
    if (request->report && !json_write(request->report, record, &failure))
        return report_failure(&failure);
    return status_exit_code(status);
}

int command_run(int argc, char **argv) {
    Request request = parse(argc, argv);
    Machine machine;
    OWNED_PROGRAM program = {0};
    int status =
        standalone_compile(request.file, request.report, request.device, &machine, &program);
    if (program.sources)
        status = run(&request, &machine, &program, status == 0);
    free(request.temporary_folder);
    return status;
}
