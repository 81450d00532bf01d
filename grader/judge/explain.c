#include "judge/explain.h"

#include "judge/inputs.h"
#include "judge/pictures.h"
#include "judge/target.h"
#include "judge/values.h"

// A pattern is worth a larger dataset, but not one that takes long to watch and cannot be drawn.
enum { LARGEST_FOR_PATTERN = 1 << 18, FEWEST_TO_SHOW_SHAPE = 4, THINNEST = 16 };

static bool is_thin(const DataShape *shape) {
    return shape->rank > 1 &&
           (shape->rows == 1 || shape->columns == 1 || shape->rows > THINNEST * shape->columns ||
            shape->columns > THINNEST * shape->rows);
}

// How well a case shows what is going on; among equals, the smallest is best.
static int clarity(const AnswerResult *answer) {
    if (shape_count(&answer->shape) < FEWEST_TO_SHOW_SHAPE)
        return 0;
    if (is_thin(&answer->shape))
        return 1;
    if (!answer->pattern || answer->size > LARGEST_FOR_PATTERN)
        return 2;
    return answer->pattern_is_telling ? 4 : 3;
}

typedef bool CaseFilter(const Record *record, const CaseResult *result);

static CaseResult *clearest_case(Record *record, CaseFilter *wanted) {
    CaseResult *best = NULL;
    FOR_EACH (result, record->cases) {
        if (!wanted(record, result))
            continue;
        int gain = best ? clarity(&result->answer) - clarity(&best->answer) : 1;
        if (gain > 0 || (gain == 0 && result->answer.size < best->answer.size))
            best = result;
    }
    return best;
}

static bool has_wrong_answer(const Record *record, const CaseResult *result) {
    (void)record;
    return result->status == STATUS_WRONG_ANSWER;
}

static bool has_records_status(const Record *record, const CaseResult *result) {
    return result->status == record->status;
}

// Reading unwritten memory is an error only where it changes the answer.
static bool depends_on_junk(const Record *record, const CaseResult *result) {
    (void)record;
    FOR_EACH (finding, result->checks.findings)
        if (finding->severity == SEVERITY_ERROR && finding_is_about_unwritten(finding))
            return result->answer.compared;
    return false;
}

// NULL if the virtual GPU gave no report, or if a value is sought and the run did not get as far as
// its answer: that value would seem never to have been on the device.
static Explanation *ask(const Trial *trial, const cJSON *question, Arena *arena) {
    OWNED char *text = allocated(cJSON_PrintUnformatted(question));
    OWNED_EXECUTION run = trial_run(trial, false, (const char *[]){"--watch", text, NULL});
    if (json_get(question, "value") && !run.answer)
        return NULL;
    arena_adopt(arena, &run.arena);
    if (run.checks.reported && !run.checks.explanation) // it never used the device
        return arena_allocate(arena, sizeof(Explanation));
    return run.checks.explanation;
}

// In a long run only the first blocks are kept in detail, but the writer is known afterwards.
static const Thread *writer_without_detail(const Explanation *explanation) {
    const ValueOrigin *origin = explanation->origin;
    if (origin && origin->writes.count > 0 && !origin->writes.items[0].detailed)
        return &origin->writes.items[0].thread;
    return explanation->trace && !explanation->trace->detailed ? &explanation->trace->thread : NULL;
}

static void complete_origin(Explanation *explanation, const Target *target, Arena *arena) {
    if (!explanation->origin) {
        explanation->origin = arena_allocate(arena, sizeof *explanation->origin);
        explanation->origin->match = MATCH_NONE;
    }
    ValueOrigin *origin = explanation->origin;
    DataShape *shape = arena_allocate(arena, sizeof *shape);
    *shape = shape_of_array(&target->expected, "the answer");
    origin->answer = shape;
    origin->index = target->index;
    origin->is_wrong = target->is_wrong;
    origin->actual = value_text(&target->answer, target->index, arena);
    if (origin->match <= MATCH_PLACE && origin->element.index == (int64_t)target->index)
        origin->element.array->answer = shape;
}

// A value on the way may be an input's, or give one away. The answer's own is told in any case.
static void withhold_values(Explanation *explanation) {
    ValueOrigin *origin = explanation->origin;
    explanation->is_secret = true;
    explanation->trace = NULL;
    if (!origin)
        return;
    if (origin->match != MATCH_VALUE)
        origin->element.value = NULL;
    FOR_EACH (write, origin->writes) {
        if (write != origin->writes.items || origin->match != MATCH_VALUE)
            write->element.value = NULL;
        FOR_EACH (group, write->groups)
            FOR_EACH (read, group->reads)
                read->value = NULL;
    }
}

