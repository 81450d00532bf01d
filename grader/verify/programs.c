// Checks of an assignment's solutions, skeleton and mistakes.
#include "record/fold.h"
#include "support/files.h"
#include "verify/expectation.h"
#include "verify/hand_in.h"
#include "verify/verify.h"

#include <string.h>

enum { LARGEST_FILE = 8 << 20 };

// Says what the program got, in place of what was `wanted`, and returns false.
static bool describe(const Record *record, const char *wanted, Failure *note) {
    OWNED_ARENA arena = {0};
    const CaseResult *result =
        record->status == STATUS_PASSED ? NULL : record_first_case(record, record->status);
    const char *dataset = result ? arena_text(&arena, " on dataset %s", result->name) : "";
    FoldedFindings findings = findings_of_record(record, &arena);
    const Finding *first = findings.count > 0 ? findings.items[0].first : NULL;
    const char *finding = "";
    if (first && first->locations.count > 0)
        finding =
            arena_text(&arena, "line %d: %s\n", first->locations.items[0].line, first->message);
    return fail(note, "%s, but gets %s%s\n%s\n%s%.1000s", wanted, status_name(record->status),
                dataset, record->message, finding, result ? "" : record->compiler_output);
}

// Every case of a record that passed has every rule and check.
static bool check_applies(const Record *record, size_t rule, size_t check) {
    FOR_EACH (result, record->cases)
        if (result->rules.items[rule].checks.items[check].outcome == OUTCOME_MET)
            return true;
    return false;
}

bool verify_solution(const TestPlan *plan, const char *file, Failure *note) {
    TestPlan confined = hand_in_confine(plan);
    OWNED_RECORD *record = hand_in_test(&confined, file, note);
    if (!record)
        return false;
    if (record->status != STATUS_PASSED)
        return describe(record, "must pass", note);
    const Assignment *assignment = plan->assignment;
    for (size_t rule = 0; rule < assignment->rules.count; rule++)
        for (size_t check = 0; check < assignment->rules.items[rule].checks.count; check++)
            if (!check_applies(record, rule, check))
                return fail(note, "passes, but \"rules[%zu].checks[%zu]\" applies to no dataset",
                            rule, check);
    OWNED char *work = verify_work(plan, record);
    return note_that(note, "passes on the %s%s", plan->machine->device_name, work);
}

static bool while_passing(const CaseResult *result, void *context) {
    (void)context;
    return result->status == STATUS_PASSED;
}

bool verify_skeleton(const TestPlan *plan, const char *file, Failure *note) {
    TestPlan short_plan = *plan;
    short_plan.on_case = while_passing;
    OWNED_RECORD *record = hand_in_test(&short_plan, file, note);
    if (!record)
        return false;
    Status status = record->status;
    if (status == STATUS_COMPILE_ERROR || status_is_ours(status))
        return describe(record, "must compile and run", note);
    if (status == STATUS_PASSED && plan->assignment->wants_answer)
        return fail(note, "passes as it is, so it leaves nothing to write");
    return note_that(note, "compiles, and gets %s", status_name(status));
}

static bool is_expected(const Expectation *expectation, Status status) {
    FOR_EACH (name, expectation->statuses)
        if (strcmp(*name, status_name(status)) == 0)
            return true;
    return false;
}

// Only a wrong answer has an origin.
static bool until_caught(const CaseResult *result, void *context) {
    const Expectation *expectation = context;
    return !is_expected(expectation, result->status) ||
           (expectation->origin && result->status != STATUS_WRONG_ANSWER);
}

static bool leaves_unmet(const Record *record, const char *rule) {
    FOR_EACH (mark, record->marks)
        if (mark->kind == MARK_RULE && mark->outcome == OUTCOME_UNMET &&
            strcmp(mark->name, rule) == 0)
            return true;
    return false;
}

static bool has_expected_marks(const Record *record, const Expectation *expectation,
                               Failure *note) {
    FOR_EACH (rule, expectation->unmet_rules) {
        OWNED char *wanted = text_format("must leave the rule \"%s\" unmet", *rule);
        if (!leaves_unmet(record, *rule))
            return describe(record, wanted, note);
    }
    const double least = expectation->least_score, most = expectation->most_score;
    if (!expectation->has_score ||
        (record_has_score(record) && record->score >= least && record->score <= most))
        return true;
    OWNED char *range =
        least == most ? text_format("%g", least) : text_format("%g to %g", least, most);
    if (!record_has_score(record))
        return fail(note, "must score %s, but has no score\n%s", range, record->message);
    return fail(note, "must score %s, but scores %g", range, record->score);
}

