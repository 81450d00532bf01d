#include "commands/commands.h"
#include "commands/inquiry_options.h"
#include "commands/options.h"
#include "commands/standalone.h"
#include "judge/free_run.h"
#include "present/terminal.h"
#include "record/record_json.h"
#include "support/output.h"
#include "support/text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *report, *device, *counters, *time_limit;
    char **arguments;
    double seconds;
    int gpus;
    Inquiry inquiry;
    const char *temporary_folder; // the user's TMPDIR, which the janitor replaces
} Request;

static volatile sig_atomic_t interrupted;

static void note_interrupt(int number) {
    (void)number;
    interrupted = true;
}

static Request parse(int argc, char **argv, CommandLine *line) {
    Request request = {0};
    InquiryOptions asked = {0};
    const char *gpus = NULL;
    options_parse(
        &(Usage){.synopsis = "run FILE... [NVCC FLAGS]",
                 .about = "Compiles and runs any CUDA program. Its output is untouched; the bugs "
                          "found go to stderr.\n"
                          "With a real GPU it runs twice: first unseen on the virtual GPU, to look "
                          "for bugs.\n" STANDALONE_FLAGS_HELP
                          "Exit status: 0 clean, 1 the program failed or has an error, 2 bad usage "
                          "or wb's own failure."
                          "\n\nFor example: wb run add.cu -- -i a.raw,b.raw",
                 .options =
                     (const Option[]){{"--report", "FILE",
                                       "write the findings and counters as JSON", &request.report},
                                      COUNTERS_OPTION(&request.counters),
                                      TRACE_OPTIONS(asked),
                                      {"--time-limit", "SECONDS",
                                       "stop it after this long, and name the line it was at",
                                       &request.time_limit},
                                      DEVICE_OPTION(&request.device),
                                      GPUS_OPTION(&gpus),
                                      {0}},
                 .least = 1,
                 .line = line,
                 .takes_flags = true,
                 .rest = &request.arguments},
        argc, argv);
    request.seconds = option_seconds(request.time_limit);
    request.gpus = option_gpus(gpus);
    request.inquiry = inquiry_from_options(&asked);
    return request;
}

static void run_program(const Request *request, const Machine *machine, const Program *program,
                        RunRecord *record) {
    sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESETHAND},
              NULL);
    fprintf(stderr, "wb: running on the %s\n", machine->device_name);
    FreeRun run = {machine,
                   program,
                   request->arguments,
                   request->seconds,
                   request->temporary_folder,
                   &interrupted,
                   &request->inquiry,
                   request->gpus};
    if (machine->on_gpu && program->virtual_exe) {
        free_run_unseen(&run, record);
        if (record->status == STATUS_TIMEOUT && interrupted)
            return;
        if (record->status != STATUS_PASSED)
            fprintf(stderr,
                    "wb: the search for bugs is incomplete (--device cpu does it in full). On the "
                    "virtual GPU, where it can write no files: %s\n",
                    record->message);
    }
    free_run(&run, machine->on_gpu, record);
    if (record->status == STATUS_PASSED && checks_have_error(&record->checks))
        record->status = STATUS_DEFECT;
}

static void print_outcome(const Request *request, RunRecord *record) {
    terminal_findings(stderr, findings_of_run(&record->checks, &record->arena));
    terminal_trace(stderr, record->checks.explanation, NULL);
    if (request->counters)
        terminal_counters(stderr, &record->checks, NULL);
    if (*record->message)
        fprintf(stderr, "\nwb: %s\n", record->message);
    if (record->status == STATUS_CRASHED && record->exited && record->exit_code == EXIT_TROUBLE &&
        !request->arguments[0])
        fputs("If it needs arguments, they go after two dashes: wb run FILE -- ARGUMENTS\n",
              stderr);
    terminal_source_line(stderr, checks_last_place(&record->checks));
}

static bool write_report(const RunRecord *record, const char *path, Failure *failure) {
    OWNED_JSON *json = run_record_to_json(record);
    OWNED char *text = json_print(json);
    return output_write(path, &OUTPUT_REPORT, text, strlen(text), failure);
}

static int run(const Request *request, const Machine *machine, const Program *program,
               bool runnable) {
    RunRecord record = {.on_gpu = machine->on_gpu, .status = program->status};
    record.message = arena_text(&record.arena, "%s", program->message);
    if (runnable) {
        run_program(request, machine, program, &record);
        print_outcome(request, &record);
    }
    Failure failure;
    bool written = !request->report || write_report(&record, request->report, &failure);
    arena_free(&record.arena);
    return written ? status_exit_code(record.status) : report_failure(&failure);
}

int command_run(int argc, char **argv) {
    OWNED_COMMAND_LINE line = {0};
    Request request = parse(argc, argv, &line);
    OWNED char *temporary_folder = text_copy(getenv("TMPDIR") ?: "/tmp");
    request.temporary_folder = temporary_folder;
    Failure failure;
    if (request.report && !output_check(request.report, &OUTPUT_REPORT, &failure))
        return report_failure(&failure);
    Machine machine;
    OWNED_PROGRAM program = {0};
    int status = standalone_compile(&line, request.device, request.gpus, &machine, &program);
    if (program.file)
        status = run(&request, &machine, &program, status == 0);
    return status;
}
