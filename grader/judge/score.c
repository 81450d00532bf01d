#include "judge/score.h"

#include <math.h>

typedef struct {
    Record *record;
    int total, right, counted; // datasets
} Tally;

static double rounded(double points) {
    return round(100 * points) / 100;
}

// A mark earns the share of its points that the counted datasets make up.
static double share_of(const Tally *tally, double points) {
    if (tally->counted == 0)
        return 0;
    if (tally->counted == tally->total)
        return points;
    return rounded(points * tally->counted / tally->total);
}

// NULL where the share is whole.
static const char *explain_share(const Tally *tally) {
    if (tally->counted == 0)
        return "earned only together with the marks for answers";
    return tally->counted < tally->total ? "in proportion to the marks for answers" : NULL;
}

static Mark mark_answers(const Tally *tally, const Assignment *assignment) {
    Arena *arena = &tally->record->arena;
    bool all_counted = tally->total > 0 && tally->counted == tally->total;
    Mark mark = {.kind = MARK_ANSWERS,
                 .name = assignment->wants_answer ? "Right answers" : "Runs to its end",
                 .outcome = all_counted ? OUTCOME_MET : OUTCOME_UNMET,
                 .points = share_of(tally, assignment->answer_points),
                 .max_points = assignment->answer_points};
    if (tally->counted < tally->right)
        mark.message =
            arena_text(arena, "%d of %d datasets right, but %d with a required rule unmet",
                       tally->right, tally->total, tally->right - tally->counted);
    else if (tally->total > 0 && assignment->wants_answer)
        mark.message = arena_text(arena, "%d of %d datasets", tally->right, tally->total);
    return mark;
}

static Mark mark_findings(const Tally *tally, const char *name, double points) {
    int faulty = 0;
    FOR_EACH (result, tally->record->cases)
        faulty += checks_have_error(&result->checks);
    Mark mark = {.kind = MARK_FINDINGS, .name = name, .max_points = points};
    if (faulty) {
        mark.outcome = OUTCOME_UNMET;
        mark.message =
            arena_text(&tally->record->arena, "errors on %d of %d datasets", faulty, tally->total);
    } else {
        mark.outcome = tally->counted ? OUTCOME_MET : OUTCOME_UNJUDGED;
        mark.points = share_of(tally, points);
        mark.message = explain_share(tally);
    }
    return mark;
}

// The last case at which the rule has this outcome: datasets grow, and the largest tells most.
static const CaseResult *find_case(const Record *record, size_t rule, Outcome outcome) {
    const CaseResult *found = NULL;
    FOR_EACH (result, record->cases)
        if (rule < result->rules.count && result->rules.items[rule].outcome == outcome)
            found = result;
    return found;
}

static const char *describe_rule(Arena *arena, const CaseResult *result, size_t rule) {
    return arena_text(arena, "%s (dataset %s)", result->rules.items[rule].message, result->name);
}

static Mark mark_rule(const Tally *tally, const Rule *rule, size_t index) {
    Arena *arena = &tally->record->arena;
    Mark mark = {.kind = MARK_RULE,
                 .name = arena_text(arena, "%s", rule->name),
                 .outcome = OUTCOME_UNJUDGED,
                 .max_points = rule->points};
    const CaseResult *unmet = find_case(tally->record, index, OUTCOME_UNMET);
    const CaseResult *met = find_case(tally->record, index, OUTCOME_MET);
    if (unmet) {
        mark.outcome = OUTCOME_UNMET;
        mark.message = describe_rule(arena, unmet, index);
        mark.hint = arena_text(arena, "%s", rule->hint);
    } else if (met && rule->even_if_wrong && tally->counted == tally->right) {
        mark.outcome = OUTCOME_MET;
        mark.points = rule->points;
        mark.message = describe_rule(arena, met, index);
    } else if (met) {
        mark.outcome = OUTCOME_MET;
        mark.points = share_of(tally, rule->points);
        mark.message = explain_share(tally) ?: describe_rule(arena, met, index);
    } else if (tally->right < tally->total) {
        // It may apply only to the datasets that went wrong, and a method that was never seen earns
        // nothing.
        mark.message = "not measured until more answers are right";
    } else {
        mark.points = share_of(tally, rule->points);
        mark.message = explain_share(tally) ?: "it applies to none of these datasets";
    }
    return mark;
}

void score_record(const Assignment *assignment, Record *record) {
    if (!record_has_score(record))
        return;
    Tally tally = {.record = record};
    FOR_EACH (result, record->cases) {
        tally.total++;
        tally.right += status_has_right_answer(result->status);
        tally.counted += result->counted;
    }
    Arena *arena = &record->arena;
    *LIST_ADD(arena, record->marks) = mark_answers(&tally, assignment);
    const char *findings_mark = TOOLCHAINS[assignment->toolchain].findings_mark;
    if (findings_mark)
        *LIST_ADD(arena, record->marks) =
            mark_findings(&tally, findings_mark, assignment->finding_points);
    for (size_t i = 0; i < assignment->rules.count; i++)
        *LIST_ADD(arena, record->marks) = mark_rule(&tally, &assignment->rules.items[i], i);
    double sum = 0;
    FOR_EACH (mark, record->marks)
        sum += mark->points;
    // Full marks stay full, though the points may have more than two decimals.
    record->score = sum >= record->max_score - 1e-9 ? record->max_score : rounded(sum);
}
