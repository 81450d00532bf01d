#include "judge/test.h"
#include "commands/commands.h"
#include "commands/inquiry_options.h"
#include "commands/operands.h"
#include "editor/watch.h"
#include "present/console.h"
#include "present/page.h"
#include "present/stream.h"
#include "present/terminal.h"
#include "record/record_json.h"
#include "support/files.h"
#include "support/janitor.h"
#include "support/output.h"
#include "support/parallel.h"

#include <stdint.h>
#include <string.h>

typedef struct {
    const char *json, *stream, *html, *only, *seed, *data, *device, *architecture, *gpus, *counters,
        *jobs, *watch;
    Inquiry inquiry;
} Request;

typedef struct {
    const Request *request;
    uint64_t seed;
    Operands operands;
    Machine machine;
    char *generated; // a temporary folder
    Datasets datasets;
    bool has_datasets;
    Failure failure;
    Program program;
} Session;

static Request parse(int argc, char **argv, CommandLine *line) {
    Request request = {0};
    InquiryOptions asked = {0};
    options_parse(
        &(Usage){
            .synopsis = "test " OPERANDS_SYNOPSIS,
            .about =
                "Compiles a solution, runs it on each dataset, and judges its answers, bugs and "
                "method.\n"
                "ASSIGNMENT is a name from `wb list`, or a folder with an assignment.json.\n"
                "In a folder that `wb new` made, `wb test` alone is enough.\n"
                "Exit status: 0 passed, 1 the program fell short, 2 bad usage or wb's own failure."
                "\n\nFor example: wb test vector-add vector-add.cu",
            .options =
                (const Option[]){
                    {"--watch", NULL, "test again whenever the work is saved", &request.watch},
                    {"--html", "FILE", "also write a page with the source, pictures and timers",
                     &request.html},
                    {"--json", NULL, "print the result as JSON, and nothing else", &request.json},
                    {"--stream", NULL, "print a line of JSON as each dataset ends, for an editor",
                     &request.stream},
                    {"--case", "NAME",
                     "run one dataset, and show all of its log, timers and output", &request.only},
                    {"--element", "ROW[,COL[,CH]]", "say where this value of the answer came from",
                     &asked.element},
                    TRACE_OPTIONS(asked),
                    COUNTERS_OPTION(&request.counters),
                    SEED_OPTION(&request.seed),
                    {"--data", "DIR", "use the numbered dataset folders in DIR", &request.data},
                    DEVICE_OPTION(&request.device),
                    ARCHITECTURE_OPTION(&request.architecture, "the assignment's"),
                    GPUS_OPTION(&request.gpus),
                    {"--jobs", "N", "datasets to run at once (default: one for each core)",
                     &request.jobs},
                    {0}},
            .line = line},
        argc, argv);
    request.inquiry = inquiry_from_options(&asked);
    return request;
}

static void add_word(Strings *words, const char *word) {
    OWNED char *quoted = text_shell_word(word);
    strings_add(words, "%s", quoted);
}

static void add_option(Strings *words, const char *name, const char *value) {
    if (value) {
        add_word(words, name);
        add_word(words, value);
    }
}

static char *repeat_command(const Request *request, const Operands *operands) {
    OWNED_STRINGS words = {0};
    strings_add(&words, "wb test");
    add_word(&words, operands->assignment_name);
    FOR_EACH (path, operands->paths)
        add_word(&words, *path);
    add_option(&words, "--seed", request->seed);
    add_option(&words, "--data", request->data);
    add_option(&words, "--device", request->device);
    add_option(&words, "-arch", request->architecture);
    add_option(&words, "--gpus", request->gpus);
    return strings_join(&words, " ");
}

static bool open_datasets(Session *session) {
    const Assignment *assignment = &session->operands.assignment;
    const char *data = session->request->data;
    if (data)
        return datasets_open(assignment, data, &session->datasets, &session->failure);
    return datasets_open_own(assignment, session->seed, session->generated, &session->datasets,
                             &session->failure);
}

// The datasets are made while nvcc runs, so they add nothing to the wait.
static void prepare(size_t step, void *context) {
    Session *session = context;
    if (step == 0)
        session->program = compile(&session->machine, &session->operands.submission, SANDBOX_OPEN);
    else
        session->has_datasets = open_datasets(session);
}

