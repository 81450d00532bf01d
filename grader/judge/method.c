#include "judge/method.h"

#include "judge/rules.h"

const char *const *method_device_options(const Assignment *assignment) {
    static const char *const LINEAGE[] = {"--lineage", NULL};
    return assignment->rules.count > 0 ? LINEAGE : NULL;
}

typedef struct {
    Kernels kernels; // those that count
    RuleResults rules;
} Verdict;

static double launches_of(Kernels kernels) {
    double launches = 0;
    FOR_EACH (kernel, kernels)
        launches += kernel->counts.of[COUNTER_LAUNCHES];
    return launches;
}

static Kernels without_libraries(Kernels kernels, Arena *arena) {
    Kernels own = {0};
    FOR_EACH (kernel, kernels)
        if (kernel->counts.of[COUNTER_LIBRARY_LAUNCHES] == 0)
            *LIST_ADD(arena, own) = *kernel;
    return own;
}

// Why the rules saw less than the program ran, or NULL.
static const char *explain_omissions(Kernels all, Kernels source, Kernels counted, Arena *arena) {
    if (launches_of(counted) < launches_of(source))
        return "Thrust, CUB and cuBLAS do not count in this assignment";
    if (source.count == 0 && all.count > 0)
        return "the answer does not depend on what any kernel wrote";
    if (launches_of(source) < launches_of(all))
        return arena_text(arena, "the answer depends on only %.0f of the %.0f launches",
                          launches_of(source), launches_of(all));
    return NULL;
}

static Verdict judge_derivation(const Baseline *baseline, Kernels source, bool is_wrong,
                                Arena *arena) {
    const Assignment *assignment = baseline->trial->plan->assignment;
    Checks all = baseline->run->checks;
    all.kernels = all.lineage.all_kernels;
    Checks counted = all;
    counted.kernels = assignment->counts_libraries ? source : without_libraries(source, arena);
    Evidence evidence = {&counted, &all, &baseline->trial->sizes, is_wrong};
    RuleResults rules = rules_judge(assignment, &evidence, arena);
    const char *why = explain_omissions(all.kernels, source, counted.kernels, arena);
    FOR_EACH (rule, rules)
        if (why && rule->outcome == OUTCOME_UNMET)
            rule->message = arena_text(arena, "%s; %s", rule->message, why);
    return (Verdict){counted.kernels, rules};
}

static Verdict judge_run(const Baseline *baseline, bool is_wrong, Arena *arena) {
    // A right answer from a real GPU may go with a run that crashed here.
    if (!baseline->trial->plan->assignment->wants_answer || !baseline->run->answer ||
        baseline->run->status != STATUS_PASSED)
        return judge_derivation(baseline, baseline->run->checks.lineage.all_kernels, is_wrong,
                                arena);
    Derivations derivations = what_if_results_differed(baseline, arena);
    FOR_EACH (source, derivations) {
        Verdict verdict = judge_derivation(baseline, *source, is_wrong, arena);
        if (!rules_first_unmet(verdict.rules))
            return verdict;
    }
    return judge_derivation(baseline, derivations.items[0], is_wrong, arena);
}

static void try_largest(const Trial *smaller, LargestCase *largest) {
    const TestPlan *plan = smaller->plan;
    Trial trial = {.plan = plan, .program = smaller->program, .dataset = plan->datasets->largest};
    if (!trial_open(&trial, &(Failure){0}))
        return;
    OWNED_EXECUTION run = trial_run(&trial, false, method_device_options(plan->assignment));
    arena_adopt(&largest->arena, &run.arena);
    Baseline baseline;
    if (!baseline_of(&trial, &run, &baseline))
        return;
    Verdict verdict = judge_run(&baseline, !baseline.is_right, &largest->arena);
    largest->by_kernels = verdict.kernels.count > 0;
    largest->rules = verdict.rules;
}

static void leave_unjudged(RuleResult *rule) {
    rule->outcome = OUTCOME_UNJUDGED;
    rule->message = NULL;
    FOR_EACH (check, rule->checks)
        *check = (CheckResult){.what = check->what};
}

// A sound program may leave a small job to the host. So such an answer stands or falls with the
// largest: it is excused if kernels made that one, and shares any required rule that that one
// broke.
static void follow_largest(const Trial *trial, LargestCase *largest, RuleResults rules,
                           Arena *arena) {
    const Dataset *dataset = trial->plan->datasets->largest;
    if (!dataset || dataset->input_bytes <= trial->dataset->input_bytes)
        return;
    pthread_mutex_lock(&largest->lock);
    if (!largest->known)
        try_largest(trial, largest);
    largest->known = true;
    pthread_mutex_unlock(&largest->lock);

    const bool is_excused = largest->by_kernels && rules_required_hold(largest->rules);
    for (size_t i = 0; i < rules.count; i++) {
        RuleResult *rule = &rules.items[i];
        const bool fell_short =
            i >= largest->rules.count || largest->rules.items[i].outcome == OUTCOME_UNMET;
        if (is_excused) {
            leave_unjudged(rule);
        } else if (rule->required && fell_short && rule->outcome == OUTCOME_UNJUDGED) {
            rule->outcome = OUTCOME_UNMET;
            rule->message = arena_text(
                arena, "the program's kernels made neither this answer nor that of dataset %s",
                dataset->name);
        }
    }
}

static bool any_rule_outlives_wrong_answers(const Assignment *assignment) {
    FOR_EACH (rule, assignment->rules)
        if (rule->even_if_wrong)
            return true;
    return false;
}

// A kernel that does next to nothing stays within any upper bound. So a wrong answer shows a method
// only if kernels made it, and the required rules hold.
static void keep_rules_for_wrong_answer(const Assignment *assignment, const Verdict *verdict) {
    const bool shows_method = verdict->kernels.count > 0 && rules_required_hold(verdict->rules);
    for (size_t i = 0; i < verdict->rules.count; i++)
        if (!shows_method || !assignment->rules.items[i].even_if_wrong)
            leave_unjudged(&verdict->rules.items[i]);
}

void method_judge(const Baseline *baseline, LargestCase *largest, CaseResult *result,
                  Arena *arena) {
    const Assignment *assignment = baseline->trial->plan->assignment;
    const bool is_right = status_has_right_answer(result->status);
    result->counted = is_right;
    if (assignment->rules.count == 0 || !(is_right || any_rule_outlives_wrong_answers(assignment)))
        return;
    Verdict verdict = judge_run(baseline, !is_right, arena);
    if (!is_right)
        keep_rules_for_wrong_answer(assignment, &verdict);
    else if (verdict.kernels.count == 0 && assignment->wants_answer)
        follow_largest(baseline->trial, largest, verdict.rules, arena);
    result->rules = verdict.rules;
    result->answer_kernels = verdict.kernels;
    result->counted = is_right && rules_required_hold(verdict.rules);
}
