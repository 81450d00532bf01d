#include "judge/rules.h"

#include "assignment/expression.h"
#include "record/measures.h"

#include <math.h>

// A slip often leaves some of the work undone, as a grid that is too small does. So under a wrong
// answer, a required rule asks for only this share of its lower bounds.
static const double SHARE_DESPITE_SLIP = 0.25;

// What the names in an expression refer to.
typedef struct {
    const Checks *checks;
    const Sizes *sizes;
    const Kernel *kernel; // NULL for all of them together
    double least_share;   // of each lower bound, that must be reached
} Scope;

// The schema has checked the names, so only a number that this dataset lacks is unknown.
static bool look_up(const char *name, const void *context, double *value) {
    const Scope *scope = context;
    return sizes_look_up(scope->sizes, name, value) ||
           checks_measure(scope->checks, scope->kernel, name, value);
}

// An absent expression leaves the value as it is.
static bool evaluate(const char *expression, const Scope *scope, double *value) {
    return !expression || expression_evaluate(expression, look_up, scope, value, &(Failure){0});
}

static char *number_text(double value) {
    return text_format(fabs(value) >= 1000 ? "%.0f" : "%.4g", value);
}

// Where the check does not apply, `result` stays as it is.
static void judge_in_scope(const RuleCheck *check, const Scope *scope, CheckResult *result,
                           Arena *arena) {
    double applies = 1, measured = 0, least = -INFINITY, most = INFINITY;
    if (!evaluate(check->when, scope, &applies) || applies == 0)
        return;
    if (!evaluate(check->measure, scope, &measured) || !evaluate(check->at_least, scope, &least) ||
        !evaluate(check->at_most, scope, &most))
        return;
    least *= scope->least_share;
    bool too_few = measured < least;
    bool too_many = measured > most;
    bool show_least = too_few || (!too_many && check->at_least);
    OWNED char *value = number_text(measured);
    OWNED char *bound = number_text(show_least ? least : most);
    OWNED char *where = scope->kernel ? text_format(" in %s", scope->kernel->name) : text_copy("");
    result->outcome = too_few || too_many ? OUTCOME_UNMET : OUTCOME_MET;
    result->message = arena_text(arena, "%s%s: measured %s, wanted %s %s", check->what, where,
                                 value, show_least ? "at least" : "at most", bound);
}

static CheckResult judge_check(const RuleCheck *check, Scope scope, Arena *arena) {
    CheckResult result = {.what = arena_text(arena, "%s", check->what),
                          .outcome = OUTCOME_UNJUDGED};
    // With no kernel at all, "any" is judged on the run's zeros.
    bool no_kernel_ran = scope.checks->kernels.count == 0;
    if (check->kernels == KERNELS_SUM || (check->kernels == KERNELS_ANY && no_kernel_ran)) {
        judge_in_scope(check, &scope, &result, arena);
        return result;
    }
    Outcome decisive = check->kernels == KERNELS_ANY ? OUTCOME_MET : OUTCOME_UNMET;
    FOR_EACH (kernel, scope.checks->kernels) {
        scope.kernel = kernel;
        judge_in_scope(check, &scope, &result, arena);
        if (result.outcome == decisive)
            break;
    }
    return result;
}

static const CheckResult *first_with(const RuleResult *rule, Outcome outcome) {
    FOR_EACH (check, rule->checks)
        if (check->outcome == outcome)
            return check;
    return NULL;
}

static RuleResult judge_rule(const Rule *rule, const Evidence *evidence, Arena *arena) {
    RuleResult result = {.name = arena_text(arena, "%s", rule->name),
                         .required = rule->required,
                         .outcome = OUTCOME_UNJUDGED};
    FOR_EACH (check, rule->checks) {
        Scope scope = {.checks = check->all_launches ? evidence->all : evidence->counted,
                       .sizes = evidence->sizes,
                       .least_share =
                           rule->required && evidence->answer_is_wrong ? SHARE_DESPITE_SLIP : 1};
        *LIST_ADD(arena, result.checks) = judge_check(check, scope, arena);
    }
    const CheckResult *decisive =
        first_with(&result, OUTCOME_UNMET) ?: first_with(&result, OUTCOME_MET);
    if (decisive) {
        result.outcome = decisive->outcome;
        result.message = decisive->message;
    }
    return result;
}

RuleResults rules_judge(const Assignment *assignment, const Evidence *evidence, Arena *arena) {
    RuleResults results = {0};
    FOR_EACH (rule, assignment->rules)
        *LIST_ADD(arena, results) = judge_rule(rule, evidence, arena);
    return results;
}

const RuleResult *rules_first_unmet(RuleResults rules) {
    FOR_EACH (rule, rules)
        if (rule->outcome == OUTCOME_UNMET)
            return rule;
    return NULL;
}

bool rules_required_hold(RuleResults rules) {
    FOR_EACH (rule, rules)
        if (rule->outcome == OUTCOME_UNMET && rule->required)
            return false;
    return true;
}
