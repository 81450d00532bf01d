#include "present/digest.h"

#include "support/text.h"

enum { MOST_FINDINGS = 100 };

Status digest_status(const cJSON *result) {
    Status status = status_named(json_text(result, "status"));
    return status == STATUS_COUNT ? STATUS_GRADER_ERROR : status;
}

const char *digest_headline(Status status) {
    static const char *const headlines[STATUS_COUNT] = {
        [STATUS_GRADER_ERROR] = "wb itself failed, so there is no score",
        [STATUS_UNSUPPORTED] = "wb cannot judge this program, so there is no score",
        [STATUS_COMPILE_ERROR] = "The program does not build",
        [STATUS_CRASHED] = "The program crashed",
        [STATUS_TIMEOUT] = "The program did not end in time",
        [STATUS_LIMIT] = "The program went past a limit",
        [STATUS_NO_SOLUTION] = "The program gave no answer",
        [STATUS_WRONG_ANSWER] = "The answer is wrong",
        [STATUS_DEFECT] = "Right answers, but the program has a bug",
        [STATUS_RULE_UNMET] = "Right answers, but not by the method taught",
        [STATUS_PASSED] = "Everything is right",
        [STATUS_SKIPPED] = "Not run",
    };
    return headlines[status];
}

static bool is_at_same_place(const cJSON *a, const cJSON *b) {
    return json_is(a, "kind", json_text(b, "kind")) &&
           cJSON_Compare(json_get(a, "locations"), json_get(b, "locations"), true);
}

// A warning at the lines of an error is the same bug, and would call it harmless.
static void fold_finding(cJSON *findings, const cJSON *finding, const char *dataset) {
    cJSON *known;
    cJSON_ArrayForEach (known, findings) {
        if (!is_at_same_place(known, finding))
            continue;
        if (!json_is(known, "severity", json_text(finding, "severity")))
            return;
        if (json_is(known, "cause", json_text(finding, "cause"))) {
            json_set_number(known, "count",
                            json_number(known, "count") + json_number(finding, "count"));
            if (*dataset)
                json_set_text(known, "datasets", "%s, %s", json_text(known, "datasets"), dataset);
            return;
        }
    }
    known = allocated(cJSON_Duplicate(finding, true));
    json_set_text(known, "datasets", "%s", dataset);
    cJSON_AddItemToArray(findings, known);
}

static void fold_run(cJSON *findings, const cJSON *run, const char *severity) {
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(run, "findings"))
        if (json_is(item, "severity", severity) && cJSON_GetArraySize(findings) < MOST_FINDINGS)
            fold_finding(findings, item, json_text(run, "name"));
    cJSON_ArrayForEach (item, json_get(run, "cases"))
        fold_run(findings, item, severity);
}

cJSON *digest_findings(const cJSON *record) {
    cJSON *findings = allocated(cJSON_CreateArray());
    fold_run(findings, record, "error");
    fold_run(findings, record, "warning");
    return findings;
}

const cJSON *digest_first_case(const cJSON *record, Status status) {
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(record, "cases"))
        if (digest_status(result) == status)
            return result;
    return NULL;
}

const cJSON *digest_last_place(const cJSON *run) {
    return json_get(run, "crash") ?: json_get(run, "endless") ?: json_get(run, "interrupted");
}

const cJSON *digest_busiest_case(const cJSON *record) {
    const cJSON *result, *kernel, *busiest = NULL;
    double most = 0;
    cJSON_ArrayForEach (result, json_get(record, "cases")) {
        double work = 0;
        cJSON_ArrayForEach (kernel, json_get(result, "kernels"))
            work += 1 + json_number(kernel, "threads") + json_number(kernel, "global_loads") +
                    json_number(kernel, "flops");
        if (work > most) {
            most = work;
            busiest = result;
        }
    }
    return busiest;
}
