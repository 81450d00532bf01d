#include "judge/score.h"

#include "judge/reports.h"
#include "judge/status.h"

#include <math.h>

typedef struct {
    const cJSON *cases;
    cJSON *marks;
    int total, right, counted;
    double score;
} Tally;

static double rounded(double points) {
    return round(100 * points) / 100;
}

// A mark earns the share of its points that the counted datasets make up.
static cJSON *add_mark(Tally *tally, const char *kind, const char *name, double points, bool lost,
                       const char *status) {
    double earned = lost || !tally->counted ? 0 : points * tally->counted / tally->total;
    cJSON *mark = json_append_object(tally->marks);
    json_set_text(mark, "kind", "%s", kind);
    json_set_text(mark, "name", "%s", name);
    json_set_text(mark, "status", "%s", status);
    json_set_number(mark, "points", earned == points ? points : rounded(earned));
    json_set_number(mark, "max_points", points);
    tally->score += json_number(mark, "points");
    return mark;
}

static void explain_share(const Tally *tally, cJSON *mark) {
    if (!tally->counted)
        json_set_text(mark, "message", "earned only together with the marks for answers");
    else if (tally->counted < tally->total)
        json_set_text(mark, "message", "in proportion to the marks for answers");
}

static void mark_answers(Tally *tally, const Assignment *assignment, double points) {
    bool met = tally->total && tally->counted == tally->total;
    cJSON *mark =
        add_mark(tally, "answers", assignment->wants_answer ? "Right answers" : "Runs to its end",
                 points, false, met ? "met" : "unmet");
    if (tally->counted < tally->right)
        json_set_text(mark, "message", "%d of %d datasets right, but %d with a required rule unmet",
                      tally->right, tally->total, tally->right - tally->counted);
    else if (tally->total && assignment->wants_answer)
        json_set_text(mark, "message", "%d of %d datasets", tally->right, tally->total);
}

static void mark_findings(Tally *tally, double points) {
    int faulty = 0;
    const cJSON *result;
    cJSON_ArrayForEach (result, tally->cases)
        faulty += reports_have_error(result);
    cJSON *mark = add_mark(tally, "findings", "No errors found", points, faulty,
                           faulty           ? "unmet"
                           : tally->counted ? "met"
                                            : "unjudged");
    if (faulty)
        json_set_text(mark, "message", "errors on %d of %d datasets", faulty, tally->total);
    else
        explain_share(tally, mark);
}

// The last case at which the rule has this status: datasets grow, and the largest tells most.
static const cJSON *find_case(const Tally *tally, int rule, const char *status) {
    const cJSON *result, *found = NULL;
    cJSON_ArrayForEach (result, tally->cases)
        if (json_is(cJSON_GetArrayItem(json_get(result, "rules"), rule), "status", status))
            found = result;
    return found;
}

static void mark_rule(Tally *tally, const cJSON *rule, int index) {
    const cJSON *unmet = find_case(tally, index, "unmet"), *met = find_case(tally, index, "met");
    // It may apply only to the datasets that went wrong, and a method that was never seen earns
    // nothing.
    bool unseen = !unmet && !met && tally->right < tally->total;
    cJSON *mark = add_mark(tally, "rule", json_text(rule, "name"), json_number(rule, "points"),
                           unmet || unseen,
                           unmet ? "unmet"
                           : met ? "met"
                                 : "unjudged");
    const cJSON *judged = cJSON_GetArrayItem(json_get(unmet ?: met, "rules"), index);
    if (judged)
        json_set_text(mark, "message", "%s (dataset %s)", json_text(judged, "message"),
                      json_text(unmet ?: met, "name"));
    else
        json_set_text(mark, "message",
                      unseen ? "not measured until more answers are right"
                             : "it applies to none of these datasets");
    if (unmet)
        json_set_text(mark, "hint", "%s", json_text(rule, "hint"));
    else if (!unseen)
        explain_share(tally, mark);
}

void score_record(const Assignment *assignment, cJSON *record) {
    Tally tally = {.cases = json_get(record, "cases"), .marks = allocated(cJSON_CreateArray())};
    json_set(record, "marks", tally.marks);
    if (status_is_ours(status_named(json_text(record, "status")))) {
        json_set(record, "score", cJSON_CreateNull());
        return;
    }
    const cJSON *item, *points = json_get(assignment->json, "points");
    cJSON_ArrayForEach (item, tally.cases) {
        Status status = status_named(json_text(item, "status"));
        tally.total++;
        tally.right += status >= STATUS_DEFECT && status <= STATUS_PASSED;
        tally.counted += json_flag(item, "counted");
    }
    mark_answers(&tally, assignment, json_number(points, "answers"));
    mark_findings(&tally, json_number(points, "findings"));
    int index = 0;
    cJSON_ArrayForEach (item, assignment->rules)
        mark_rule(&tally, item, index++);
    double most = assignment_max_score(assignment);
    json_set_number(record, "score", tally.score >= most - 1e-9 ? most : rounded(tally.score));
}
