#include "present/stream.h"

#include "compile/diagnostics.h"
#include "present/estimate_words.h"
#include "present/story.h"
#include "record/fold.h"
#include "support/json.h"

static cJSON *new_event(const char *name) {
    cJSON *event = allocated(cJSON_CreateObject());
    json_set_string(event, "event", name);
    return event;
}

static void print_event(FILE *out, const cJSON *event) {
    OWNED char *line = allocated(cJSON_PrintUnformatted(event));
    fprintf(out, "%s\n", line);
    fflush(out);
}

static void set_status(cJSON *json, Status status) {
    json_set_string(json, "status", status_name(status));
    json_set_string(json, "tone", status_tone(status));
}

void stream_start(FILE *out, const Datasets *datasets) {
    OWNED_JSON *event = new_event("start");
    cJSON *list = json_set_list(event, "datasets");
    FOR_EACH (dataset, *datasets) {
        cJSON *item = json_append_object(list);
        json_set_text(item, "name", "%s", dataset->name);
        json_set_text(item, "label", "%s", dataset->label);
    }
    print_event(out, event);
}

void stream_case(FILE *out, const CaseResult *result) {
    OWNED_JSON *event = new_event("case");
    json_set_string(event, "name", result->name);
    set_status(event, result->status);
    json_set_string(event, "pattern", result->answer.pattern);
    print_event(out, event);
}

static cJSON *add_at(cJSON *list, Place place) {
    cJSON *item = json_append_object(list);
    json_set_string(item, "file", place.file);
    json_set_number(item, "line", place.line);
    return item;
}

static cJSON *add_note(cJSON *notes, Place place, Severity severity, const char *kind,
                       const char *message) {
    cJSON *note = add_at(notes, place);
    json_set_string(note, "severity", SEVERITY_NAMES[severity]);
    json_set_string(note, "kind", kind);
    json_set_string(note, "message", message);
    return note;
}

// A finding is told at its first line, and only marks the others.
static void add_finding(cJSON *notes, const Finding *finding) {
    FOR_EACH (place, finding->locations) {
        if (finding_repeats_place(finding, place))
            continue;
        bool is_first = place == finding->locations.items;
        cJSON *note = add_note(notes, *place, finding->severity, finding->kind,
                               is_first ? finding->message : NULL);
        json_set_string(note, "cause", is_first ? finding->cause : NULL);
    }
}

static void add_notes(cJSON *notes, const Record *record, Arena *arena) {
    Diagnostics diagnostics = diagnostics_parse(record->compiler_output, arena);
    FOR_EACH (diagnostic, diagnostics)
        add_note(notes, (Place){.file = diagnostic->file, .line = diagnostic->line},
                 diagnostic->is_error ? SEVERITY_ERROR : SEVERITY_WARNING, "compiler",
                 diagnostic->message);
    FoldedFindings findings = findings_of_record(record, arena);
    FOR_EACH (folded, findings)
        add_finding(notes, folded->first);
    FOR_EACH (result, record->cases) {
        Place stopped_at = checks_last_place(&result->checks);
        if (stopped_at.file) {
            add_note(notes, stopped_at, SEVERITY_ERROR, status_name(result->status),
                     result->message);
            break;
        }
    }
}

static void add_trace(cJSON *event, const Trace *trace, Arena *arena) {
    cJSON *json = json_set_object(event, "trace");
    json_set_string(json, "thread", story_thread(&trace->thread, arena));
    cJSON *steps = json_set_list(json, "steps");
    FOR_EACH (step, trace->steps) {
        StepWords words = story_step(step, arena);
        cJSON *item = add_at(steps, step->place);
        json_set_number(item, "number", step->number);
        json_set_string(item, "source", step->place.text);
        json_set_string(item, "text", words.text);
        json_set_string(item, "note", words.note);
        json_set_flag(item, "is_fault", words.is_fault);
    }
}

// The kernels' time on the busiest dataset. A wrong program's would only mislead.
static void add_estimate(cJSON *event, const Record *record) {
    const CaseResult *busiest = record_busiest_case(record);
    if (!busiest || !busiest->checks.estimate.card || !status_has_right_answer(record->status))
        return;
    const RunEstimate *estimate = &busiest->checks.estimate;
    cJSON *json = json_set_object(event, "estimate");
    json_set_string(json, "text", estimate_time(estimate->microseconds_of[WORK_KERNEL]).text);
    json_set_text(json, "about", "The estimate is the kernels' time on dataset %s, %s.",
                  busiest->name, estimate_caveat(estimate).text);
}

void stream_result(FILE *out, const Record *record) {
    OWNED_ARENA arena = {0};
    OWNED_JSON *event = new_event("result");
    set_status(event, record->status);
    json_set_string(event, "headline", status_headline(record->status));
    if (record_has_score(record))
        json_set_number(event, "score", record->score);
    json_set_number(event, "max_score", record->max_score);
    add_estimate(event, record);
    add_notes(json_set_list(event, "notes"), record, &arena);
    const Explanation *explanation = record->shown ? record->shown->explanation : NULL;
    if (explanation && explanation->trace && explanation->trace->steps.count > 0)
        add_trace(event, explanation->trace, &arena);
    print_event(out, event);
}