static bool select_datasets(const Datasets *all, const char *name, Datasets *selected,
                            Failure *failure) {
    *selected = *all;
    OWNED_STRINGS names = {0};
    for (size_t i = 0; name && i < all->count; i++) {
        if (strcmp(all->items[i].name, name) == 0) {
            *selected = (Datasets){.items = &all->items[i], .count = 1, .largest = all->largest};
            return true;
        }
        strings_add(&names, "%s", all->items[i].name);
    }
    OWNED char *known = strings_join(&names, ", ");
    return !name || fail(failure, "there is no dataset '%s'. There are: %s", name, known);
}

static bool show_case(const CaseResult *result, void *context) {
    const Request *request = context;
    console_progress_clear();
    if (request->stream)
        stream_case(stdout, result);
    else if (!request->json)
        terminal_case(stdout, result);
    console_progress("  running...");
    return true;
}

static void print_json(const Record *record) {
    OWNED_JSON *json = record_to_json(record);
    OWNED char *text = json_print(json);
    fputs(text, stdout);
}

static bool write_page(const Record *record, const char *path, Failure *failure) {
    OWNED char *page = page_html(record);
    return output_write(path, &OUTPUT_PAGE, page, strlen(page), failure);
}

static int present(const Request *request, const Record *record) {
    Failure failure;
    bool written = !request->html || write_page(record, request->html, &failure);
    if (request->json) {
        print_json(record);
    } else if (request->stream) {
        stream_result(stdout, record);
    } else {
        terminal_details(stdout, record, request->counters);
        terminal_score(stdout, record);
        if (request->html && written)
            printf("Wrote %s\n", request->html);
    }
    return written ? status_exit_code(record->status) : report_failure(&failure);
}

static int test(Session *session) {
    const Request *request = session->request;
    int jobs = option_jobs(request->jobs);
    session->operands.submission.jobs = jobs;
    if (request->jobs)
        machine_limit_cores(&session->machine, jobs);
    if (!request->json && !request->stream)
        terminal_heading(stdout, session->operands.assignment.name,
                         operands_title(&session->operands), session->machine.device_name);
    console_progress("  compiling...");
    parallel_run(&(ParallelLoop){.count = 2, .threads = 2, .work = prepare, .context = session});
    console_progress_clear();
    Datasets selected;
    if (!session->has_datasets ||
        !select_datasets(&session->datasets, request->only, &selected, &session->failure))
        return report_failure(&session->failure);
    if (request->stream)
        stream_start(stdout, &selected);
    OWNED char *repeat = repeat_command(request, &session->operands);
    TestPlan plan = {
        .assignment = &session->operands.assignment,
        .datasets = &selected,
        .machine = &session->machine,
        .jobs = jobs,
        .for_page = request->html,
        .whole_output = request->only,
        .inquiry = &request->inquiry,
        .repeat = repeat,
        .on_case = show_case,
        .context = (void *)request,
    };
    console_progress("  running...");
    OWNED_RECORD *record = test_program(&plan, &session->program);
    console_progress_clear();
    return present(request, record);
}

static bool begin(Session *session, Names words) {
    const Request *request = session->request;
    Failure *failure = &session->failure;
    if (request->seed && request->data)
        return fail(failure, "--seed makes datasets, so it does not go with --data");
    if (request->json && request->stream)
        return fail(failure, "--json and --stream do not go together");
    if (!operands_open(words, &session->operands, failure))
        return false;
    Assignment *assignment = &session->operands.assignment;
    if (request->architecture)
        assignment->flags.architecture = option_architecture(request->architecture);
    assignment->gpus = option_gpus(request->gpus) ?: assignment->gpus;
    const DeviceNeeds needs = {option_device(request->device), assignment->flags.architecture,
                               assignment->gpus, assignment->toolchain};
    return (!request->html || output_check(request->html, &OUTPUT_PAGE, failure)) &&
           janitor_start(failure) && machine_find_for(needs, &session->machine, failure) &&
           (session->generated = folder_make_temporary(failure));
}

int command_test(int argc, char **argv) {
    OWNED_COMMAND_LINE line = {0};
    Request request = parse(argc, argv, &line);
    if (request.watch) {
        Failure failure;
        OWNED_OPERANDS watched;
        if (!operands_open(line.operands, &watched, &failure))
            return report_failure(&failure);
        watch_and_fork(watched.paths);
    }
    Session session = {.request = &request, .seed = option_seed(request.seed)};
    int status = begin(&session, line.operands) ? test(&session) : report_failure(&session.failure);
    program_free(&session.program);
    datasets_free(&session.datasets);
    folder_discard(&session.generated);
    operands_free(&session.operands);
    return status;
}