// Each name for where the shown wrong value came from. A template's is without its arguments.
static void name_origin(const Record *record, Strings *names) {
    const Explanation *explanation = record->shown ? record->shown->explanation : NULL;
    const ValueOrigin *origin = explanation ? explanation->origin : NULL;
    if (!origin)
        return;
    if (origin->match != MATCH_VALUE)
        strings_add(names, "host");
    else if (origin->coverage)
        strings_add(names, "unwritten");
    else if (origin->element.source == SOURCE_LIBRARY && origin->element.writer)
        strings_add(names, "%s", origin->element.writer);
    FOR_EACH (write, origin->writes) {
        const char *kernel = write->thread.launch.kernel;
        strings_add(names, "%.*s", (int)strcspn(kernel, "<"), kernel);
    }
    const char *later = origin->passed_over_by.kernel;
    if (later)
        strings_add(names, "%.*s", (int)strcspn(later, "<"), later);
}

static bool has_expected_origin(const Record *record, const Expectation *expectation,
                                Failure *note) {
    OWNED_STRINGS names = {0};
    name_origin(record, &names);
    if (!expectation->origin || strings_contain(&names, expectation->origin))
        return true;
    OWNED char *found = strings_join(&names, ", ");
    return fail(note, "must give a wrong value whose origin is %s, but %s%s", expectation->origin,
                *found ? "the origin names " : "none has an origin", found);
}

// Judges one variant of a built program.
typedef bool VariantCheck(TestPlan plan, const Program *program, Expectation *expectation,
                          Failure *note);

static bool is_caught(TestPlan plan, const Program *program, Expectation *expectation,
                      Failure *note) {
    if (expectation->statuses.count == 0)
        return fail(note, "it has no line such as \"expect: wrong-answer\"");
    // A score needs every dataset.
    plan.on_case = expectation->has_score ? NULL : until_caught;
    plan.context = expectation;
    plan.inquiry = expectation->origin ? &(Inquiry){0} : NULL;
    OWNED_RECORD *record = test_program(&plan, program);
    const CaseResult *caught = NULL;
    FOR_EACH (result, record->cases)
        if (!caught && is_expected(expectation, result->status))
            caught = result;
    if (!caught && !is_expected(expectation, record->status)) {
        OWNED_STRINGS statuses = {0};
        FOR_EACH (name, expectation->statuses)
            strings_add(&statuses, "%s", *name);
        OWNED char *expected = strings_join(&statuses, " or ");
        OWNED char *wanted = text_format("must get %s", expected);
        return describe(record, wanted, note);
    }
    if (!has_expected_marks(record, expectation, note) ||
        !has_expected_origin(record, expectation, note))
        return false;
    OWNED char *score =
        expectation->has_score ? text_format(", and scores %g", record->score) : text_copy("");
    if (caught)
        return note_that(note, "%s on dataset %s%s", status_name(caught->status), caught->name,
                         score);
    return note_that(note, "%s%s", status_name(record->status), score);
}

static bool passes(TestPlan plan, const Program *program, Expectation *expectation, Failure *note) {
    (void)expectation;
    OWNED_RECORD *record = test_program(&plan, program);
    if (record->status != STATUS_PASSED)
        return describe(record, "must pass", note);
    return note_that(note, "passes");
}

// The file is compiled once, however many variants it holds.
static bool check_variants(const TestPlan *plan, const char *file, const char *solution,
                           VariantCheck *check, Failure *note) {
    OWNED char *text = file_read(file, LARGEST_FILE, NULL, note);
    OWNED_ARENA arena = {0};
    Expectations expectations;
    if (!text || !expectations_read(text, &expectations, &arena, note))
        return false;
    OWNED_PROGRAM program = {0};
    if (!hand_in_compile(plan, file, solution, &program, note))
        return false;
    if (!expectations.items[0].variant)
        return check(*plan, &program, &expectations.items[0], note);

    OWNED_STRINGS names = {0};
    FOR_EACH (expectation, expectations) {
        TestPlan chosen = *plan;
        const char *setting = arena_text(&arena, "WB_VARIANT=%s", expectation->variant);
        chosen.environment = (const char *[]){setting, NULL};
        if (!check(chosen, &program, expectation, note))
            return fail_within(note, "variant %s", expectation->variant);
        strings_add(&names, "%s", expectation->variant);
    }
    OWNED char *all = strings_join(&names, ", ");
    return note_that(note, "%s in each variant: %s", check == passes ? "passes" : "caught", all);
}

bool verify_other_solution(const TestPlan *plan, const char *file, const char *solution,
                           Failure *note) {
    return check_variants(plan, file, solution, passes, note);
}

bool verify_mistake(const TestPlan *plan, const char *file, const char *solution, Failure *note) {
    return check_variants(plan, file, solution, is_caught, note);
}
