#include "record/record_json.h"

#include "record/checks_json.h"
#include "record/explanation_json.h"
#include "record/journal_json.h"
#include "support/text.h"

static const char *device_word(bool on_gpu) {
    return on_gpu ? "gpu" : "cpu";
}

static void write_mark(const Mark *mark, cJSON *json) {
    json_set_string(json, "kind", MARK_KIND_NAMES[mark->kind]);
    json_set_string(json, "name", mark->name);
    json_set_string(json, "status", OUTCOME_NAMES[mark->outcome]);
    json_set_number(json, "points", mark->points);
    json_set_number(json, "max_points", mark->max_points);
    json_set_string(json, "message", mark->message);
    json_set_string(json, "hint", mark->hint);
}

static void write_rule(const RuleResult *rule, cJSON *json) {
    json_set_string(json, "name", rule->name);
    cJSON *checks = json_set_list(json, "checks");
    FOR_EACH (check, rule->checks) {
        cJSON *item = json_append_object(checks);
        json_set_string(item, "what", check->what);
        json_set_string(item, "message", check->message);
        json_set_string(item, "status", OUTCOME_NAMES[check->outcome]);
    }
    json_set_string(json, "message", rule->message);
    json_set_string(json, "status", OUTCOME_NAMES[rule->outcome]);
    json_set_flag(json, "required", rule->required);
}

// libwb's report gets the verdict that it would have had, given the expected file.
static cJSON *report_of(const CaseResult *result) {
    if (!result->journal.exists)
        return cJSON_CreateNull();
    cJSON *report = journal_to_json(&result->journal);
    json_set_flag(report, "solution_exists", result->solution_exists);
    if (result->answer.message) {
        cJSON *solution = json_set_object(report, "solution");
        json_set_flag(solution, "correctq", result->answer.correct);
        json_set_string(solution, "message", result->answer.message);
    }
    return report;
}

static void write_wrong_answer(const AnswerResult *answer, cJSON *json) {
    json_set_string(json, "pattern", answer->pattern);
    cJSON *mismatches = json_set_list(json, "mismatches");
    FOR_EACH (mismatch, answer->mismatches) {
        cJSON *item = json_append_object(mismatches);
        json_set_string(item, "place", mismatch->place);
        json_set_string(item, "expected", mismatch->expected);
        json_set_string(item, "actual", mismatch->actual);
    }
}

static void write_case(const CaseResult *result, cJSON *json) {
    json_set_string(json, "name", result->name);
    json_set_string(json, "label", result->label);
    json_set_string(json, "status", status_name(result->status));
    json_set_string(json, "message", result->message);
    json_set_flag(json, "solution_exists", result->solution_exists);
    json_set_flag(json, "counted", result->counted);
    json_set(json, "report", report_of(result));
    checks_to_json(&result->checks, json);
    if (result->answer.compared && !result->answer.correct)
        write_wrong_answer(&result->answer, json);
    explanation_to_json(result->explanation, json);
    if (result->junk_explanation)
        origin_to_json(result->junk_explanation, json_set_object(json, "junk_origin"));
    json_set_string(json, "output", result->output);
    if (result->rules.count > 0)
        checks_lineage_kernels_to_json(result->answer_kernels,
                                       json_set_list(json, "answer_kernels"));
    if (status_has_right_answer(result->status) || result->rules.count > 0) {
        cJSON *rules = json_set_list(json, "rules");
        FOR_EACH (rule, result->rules)
            write_rule(rule, json_append_object(rules));
    }
    json_set_string(json, "repeat", result->repeat);
}

cJSON *record_to_json(const Record *record) {
    cJSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "format", 1);
    json_set_string(json, "assignment", record->assignment);
    json_set_string(json, "title", record->title);
    json_set_string(json, "file", record->file);
    json_set_string(json, "device", device_word(record->on_gpu));
    json_set_string(json, "device_name", record->device_name);
    json_set_string(json, "status", status_name(record->status));
    json_set_string(json, "message", record->message);
    json_set(json, "score",
             record_has_score(record) ? cJSON_CreateNumber(record->score) : cJSON_CreateNull());
    json_set_number(json, "max_score", record->max_score);
    json_set_flag(json, "solution_exists", record->solution_exists);
    json_set_flag(json, "wants_answer", record->wants_answer);
    cJSON *marks = json_set_list(json, "marks");
    FOR_EACH (mark, record->marks)
        write_mark(mark, json_append_object(marks));
    cJSON *cases = json_set_list(json, "cases");
    FOR_EACH (result, record->cases)
        write_case(result, json_append_object(cases));
    json_set_string(json, "compiler_output", record->compiler_output);
    return json;
}

cJSON *run_record_to_json(const RunRecord *record) {
    cJSON *json = allocated(cJSON_CreateObject());
    json_set_number(json, "format", 1);
    json_set_string(json, "device", device_word(record->on_gpu));
    json_set_string(json, "status", status_name(record->status));
    json_set_string(json, "message", record->message);
    if (record->ran)
        json_set(json, "exit_code",
                 record->exited ? cJSON_CreateNumber(record->exit_code) : cJSON_CreateNull());
    checks_to_json(&record->checks, json);
    explanation_to_json(record->checks.explanation, json);
    return json;
}
