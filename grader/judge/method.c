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

// An OpenCL or OpenACC run has no lineage. Its launches count together, if any value needs them.
static Verdict judge_offload(const Baseline *baseline, double values_from_kernels, bool is_wrong,
                             Arena *arena) {
    Execution run = *baseline->run;
    run.checks.values_from_kernels = values_from_kernels;
    const Kernels source = values_from_kernels > 0 ? run.checks.lineage.all_kernels : (Kernels){0};
    return judge_derivation(&(Baseline){baseline->trial, &run, baseline->is_right}, source,
                            is_wrong, arena);
}

static bool is_offloaded(const Baseline *baseline) {
    return baseline->trial->plan->machine->toolchain != TOOLCHAIN_CUDA &&
           baseline->run->checks.lineage.all_kernels.count > 0;
}

static Verdict judge_run(const Baseline *baseline, bool is_wrong, Arena *arena) {
    // A right answer from a real GPU may go with a run that crashed here.
    if (!baseline->trial->plan->assignment->wants_answer || !baseline->run->answer ||
        baseline->run->status != STATUS_PASSED)
        return judge_derivation(baseline, baseline->run->checks.lineage.all_kernels, is_wrong,
                                arena);
    if (is_offloaded(baseline))
        return judge_offload(baseline, what_if_no_kernel_ran(baseline), is_wrong, arena);
    Derivations derivations = what_if_results_differed(baseline, arena);
    FOR_EACH (source, derivations) {
        Verdict verdict = judge_derivation(baseline, *source, is_wrong, arena);
        if (!rules_first_unmet(verdict.rules))
            return verdict;
    }
    return judge_derivation(baseline, derivations.items[0], is_wrong, arena);
}

static Precedent precedent_of(const Verdict *verdict, Arena *arena) {
    Outcome *outcomes = arena_allocate(arena, verdict->rules.count * sizeof *outcomes);
    for (size_t i = 0; i < verdict->rules.count; i++)
        outcomes[i] = verdict->rules.items[i].outcome;
    return (Precedent){verdict->kernels.count > 0, verdict->rules.count, outcomes};
}

static bool fell_short(const Precedent *precedent, size_t rule) {
    return rule >= precedent->rule_count || precedent->outcomes[rule] == OUTCOME_UNMET;
}

// A sound program may leave a small job to the host, so long as its kernels do the largest.
static bool excuses_the_host(const Assignment *assignment, const Precedent *largest) {
    if (!largest || !largest->by_kernels)
        return false;
    for (size_t i = 0; i < assignment->rules.count; i++)
        if (assignment->rules.items[i].required && fell_short(largest, i))
            return false;
    return true;
}

bool method_needs_precedent(const Trial *trial) {
    const Assignment *assignment = trial->plan->assignment;
    const Dataset *largest = trial->plan->datasets->largest;
    return assignment->rules.count > 0 && assignment->wants_answer && largest &&
           largest->input_bytes > trial->dataset->input_bytes;
}

// With one read-back, the answer is either that one's or the host's. If the first meets every rule
// and the second would be excused, no rerun is needed to tell which it is.
static Verdict judge_excusable_run(const Baseline *baseline, Arena *arena) {
    const Lineage *lineage = &baseline->run->checks.lineage;
    if (is_offloaded(baseline) || (lineage->read_backs[0] == 1 && lineage->read_backs[1] == 0)) {
        double values = 0;
        sizes_look_up(&baseline->trial->sizes, "answer.count", &values);
        Verdict verdict = is_offloaded(baseline)
                              ? judge_offload(baseline, values, false, arena)
                              : judge_derivation(baseline, lineage->answer_kernels, false, arena);
        if (!rules_first_unmet(verdict.rules))
            return verdict;
    }
    return judge_run(baseline, false, arena);
}

static void leave_unjudged(RuleResult *rule) {
    rule->outcome = OUTCOME_UNJUDGED;
    rule->message = NULL;
    FOR_EACH (check, rule->checks)
        *check = (CheckResult){.what = check->what};
}

// For an answer that the host made. It is excused, or else shares any required rule that the
// largest broke.
static void follow_largest(const Trial *trial, const Precedent *largest, RuleResults rules,
                           Arena *arena) {
    const bool is_excused = excuses_the_host(trial->plan->assignment, largest);
    for (size_t i = 0; i < rules.count; i++) {
        RuleResult *rule = &rules.items[i];
        if (is_excused) {
            leave_unjudged(rule);
        } else if (rule->required && fell_short(largest, i) && rule->outcome == OUTCOME_UNJUDGED) {
            rule->outcome = OUTCOME_UNMET;
            rule->message = arena_text(
                arena, "the program's kernels made neither this answer nor that of dataset %s",
                trial->plan->datasets->largest->name);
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

Precedent method_judge(const Baseline *baseline, const Precedent *largest, CaseResult *result,
                       Arena *arena) {
    const Trial *trial = baseline->trial;
    const Assignment *assignment = trial->plan->assignment;
    const bool is_right = status_has_right_answer(result->status);
    const bool is_largest = trial->dataset == trial->plan->datasets->largest;
    result->counted = is_right;
    const bool earns_marks = is_right || any_rule_outlives_wrong_answers(assignment);
    if (assignment->rules.count == 0 || !(earns_marks || is_largest))
        return (Precedent){0};
    Verdict verdict = excuses_the_host(assignment, largest) ? judge_excusable_run(baseline, arena)
                                                            : judge_run(baseline, !is_right, arena);
    const Precedent precedent = precedent_of(&verdict, arena);
    if (!earns_marks)
        return precedent;
    if (!is_right)
        keep_rules_for_wrong_answer(assignment, &verdict);
    else if (verdict.kernels.count == 0 && largest)
        follow_largest(trial, largest, verdict.rules, arena);
    result->rules = verdict.rules;
    result->answer_kernels = verdict.kernels;
    result->counted = is_right && rules_required_hold(verdict.rules);
    return precedent;
}