// Either the target or the inquiry's trace is wanted. `target` may be NULL.
static Explanation *watch(const Trial *trial, const Inquiry *inquiry, const Target *target,
                          Arena *arena) {
    OWNED_JSON *question = inquiry_question(inquiry, target != NULL);
    if (target)
        target_add_to_question(target, question);
    Explanation *explanation = ask(trial, question, arena);
    const Thread *writer = explanation ? writer_without_detail(explanation) : NULL;
    if (writer) {
        inquiry_add_writer(question, writer);
        explanation = ask(trial, question, arena);
    }
    if (!explanation) {
        explanation = arena_allocate(arena, sizeof *explanation);
        explanation->problem = "The virtual GPU could not watch it run again to its end.";
        return explanation;
    }
    if (target)
        complete_origin(explanation, target, arena);
    inputs_recognise(explanation, trial->dataset, arena);
    if (inquiry->is_secret)
        withhold_values(explanation);
    return explanation;
}

static void explain_case(const Trial *trial, CaseResult *result, Arena *arena) {
    const Inquiry *inquiry = trial->plan->inquiry;
    OWNED_TARGET target = {0};
    const bool seeks_value = result->status == STATUS_WRONG_ANSWER || inquiry->element_axes > 0;
    const char *problem = seeks_value ? target_find(trial, &target, arena) : NULL;
    const bool has_target = seeks_value && !problem && !target.is_misshapen;
    Explanation *explanation = has_target || inquiry->trace
                                   ? watch(trial, inquiry, has_target ? &target : NULL, arena)
                                   : arena_allocate(arena, sizeof *explanation);
    if (target.is_misshapen) {
        explanation->origin = arena_allocate(arena, sizeof *explanation->origin);
        *explanation->origin = (ValueOrigin){.match = MATCH_NONE, .is_wrong = true};
    }
    if (!explanation->problem)
        explanation->problem = problem;
    if (!explanation->problem && inquiry->trace && !explanation->trace)
        explanation->problem = inquiry_missing_thread(inquiry, &result->checks, arena);
    result->explanation = explanation;
    result->tables = target.tables;
    if (trial->plan->for_page && explanation->trace)
        result->footprints = pictures_of_trace(explanation->trace, arena);
}

// An OpenCL or OpenACC program does not run on the virtual GPU, which does the watching.
static void explain_offloaded_case(const Trial *trial, CaseResult *result, Arena *arena) {
    const Inquiry *inquiry = trial->plan->inquiry;
    OWNED_TARGET target = {0};
    if (trial->plan->for_page && !inquiry->is_secret && result->status == STATUS_WRONG_ANSWER)
        target_find(trial, &target, arena);
    result->tables = target.tables;
    if (!inquiry->trace && inquiry->element_axes == 0)
        return;
    Explanation *explanation = arena_allocate(arena, sizeof *explanation);
    explanation->problem = "Only a CUDA program's threads and values can be followed.";
    result->explanation = explanation;
}

static bool shows_junk(const Explanation *explanation) {
    const ValueOrigin *origin = explanation ? explanation->origin : NULL;
    if (!origin)
        return false;
    FOR_EACH (write, origin->writes)
        FOR_EACH (group, write->groups)
            if (group->reads.items[0].source == SOURCE_NOTHING)
                return true;
    return origin->coverage && origin->element.source == SOURCE_NOTHING;
}

static void explain_junk(const Trial *trial, CaseResult *result, Arena *arena) {
    OWNED_TARGET target = {0};
    if (!target_find_junk(trial, &target))
        return;
    const Inquiry only_origin = {.is_secret = trial->plan->inquiry->is_secret};
    Explanation *explanation = watch(trial, &only_origin, &target, arena);
    if (shows_junk(explanation))
        result->junk_explanation = explanation;
}

static bool open_trial(Trial *trial, const Record *record, const CaseResult *result) {
    trial->dataset = &trial->plan->datasets->items[result - record->cases.items];
    return trial_open(trial, &(Failure){0});
}

void explain_record(const TestPlan *plan, const Program *program, Record *record) {
    const Inquiry *inquiry = plan->inquiry;
    CaseResult *shown = clearest_case(record, has_wrong_answer);
    if (shown && record->status == STATUS_WRONG_ANSWER)
        record->message = shown->message;
    if (!shown && inquiry && (inquiry->trace || inquiry->element_axes > 0))
        shown = clearest_case(record, has_records_status);
    record->shown = shown;
    if (!inquiry)
        return;
    Trial trial = {.plan = plan, .program = program};
    if (shown && open_trial(&trial, record, shown)) {
        if (plan->machine->toolchain == TOOLCHAIN_CUDA)
            explain_case(&trial, shown, &record->arena);
        else
            explain_offloaded_case(&trial, shown, &record->arena);
    }
    if (shown && shows_junk(shown->explanation))
        return;
    CaseResult *with_junk = clearest_case(record, depends_on_junk);
    if (with_junk && open_trial(&trial, record, with_junk))
        explain_junk(&trial, with_junk, &record->arena);
}
