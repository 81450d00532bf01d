#include "class/store/result.h"

#include "class/store/seeds.h"
#include "record/fold.h"
#include "support/json_reader.h"
#include "support/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = 2, MOST_FINDINGS = 20, LONGEST_COMPILE_ERROR = 200 };

// Some texts come from the student's process, so all are cut.
static const char *keep(Arena *arena, const char *text) {
    return arena_text(arena, "%.1000s", text ?: "");
}

static const char *first_error(Arena *arena, const char *compiler_output) {
    const char *error = strstr(compiler_output, "error: ");
    if (!error)
        return "";
    error += strlen("error: ");
    int length = (int)strcspn(error, "\n");
    return arena_text(arena, "%.*s",
                      length < LONGEST_COMPILE_ERROR ? length : LONGEST_COMPILE_ERROR, error);
}

bool result_has_score(const StoredResult *result) {
    return !status_is_ours(result->status);
}

StoredResult result_from_record(Arena *arena, const Record *record) {
    StoredResult result = {
        .status = record->status,
        .score = record_has_score(record) ? record->score : 0,
        .solution_exists = record->solution_exists,
        .on_gpu = record->on_gpu,
        .file = keep(arena, record->file),
        .message = keep(arena, record->message),
        .compile_error = first_error(arena, record->compiler_output),
    };
    FOR_EACH (item, record->cases)
        *LIST_ADD(arena, result.cases) =
            (StoredCase){keep(arena, item->name), keep(arena, item->label),
                         keep(arena, item->message), item->status};
    FOR_EACH (mark, record->marks)
        *LIST_ADD(arena, result.marks) = (StoredMark){
            keep(arena, mark->name), keep(arena, mark->message), mark->kind, mark->outcome};
    FoldedFindings kinds = findings_by_kind(record, arena);
    for (size_t i = 0; i < kinds.count && i < MOST_FINDINGS; i++) {
        const Finding *first = kinds.items[i].first;
        *LIST_ADD(arena, result.findings) =
            (StoredFinding){keep(arena, first->kind), keep(arena, first->message), first->severity};
    }
    return result;
}

StoredResult result_without_score(Arena *arena, const char *reason) {
    return (StoredResult){.status = STATUS_GRADER_ERROR,
                          .file = "",
                          .message = keep(arena, reason),
                          .compile_error = ""};
}

static const char *read_text_or_nothing(JsonReader *reader, const cJSON *object, const char *key) {
    return json_read_optional_text(reader, object, key) ?: "";
}

static Status read_status(JsonReader *reader, const cJSON *object) {
    Status status = status_named(json_text(object, "status"));
    if (status != STATUS_COUNT)
        return status;
    json_reject(reader, "status", "a status");
    return STATUS_GRADER_ERROR;
}

static Provenance read_provenance(JsonReader *reader, const cJSON *json) {
    Provenance provenance = {.fingerprint =
                                 strtoull(json_read_text(reader, json, "fingerprint"), NULL, 16)};
    if (json_read_integer(reader, json, "format") == 1)
        return provenance;
    provenance.work = strtoull(json_read_text(reader, json, "work"), NULL, 16);
    provenance.round = (unsigned)json_read_integer(reader, json, "round");
    provenance.data_was_shown = json_read_flag(reader, json, "data_was_shown");
    if (provenance.round > MOST_ROUNDS)
        json_reject(reader, "round", "a round");
    return provenance;
}

