// Checks of an assignment's solution, skeleton and mistakes.
#include "record/fold.h"
#include "support/files.h"
#include "verify/edit.h"
#include "verify/verify.h"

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
    OWNED_RECORD *record = test_submission(plan, &(Submission){.file = file});
    if (record->status != STATUS_PASSED)
        return describe(record, "must pass", note);
    const Assignment *assignment = plan->assignment;
    for (size_t rule = 0; rule < assignment->rules.count; rule++)
        for (size_t check = 0; check < assignment->rules.items[rule].checks.count; check++)
            if (!check_applies(record, rule, check))
                return fail(note, "passes, but \"rules[%zu].checks[%zu]\" applies to no dataset",
                            rule, check);
    return note_that(note, "passes on the %s", plan->machine->device_name);
}

static bool while_passing(const CaseResult *result, void *context) {
    (void)context;
    return result->status == STATUS_PASSED;
}

bool verify_skeleton(const TestPlan *plan, const char *file, Failure *note) {
    TestPlan short_plan = *plan;
    short_plan.on_case = while_passing;
    OWNED_RECORD *record = test_submission(&short_plan, &(Submission){.file = file});
    Status status = record->status;
    if (status == STATUS_COMPILE_ERROR || status_is_ours(status))
        return describe(record, "must compile and run", note);
    if (status == STATUS_PASSED && plan->assignment->wants_answer)
        return fail(note, "passes as it is, so it leaves nothing to write");
    return note_that(note, "compiles, and gets %s", status_name(status));
}

static bool until_caught(const CaseResult *result, void *statuses) {
    return !strings_contain(statuses, status_name(result->status));
}

static bool is_caught(const TestPlan *plan, const Submission *submission, Strings *statuses,
                      Failure *note) {
    TestPlan short_plan = *plan;
    short_plan.on_case = until_caught;
    short_plan.context = statuses;
    OWNED_RECORD *record = test_submission(&short_plan, submission);
    FOR_EACH (result, record->cases)
        if (strings_contain(statuses, status_name(result->status)))
            return note_that(note, "%s on dataset %s", status_name(result->status), result->name);
    if (strings_contain(statuses, status_name(record->status)))
        return note_that(note, "%s", status_name(record->status));
    OWNED char *expected = strings_join(statuses, " or ");
    OWNED char *wanted = text_format("must get %s", expected);
    return describe(record, wanted, note);
}

bool verify_mistake(const TestPlan *plan, const char *file, const char *solution, Failure *note) {
    OWNED char *text = file_read(file, LARGEST_FILE, NULL, note);
    OWNED_STRINGS statuses = {0};
    if (!text || !edit_read_expected(text, &statuses, note))
        return false;
    if (!text_ends_with(file, ".edit"))
        return is_caught(plan, &(Submission){.file = file}, &statuses, note);
    if (!solution)
        return fail(note, "it changes the solution, and there is none");
    OWNED char *original = file_read(solution, LARGEST_FILE, NULL, note);
    OWNED char *changed = original ? edit_apply(original, text, note) : NULL;
    return changed &&
           is_caught(plan, &(Submission){.file = solution, .text = changed}, &statuses, note);
}
