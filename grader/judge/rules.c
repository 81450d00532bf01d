#include "judge/rules.h"

#include "assignment/expression.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

typedef struct {
    const cJSON *run, *sizes;
    const cJSON *kernel; // NULL for all of them together
} Scope;

typedef enum { UNJUDGED, MET, UNMET } Outcome;
static const char *const OUTCOME_NAMES[] = {"unjudged", "met", "unmet"};

static double count_of(const cJSON *kernel, const char *name) {
    if (strcmp(name, "library_calls") == 0)
        return json_flag(kernel, "library") ? json_number(kernel, "launches") : 0;
    return json_number(kernel, strcmp(name, "kernel_streams") == 0 ? "streams" : name);
}

static double count_of_all(const cJSON *run, const char *name) {
    if (strcmp(name, "streams") == 0)
        return json_number(run, name);
    double total = 0;
    const cJSON *kernel;
    cJSON_ArrayForEach (kernel, json_get(run, "kernels")) {
        double count = count_of(kernel, name);
        total = strcmp(name, "kernel_streams") == 0 ? fmax(total, count) : total + count;
    }
    return total;
}

// The schema has checked the names, so only a number that this dataset lacks is unknown.
static bool look_up(const char *name, const void *context, double *value) {
    const Scope *scope = context;
    bool total = text_starts_with(name, "total.");
    name += total ? strlen("total.") : 0;
    if (strchr(name, '.')) {
        *value = json_number(scope->sizes, name);
        return json_get(scope->sizes, name);
    }
    if (strstr(name, "_to_"))
        *value = json_number(json_get(scope->run, "copies"), name);
    else
        *value = scope->kernel && !total ? count_of(scope->kernel, name)
                                         : count_of_all(scope->run, name);
    return true;
}

// An absent key leaves the value as it is.
static bool evaluate(const cJSON *check, const char *key, const Scope *scope, double *value) {
    const cJSON *expression = json_get(check, key);
    return !expression ||
           expression_evaluate_json(expression, look_up, scope, value, &(Failure){0});
}

static char *number_text(double value) {
    return text_format(fabs(value) >= 1000 ? "%.0f" : "%.4g", value);
}

static Outcome judge_in(const cJSON *check, const Scope *scope, cJSON *result) {
    double applies = 1, measured = 0, least = -INFINITY, most = INFINITY;
    if (!evaluate(check, "when", scope, &applies) || applies == 0 ||
        !evaluate(check, "measure", scope, &measured) ||
        !evaluate(check, "at_least", scope, &least) || !evaluate(check, "at_most", scope, &most))
        return UNJUDGED;
    bool too_few = measured<least, too_many = measured> most;
    bool show_least = too_few || (!too_many && json_get(check, "at_least"));
    OWNED char *value = number_text(measured);
    OWNED char *bound = number_text(show_least ? least : most);
    json_set_text(result, "message", "%s%s%s: measured %s, wanted %s %s", json_text(result, "what"),
                  scope->kernel ? " in " : "", json_text(scope->kernel, "name"), value,
                  show_least ? "at least" : "at most", bound);
    return too_few || too_many ? UNMET : MET;
}

static Outcome judge_check(const cJSON *check, Scope scope, cJSON *result) {
    const char *kernels = json_text(check, "kernels");
    if (!*kernels || strcmp(kernels, "sum") == 0)
        return judge_in(check, &scope, result);
    Outcome deciding = strcmp(kernels, "any") == 0 ? MET : UNMET, outcome = UNJUDGED;
    // With no kernel at all, "any" is judged on zeros.
    if (deciding == MET && !json_length(scope.run, "kernels"))
        return judge_in(check, &scope, result);
    cJSON_ArrayForEach (scope.kernel, json_get(scope.run, "kernels")) {
        outcome = judge_in(check, &scope, result) ?: outcome;
        if (outcome == deciding)
            break;
    }
    return outcome;
}

static void judge_rule(const cJSON *rule, Scope scope, cJSON *result) {
    json_set_text(result, "name", "%s", json_text(rule, "name"));
    cJSON *checks = cJSON_AddArrayToObject(result, "checks");
    Outcome worst = UNJUDGED;
    const cJSON *check;
    cJSON_ArrayForEach (check, json_get(rule, "checks")) {
        cJSON *checked = json_append_object(checks);
        json_set_text(checked, "what", "%s",
                      json_text(check, json_get(check, "what") ? "what" : "measure"));
        Outcome outcome = judge_check(check, scope, checked);
        json_set_text(checked, "status", "%s", OUTCOME_NAMES[outcome]);
        if (outcome > worst) {
            worst = outcome;
            json_set_text(result, "message", "%s", json_text(checked, "message"));
        }
    }
    json_set_text(result, "status", "%s", OUTCOME_NAMES[worst]);
    json_set(result, "required", cJSON_CreateBool(json_flag(rule, "required")));
}

cJSON *rules_judge(const cJSON *rules, const cJSON *run, const cJSON *sizes) {
    cJSON *results = allocated(cJSON_CreateArray());
    const cJSON *rule;
    cJSON_ArrayForEach (rule, rules)
        judge_rule(rule, (Scope){.run = run, .sizes = sizes}, json_append_object(results));
    return results;
}
