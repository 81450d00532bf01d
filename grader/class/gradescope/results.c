// results.json: a test for each dataset, and for each mark for findings and method.
#include "class/gradescope/gradescope.h"

#include "judge/status.h"
#include "present/terminal.h"

#include <math.h>
#include <string.h>

typedef void Printer(FILE *out, const cJSON *item);

static void set_output(cJSON *object, Printer *print, const cJSON *item) {
    OWNED char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    print(out, item);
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

static void add_datasets(cJSON *results, const cJSON *record, const cJSON *answers) {
    const cJSON *result;
    if (!json_length(record, "cases")) {
        cJSON *test = add_test(results, "Compiles", false);
        set_points(test, 0, json_number(answers, "max_points"));
        json_set_text(test, "output", "%s", json_text(record, "compiler_output"));
    }
    cJSON_ArrayForEach (result, json_get(record, "cases")) {
        double points = json_number(answers, "max_points") / json_length(record, "cases");
        const char *label = json_text(result, "label");
        OWNED char *name =
            text_format("Dataset %s%s%s", json_text(result, "name"), *label ? ": " : "", label);
        cJSON *test = add_test(results, name, json_flag(result, "counted"));
        set_points(test, json_flag(result, "counted") ? points : 0, points);
        set_output(test, terminal_case, result);
    }
}

static void add_mark(cJSON *results, const cJSON *mark) {
    bool met = json_is(mark, "status", "met");
    cJSON *test = add_test(results, json_text(mark, "name"), met);
    set_points(test, json_number(mark, "points"), json_number(mark, "max_points"));
    json_set_text(test, "output", "%s\n%s", json_text(mark, "message"),
                  met ? "" : json_text(mark, "hint"));
}

// Nothing here has a score, so that the fault is not recorded as the student's zero.
static void add_not_graded(cJSON *results, const cJSON *record) {
    json_set_text(results, "output",
                  "This submission has no score yet. %s\nIf you cannot mend that, tell the "
                  "course staff.",
                  record ? json_text(record, "message") : "The autograder itself failed.");
    json_set_text(add_test(results, "Not graded", false), "output", "%s",
                  json_text(results, "output"));
}

cJSON *gradescope_results(const cJSON *record) {
    cJSON *results = allocated(cJSON_CreateObject());
    json_set_number(results, "format", 1);
    // The default format of the top output renders HTML, which a program could print.
    json_set_text(results, "output_format", "text");
    json_set_text(results, "stdout_visibility", "hidden");
    json_set_text(cJSON_AddObjectToObject(results, "extra_data"), "status", "%s",
                  record ? json_text(record, "status") : status_name(STATUS_GRADER_ERROR));
    cJSON_AddArrayToObject(results, "tests");
    if (!cJSON_IsNumber(json_get(record, "score"))) {
        add_not_graded(results, record);
        return results;
    }
    json_set_number(results, "score", json_number(record, "score"));
    set_output(results, terminal_summary, record);
    const cJSON *mark;
    cJSON_ArrayForEach (mark, json_get(record, "marks"))
        if (json_is(mark, "kind", "answers"))
            add_datasets(results, record, mark);
        else
            add_mark(results, mark);
    return results;
}
