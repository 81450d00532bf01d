#include "judge/test.h"

#include "judge/case.h"
#include "judge/explain.h"
#include "judge/score.h"
#include "support/parallel.h"

#include <stdlib.h>

enum { LONGEST_COMPILER_OUTPUT = 32 << 10 };
// More programs than this on one card only wait for each other.
enum { MOST_JOBS_ON_GPU = 4 };

// Cases run on several threads, so each has an arena of its own until it joins the record.
typedef struct {
    Arena arena;
    CaseResult result;
} Slot;

typedef struct {
    const TestPlan *plan;
    const Program *program;
    Slot *slots; // one for each dataset
    size_t kept;
    LargestCase largest;
} CaseLoop;

static Record *record_new(const TestPlan *plan, const char *file, Status status,
                          const char *message) {
    Record *record = allocated(calloc(1, sizeof *record));
    Arena *arena = &record->arena;
    record->assignment = arena_text(arena, "%s", plan->assignment->name);
    record->title = arena_text(arena, "%s", plan->assignment->title);
    record->file = arena_text(arena, "%s", file);
    record->on_gpu = plan->machine->on_gpu;
    record->device_name = arena_text(arena, "%s", plan->machine->device_name);
    record->status = status;
    record->message = arena_text(arena, "%s", message);
    record->max_score = plan->assignment->max_score;
    record->wants_answer = plan->assignment->wants_answer;
    record->compiler_output = "";
    return record;
}

static void run_case(size_t index, void *context) {
    CaseLoop *loop = context;
    Slot *slot = &loop->slots[index];
    const Dataset *dataset = &loop->plan->datasets->items[index];
    slot->result = case_test(loop->plan, loop->program, dataset, &loop->largest, &slot->arena);
}

static bool keep_case(size_t index, void *context) {
    CaseLoop *loop = context;
    const TestPlan *plan = loop->plan;
    const CaseResult *result = &loop->slots[index].result;
    loop->kept++;
    bool wanted = !plan->on_case || plan->on_case(result, plan->context);
    return wanted && result->status != STATUS_TIMEOUT;
}

// Cases that ran beside the one that stopped the rest are dropped, so that the record does not
// depend on the number of cores.
static void add_cases(const TestPlan *plan, const Program *program, Record *record) {
    size_t count = plan->datasets->count;
    OWNED Slot *slots = allocated(calloc(count + 1, sizeof *slots));
    CaseLoop loop = {.plan = plan,
                     .program = program,
                     .slots = slots,
                     .largest.lock = PTHREAD_MUTEX_INITIALIZER};
    int threads = plan->jobs;
    if (plan->machine->on_gpu && threads > MOST_JOBS_ON_GPU)
        threads = MOST_JOBS_ON_GPU;
    parallel_run(&(ParallelLoop){count, threads, run_case, keep_case, &loop});
    arena_adopt(&record->arena, &loop.largest.arena);
    for (size_t i = 0; i < count; i++) {
        CaseResult *result = LIST_ADD(&record->arena, record->cases);
        if (i < loop.kept) {
            *result = slots[i].result;
            arena_adopt(&record->arena, &slots[i].arena);
        } else {
            *result = case_skipped(&plan->datasets->items[i], &record->arena);
            arena_free(&slots[i].arena);
        }
    }
}

static void conclude(Record *record) {
    record->solution_exists = true;
    FOR_EACH (result, record->cases) {
        if (result->status != STATUS_SKIPPED && !result->solution_exists)
            record->solution_exists = false;
        if (result->machine_failed)
            record->machine_failed = true;
    }
    for (size_t i = 0; i < STATUS_COUNT; i++) {
        const CaseResult *gravest = record_first_case(record, STATUS_PRECEDENCE[i]);
        if (gravest) {
            record->status = gravest->status;
            record->message = gravest->message;
            return;
        }
    }
}

Record *test_program(const TestPlan *plan, const Program *program) {
    Record *record = record_new(plan, program->file, program->status, program->message);
    record->machine_failed = program->status == STATUS_GRADER_ERROR;
    record->compiler_output =
        arena_text(&record->arena, "%.*s", LONGEST_COMPILER_OUTPUT, program->output);
    if (plan->for_page)
        FOR_EACH (source, program->sources)
            sources_add(&record->sources, source->file, source->text);
    if (program->status == STATUS_PASSED) {
        add_cases(plan, program, record);
        conclude(record);
        explain_record(plan, program, record);
    }
    score_record(plan->assignment, record);
    return record;
}

Record *test_refused(const TestPlan *plan, const char *file, Status status, const char *message) {
    Record *record = record_new(plan, file, status, message);
    score_record(plan->assignment, record);
    return record;
}
