// results.json: a test for each dataset, and for each mark for findings and method.
#include "class/gradescope/gradescope.h"

#include "present/terminal.h"
#include "record/status.h"

#include <math.h>
#include <stdlib.h>

// Gathers what is printed to `stream`.
typedef struct {
    FILE *stream;
    char *text;
    size_t size;
} Output;

static FILE *output_begin(Output *output) {
    return output->stream = allocated(open_memstream(&output->text, &output->size));
}

static void set_output(cJSON *object, Output *output) {
    fclose(output->stream);
    json_set_text(object, "output", "%s", output->text);
    free(output->text);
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
        OWNED char *name =
            text_format("Dataset %s%s%s", result->name, *result->label ? ": " : "", result->label);
        cJSON *test = add_test(results, name, result->counted);
        set_points(test, result->counted ? points : 0, points);
        Output output;
        terminal_case(output_begin(&output), result);
        set_output(test, &output);
    }
}

static void add_mark(cJSON *results, const Mark *mark) {
    bool met = mark->outcome == OUTCOME_MET;
    cJSON *test = add_test(results, mark->name, met);
    set_points(test, mark->points, mark->max_points);
    json_set_text(test, "output", "%s\n%s", mark->message ?: "",
                  met || !mark->hint ? "" : mark->hint);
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
                  status_name(record ? record->status : STATUS_GRADER_ERROR));
    cJSON_AddArrayToObject(results, "tests");
    if (!record || !record_has_score(record)) {
        add_not_graded(results, record);
        return results;
    }
    json_set_number(results, "score", record->score);
    Output output;
    terminal_summary(output_begin(&output), record);
    set_output(results, &output);
    FOR_EACH (mark, record->marks)
        if (mark->kind == MARK_ANSWERS)
            add_datasets(results, record, mark);
        else
            add_mark(results, mark);
    return results;
}
