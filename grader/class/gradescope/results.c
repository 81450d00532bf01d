// results.json: a test for each dataset, and for each mark for findings and method.
#include "class/gradescope/gradescope.h"

#include "judge/status.h"
#include "present/terminal.h"

#include <math.h>
#include <string.h>

// The text for one case or, if that is NULL, for the whole record.
static void set_output(cJSON *object, const Record *record, const CaseResult *result) {
    OWNED char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    if (result)
        terminal_case(out, result);
    else
        terminal_summary(out, record);
    fclose(out);
    json_set_text(object, "output", "%s", text);
}

static cJSON *add_test(cJSON *results, const char *name, bool passed) {
    cJSON *test = json_append_object(json_get(results, "tests"));
    json_set_text(test, "name", "%s", name);
    json_set_text(test, "status", passed ? "passed" : "failed");
    return test;
}

static void set_points(cJSON *test, double points, double max_points) {
    json_set_number(test, "score", round(points * 1e4) / 1e4);
    json_set_number(test, "max_score", round(max_points * 1e4) / 1e4);
}

static void add_datasets(cJSON *results, const Record *record, const Mark *answers) {
    if (!record->cases.count) {
        cJSON *test = add_test(results, "Compiles", false);
        set_points(test, 0, answers->max_points);
        json_set_text(test, "output", "%s", record->compiler_output);
    }
    FOR_EACH (result, record->cases) {
        double points = answers->max_points / (double)record->cases.count;
        const char *label = result->label;
        OWNED char *name = text_format("Dataset %s%s%s", result->name, *label ? ": " : "", label);
        cJSON *test = add_test(results, name, result->counted);
        set_points(test, result->counted ? points : 0, points);
        set_output(test, record, result);
    }
}

static void add_mark(cJSON *results, const Mark *mark) {
    bool met = mark->outcome == OUTCOME_MET;
    cJSON *test = add_test(results, mark->name, met);
    set_points(test, mark->points, mark->max_points);
    json_set_text(test, "output", "%s\n%s", mark->message ?: "", met ? "" : mark->hint ?: "");
}

// Nothing here has a score, so that the fault is not recorded as the student's zero.
static void add_not_graded(cJSON *results, const Record *record) {
    json_set_text(results, "output",
                  "This submission has no score yet. %s\nIf you cannot mend that, tell the "
                  "course staff.",
                  record ? record->message : "The autograder itself failed.");
    json_set_text(add_test(results, "Not graded", false), "output", "%s",
                  json_text(results, "output"));
}

cJSON *gradescope_results(const Record *record) {
    cJSON *results = allocated(cJSON_CreateObject());
    json_set_number(results, "format", 1);
    // The default format of the top output renders HTML, which a program could print.
    json_set_text(results, "output_format", "text");
    json_set_text(results, "stdout_visibility", "hidden");
    json_set_text(cJSON_AddObjectToObject(results, "extra_data"), "status", "%s",
                  record ? status_name(record->status) : status_name(STATUS_GRADER_ERROR));
    cJSON_AddArrayToObject(results, "tests");
    if (!record || !record_has_score(record)) {
        add_not_graded(results, record);
        return results;
    }
    json_set_number(results, "score", record->score);
    set_output(results, record, NULL);
    FOR_EACH (mark, record->marks)
        if (mark->kind == MARK_ANSWERS)
            add_datasets(results, record, mark);
        else
            add_mark(results, mark);
    return results;
}
