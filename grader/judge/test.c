#include "judge/test.h"

#include "judge/case.h"
#include "judge/score.h"
#include "support/parallel.h"

#include <stdlib.h>

enum { LONGEST_COMPILER_OUTPUT = 32 << 10 };
// More programs than this on one card only wait for each other.
enum { MOST_JOBS_ON_GPU = 4 };

typedef struct {
    const TestPlan *plan;
    const Program *program;
    cJSON **results;
    size_t kept;
} Trial;

static cJSON *record_new(const TestPlan *plan, const char *file, Status status,
                         const char *message) {
    cJSON *record = allocated(cJSON_CreateObject());
    json_set_number(record, "format", 1);
    json_set_text(record, "assignment", "%s", plan->assignment->name);
    json_set_text(record, "title", "%s", plan->assignment->title);
    json_set_text(record, "file", "%s", file);
    json_set_text(record, "device", "%s", plan->machine->on_gpu ? "gpu" : "cpu");
    json_set_text(record, "device_name", "%s", plan->machine->device_name);
    json_set_text(record, "status", "%s", status_name(status));
    json_set_text(record, "message", "%s", message);
    json_set(record, "score", cJSON_CreateNull());
    json_set_number(record, "max_score", assignment_max_score(plan->assignment));
    json_set(record, "solution_exists", cJSON_CreateFalse());
    json_set(record, "wants_answer", cJSON_CreateBool(plan->assignment->wants_answer));
    json_set(record, "marks", cJSON_CreateArray());
    json_set(record, "cases", cJSON_CreateArray());
    return record;
}

static void run_case(size_t index, void *context) {
    Trial *trial = context;
    trial->results[index] =
        case_test(trial->plan, trial->program, &trial->plan->datasets->items[index]);
}

static bool keep_case(size_t index, void *context) {
    Trial *trial = context;
    const TestPlan *plan = trial->plan;
    const cJSON *result = trial->results[index];
    trial->kept++;
    bool wanted = !plan->on_case || plan->on_case(result, plan->context);
    return wanted && !json_is(result, "status", status_name(STATUS_TIMEOUT));
}

// Cases that ran beside the one that stopped the rest are dropped, so that the record does not
// depend on the number of cores.
static void add_cases(const TestPlan *plan, const Program *program, cJSON *cases) {
    size_t count = plan->datasets->count;
    OWNED cJSON **results = allocated(calloc(count + 1, sizeof *results));
    Trial trial = {plan, program, results, 0};
    int threads =
        plan->machine->on_gpu && plan->jobs > MOST_JOBS_ON_GPU ? MOST_JOBS_ON_GPU : plan->jobs;
    parallel_run(&(ParallelLoop){count, threads, run_case, keep_case, &trial});
    for (size_t i = 0; i < count; i++) {
        if (i >= trial.kept)
            cJSON_Delete(results[i]);
        cJSON_AddItemToArray(cases,
                             i < trial.kept ? results[i] : case_skipped(&plan->datasets->items[i]));
    }
}

static void conclude(cJSON *record) {
    Status worst = STATUS_SKIPPED;
    bool answered = true;
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(record, "cases")) {
        Status status = status_named(json_text(result, "status"));
        answered &= status == STATUS_SKIPPED || json_flag(result, "solution_exists");
        if (status < worst) {
            worst = status;
            json_set_text(record, "status", "%s", status_name(status));
            json_set_text(record, "message", "%s", json_text(result, "message"));
        }
    }
    json_set(record, "solution_exists", cJSON_CreateBool(answered));
}

cJSON *test_program(const TestPlan *plan, const Program *program) {
    cJSON *record = record_new(plan, program->file, program->status, program->message);
    json_set_text(record, "compiler_output", "%.*s", LONGEST_COMPILER_OUTPUT, program->output);
    if (plan->for_page) {
        cJSON *sources = cJSON_AddArrayToObject(record, "sources");
        FOR_EACH (source, program->sources) {
            cJSON *item = json_append_object(sources);
            json_set_text(item, "file", "%s", source->file);
            json_set_text(item, "text", "%s", source->text);
        }
    }
    if (program->status == STATUS_PASSED) {
        add_cases(plan, program, json_get(record, "cases"));
        conclude(record);
    }
    score_record(plan->assignment, record);
    return record;
}

cJSON *test_submission(const TestPlan *plan, const Submission *submission) {
    OWNED_PROGRAM program = compile(plan->machine, submission, plan->mode);
    return test_program(plan, &program);
}

cJSON *test_refused(const TestPlan *plan, const char *file, Status status, const char *message) {
    cJSON *record = record_new(plan, file, status, message);
    score_record(plan->assignment, record);
    return record;
}
