#include "class/gradebook/troubles.h"

#include <stdlib.h>
#include <string.h>

// Takes over `name`.
static void count(Troubles *troubles, char *name, const char *example) {
    for (size_t i = 0; i < troubles->count; i++)
        if (strcmp(troubles->items[i].name, name) == 0) {
            troubles->items[i].students++;
            free(name);
            return;
        }
    troubles->items =
        allocated(reallocarray(troubles->items, troubles->count + 1, sizeof(Trouble)));
    troubles->items[troubles->count++] = (Trouble){name, text_copy(example), 1};
}

// Only the first such dataset counts: the later ones mostly fail for the same reason.
static void count_failed_dataset(Troubles *failures, const cJSON *result) {
    const char *status = json_text(result, "status");
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(result, "cases"))
        if (json_is(item, "status", status)) {
            const char *label = json_text(item, "label");
            count(failures,
                  text_format("%s, first on dataset %s%s%s", status, json_text(item, "name"),
                              *label ? ": " : "", label),
                  json_text(item, "message"));
            return;
        }
}

static void count_failures(Troubles *failures, const Grade *grade, const cJSON *result) {
    const cJSON *mark;
    if (grade->status == STATUS_COMPILE_ERROR)
        count(failures, text_format("compile-error: %s", json_text(result, "compile_error")), "");
    else if (grade->status < STATUS_RULE_UNMET)
        count_failed_dataset(failures, result);
    cJSON_ArrayForEach (mark, json_get(result, "marks"))
        if (json_is(mark, "kind", "rule") && json_is(mark, "status", "unmet"))
            count(failures, text_format("rule-unmet: %s", json_text(mark, "name")),
                  json_text(mark, "message"));
}

static int commonest_first(const void *left, const void *right) {
    const Trouble *a = left, *b = right;
    return a->students != b->students ? b->students - a->students : strcmp(a->name, b->name);
}

static void sort(Troubles *troubles) {
    if (troubles->count)
        qsort(troubles->items, troubles->count, sizeof(Trouble), commonest_first);
}

void troubles_count(const Gradebook *book, Troubles *failures, Troubles *findings) {
    for (size_t i = 0; i < book->count; i++) {
        OWNED_JSON *result = gradebook_result(book, &book->grades[i]);
        count_failures(failures, &book->grades[i], result);
        const cJSON *finding;
        cJSON_ArrayForEach (finding, json_get(result, "findings"))
            count(
                findings,
                text_format("%s (%s)", json_text(finding, "kind"), json_text(finding, "severity")),
                json_text(finding, "message"));
    }
    sort(failures);
    sort(findings);
}

void troubles_free(Troubles *troubles) {
    for (size_t i = 0; i < troubles->count; i++) {
        free(troubles->items[i].name);
        free(troubles->items[i].example);
    }
    free(troubles->items);
}