static void read_lists(JsonReader *reader, const cJSON *json, StoredResult *result) {
    const cJSON *cases = json_read_list(reader, json, "cases"), *item;
    const cJSON *marks = json_read_list(reader, json, "marks");
    const cJSON *findings = json_read_list(reader, json, "findings");
    cJSON_ArrayForEach (item, cases)
        *LIST_ADD(reader->arena, result->cases) = (StoredCase){
            .name = json_read_text(reader, item, "name"),
            .label = read_text_or_nothing(reader, item, "label"),
            .message = read_text_or_nothing(reader, item, "message"),
            .status = read_status(reader, item),
        };
    cJSON_ArrayForEach (item, marks)
        *LIST_ADD(reader->arena, result->marks) = (StoredMark){
            .name = json_read_text(reader, item, "name"),
            .message = read_text_or_nothing(reader, item, "message"),
            .kind = json_read_choice(reader, item, "kind", MARK_KIND_NAMES, MARK_KIND_COUNT),
            .outcome = json_read_choice(reader, item, "status", OUTCOME_NAMES, OUTCOME_COUNT),
        };
    cJSON_ArrayForEach (item, findings)
        *LIST_ADD(reader->arena, result->findings) = (StoredFinding){
            .kind = json_read_text(reader, item, "kind"),
            .message = json_read_text(reader, item, "message"),
            .severity = json_read_choice(reader, item, "severity", SEVERITY_NAMES, SEVERITY_COUNT),
        };
}

bool result_read(const char *path, Arena *arena, StoredResult *result) {
    Failure failure;
    OWNED_JSON *json = json_read(path, &failure);
    JsonReader reader = {.arena = arena, .failure = &failure};
    if (!json)
        return false;
    *result = (StoredResult){
        .provenance = read_provenance(&reader, json),
        .status = read_status(&reader, json),
        .solution_exists = json_read_flag(&reader, json, "solution_exists"),
        .on_gpu = json_is(json, "device", "gpu"),
        .file = json_read_text(&reader, json, "file"),
        .message = json_read_text(&reader, json, "message"),
        .compile_error = read_text_or_nothing(&reader, json, "compile_error"),
    };
    if (result_has_score(result))
        result->score = json_read_amount(&reader, json, "score");
    read_lists(&reader, json, result);
    return !reader.failed;
}

static void write_lists(cJSON *json, const StoredResult *result) {
    cJSON *cases = cJSON_AddArrayToObject(json, "cases");
    FOR_EACH (stored, result->cases) {
        cJSON *item = json_append_object(cases);
        json_set_text(item, "name", "%s", stored->name);
        json_set_text(item, "label", "%s", stored->label);
        json_set_text(item, "status", "%s", status_name(stored->status));
        json_set_text(item, "message", "%s", stored->message);
    }
    cJSON *marks = cJSON_AddArrayToObject(json, "marks");
    FOR_EACH (mark, result->marks) {
        cJSON *item = json_append_object(marks);
        json_set_text(item, "name", "%s", mark->name);
        json_set_text(item, "kind", "%s", MARK_KIND_NAMES[mark->kind]);
        json_set_text(item, "status", "%s", OUTCOME_NAMES[mark->outcome]);
        json_set_text(item, "message", "%s", mark->message);
    }
    cJSON *findings = cJSON_AddArrayToObject(json, "findings");
    FOR_EACH (finding, result->findings) {
        cJSON *item = json_append_object(findings);
        json_set_text(item, "kind", "%s", finding->kind);
        json_set_text(item, "severity", "%s", SEVERITY_NAMES[finding->severity]);
        json_set_text(item, "message", "%s", finding->message);
    }
}

bool result_write(const char *path, const char *assignment, const StoredResult *result,
                  Failure *failure) {
    OWNED_JSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "format", FORMAT);
    json_set_text(json, "assignment", "%s", assignment);
    json_set_text(json, "fingerprint", "%016" PRIx64, result->provenance.fingerprint);
    json_set_text(json, "work", "%016" PRIx64, result->provenance.work);
    json_set_number(json, "round", result->provenance.round);
    json_set(json, "data_was_shown", cJSON_CreateBool(result->provenance.data_was_shown));
    json_set_text(json, "file", "%s", result->file);
    json_set_text(json, "device", result->on_gpu ? "gpu" : "cpu");
    json_set_text(json, "status", "%s", status_name(result->status));
    json_set(json, "score",
             result_has_score(result) ? cJSON_CreateNumber(result->score) : cJSON_CreateNull());
    json_set(json, "solution_exists", cJSON_CreateBool(result->solution_exists));
    json_set_text(json, "message", "%s", result->message);
    json_set_text(json, "compile_error", "%s", result->compile_error);
    write_lists(json, result);
    return json_write(path, json, failure);
}
