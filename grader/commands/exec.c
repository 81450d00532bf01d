#include "commands/commands.h"
#include "commands/options.h"
#include "exec/environment.h"
#include "exec/gather.h"
#include "exec/summary.h"
#include "exec/variables.h"
#include "judge/ending.h"
#include "protocol/gpus.h"
#include "record/record_json.h"
#include "support/files.h"
#include "support/janitor.h"
#include "support/output.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *report, *device, *architecture, *gpus;
    char **command;
} Request;

static volatile sig_atomic_t child;

static Request parse(int argc, char **argv) {
    Request request = {0};
    const Usage usage = {
        .synopsis = "exec",
        .about = "Runs a command. Within it, nvcc builds for the virtual GPU and CUDA programs run "
                 "on it,\nwith no project file edited. The bugs found go to stderr, and into one "
                 "summary at the end.\n"
                 "On a real GPU the command runs as it is, and nothing is checked.\n"
                 "Exit status: 0 clean, 1 the command failed or a program has an error, 2 bad "
                 "usage,\nsomething unsupported or wb's own failure."
                 "\n\nFor example: wb exec -- make check",
        .options = (const Option[]){{"--report", "FILE", "write the findings and counters as JSON",
                                     &request.report},
                                    DEVICE_OPTION(&request.device),
                                    ARCHITECTURE_OPTION(&request.architecture, "the project's"),
                                    GPUS_OPTION(&request.gpus),
                                    {0}},
        .rest = &request.command};
    options_parse(&usage, argc, argv);
    return request;
}

// What a terminal sends reaches the command by itself, as it is in our process group.
static void pass_on(int number, siginfo_t *details, void *context) {
    (void)context;
    if (child > 0 && details->si_code == SI_USER)
        kill(child, number);
}

// wb outlasts the command, to report on it. A signal that is ignored, as by nohup, stays so.
static void pass_signals_on(void) {
    static const int signals[] = {SIGINT, SIGQUIT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_sigaction = pass_on, .sa_flags = SA_SIGINFO | SA_RESTART};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        struct sigaction found;
        if (sigaction(signals[i], NULL, &found) == 0 && found.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

// Not through the sandbox: a shell needs the terminal, and a build may leave a server running.
static bool run_command(char **command, SandboxResult *result, Failure *failure) {
    pass_signals_on();
    signal(SIGCHLD, SIG_DFL);
    pid_t started;
    int status;
    errno = posix_spawnp(&started, command[0], NULL, NULL, command, environ);
    if (errno != 0)
        return fail(failure, "cannot run %s: %m", command[0]);
    child = started;
    if (waitpid(started, &status, 0) < 0)
        return fail(failure, "cannot wait for %s: %m", command[0]);
    child = 0;
    *result = (SandboxResult){.end = WIFEXITED(status) ? SANDBOX_EXITED : SANDBOX_SIGNALED,
                              .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status)};
    return true;
}

static bool was_interrupted(const SandboxResult *run) {
    return run->end == SANDBOX_SIGNALED && (run->code == SIGINT || run->code == SIGTERM);
}

// A script may hide how its programs ended, so their reports count before its own exit status.
static Ending judge(SandboxResult run, const DeviceReport *report, Arena *arena) {
    const Checks *checks = &report->checks;
    if (was_interrupted(&run) && !checks->unsupported && !checks->endless.what)
        return (Ending){.status = STATUS_TIMEOUT, .message = "It was interrupted."};
    if (checks->crash.what)
        run.end = SANDBOX_SIGNALED;
    Ending ending =
        ending_judge(&run, &(SandboxLimits){0}, &(DeviceReport){.checks = *checks}, arena);
    if (ending.status != STATUS_PASSED)
        return ending;
    if (report->problem)
        return (Ending){.status = STATUS_GRADER_ERROR, .message = report->problem};
    if (run.code != 0)
        return (Ending){.status = STATUS_CRASHED,
                        .message =
                            arena_text(arena, "The command exited with status %d.", run.code)};
    return (Ending){.status = checks_have_error(checks) ? STATUS_DEFECT : STATUS_PASSED,
                    .message = ""};
}

// `folder` is NULL for a run on the real GPU.
static int conclude(const Request *request, const SandboxResult *run, const char *folder) {
    RunRecord record = {.on_gpu = !folder,
                        .ran = true,
                        .exited = run->end == SANDBOX_EXITED,
                        .exit_code = run->code};
    OWNED char *reports = folder ? path_join(folder, EXEC_REPORTS) : NULL;
    const Gathered gathered = folder ? exec_gather(reports, &record.arena) : (Gathered){0};
    const Ending ending = judge(*run, &gathered.report, &record.arena);
    record.checks = gathered.report.checks;
    record.status = ending.status;
    record.message = ending.message;
    exec_print_summary(stderr, &record, gathered.programs);

    OWNED_JSON *json = run_record_to_json(&record);
    json_set_number(json, "programs", (double)gathered.programs);
    OWNED char *text = json_print(json);
    arena_free(&record.arena);
    Failure failure;
    if (request->report &&
        !output_write(request->report, &OUTPUT_REPORT, text, strlen(text), &failure))
        return report_failure(&failure);
    return status_exit_code(record.status);
}

// The command keeps the user's TMPDIR, which the janitor replaces: what it leaves there is its own.
static char *make_folder(Failure *failure) {
    OWNED char *users = getenv("TMPDIR") ? text_copy(getenv("TMPDIR")) : NULL;
    char *folder = janitor_start(failure) ? text_copy(getenv("TMPDIR") ?: "") : NULL;
    if (users)
        setenv("TMPDIR", users, true);
    else
        unsetenv("TMPDIR");
    return folder;
}

// The programs go by these variables, and so does the adapter of nvcc.
static void describe_devices(const Machine *machine, DeviceNeeds needs) {
    const vgpu_profile *profile = machine_profile(machine, needs.architecture);
    OWNED char *architecture = text_format("sm_%d", vgpu_capability(profile));
    OWNED char *gpus = text_format("%d", needs.gpus);
    if (needs.architecture.number)
        setenv(VGPU_ARCHITECTURE_VARIABLE, architecture, true);
    if (needs.gpus)
        setenv(VGPU_GPUS_VARIABLE, gpus, true);
}

int command_exec(int argc, char **argv) {
    const Request request = parse(argc, argv);
    Failure failure;
    Machine machine;
    const DeviceNeeds needs = {option_device(request.device),
                               option_architecture(request.architecture), option_gpus(request.gpus),
                               TOOLCHAIN_CUDA};
    if ((request.report && !output_check(request.report, &OUTPUT_REPORT, &failure)) ||
        !machine_find_for(needs, &machine, &failure))
        return report_failure(&failure);
    OWNED char *folder = machine.on_gpu ? NULL : make_folder(&failure);
    if (machine.on_gpu)
        fprintf(stderr,
                "wb: running on the %s, where nothing is checked (--device cpu does that)\n",
                machine.device_name);
    else if (!folder || !exec_prepare(&machine, folder, &failure))
        return report_failure(&failure);
    if (!machine.on_gpu)
        describe_devices(&machine, needs);
    SandboxResult run = {0};
    if (!run_command(request.command, &run, &failure))
        return report_failure(&failure);
    return conclude(&request, &run, folder);
}
