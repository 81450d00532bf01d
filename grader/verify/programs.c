// Checks of an assignment's solution, skeleton and mistakes.
#include "present/digest.h"
#include "support/files.h"
#include "verify/edit.h"
#include "verify/verify.h"

enum { LARGEST_FILE = 8 << 20 };

static bool describe(const cJSON *record, const char *wanted, Failure *note) {
    Status status = digest_status(record);
    const cJSON *result = status == STATUS_PASSED ? NULL : digest_first_case(record, status);
    OWNED_JSON *findings = digest_findings(record);
    const cJSON *place = cJSON_GetArrayItem(json_get(findings->child, "locations"), 0);
    OWNED char *finding = place ? text_format("line %.0f: %s\n", json_number(place, "line"),
                                              json_text(findings->child, "message"))
                                : text_copy("");
    return fail(note, "%s, but gets %s%s%s\n%s\n%s%.1000s", wanted, json_text(record, "status"),
                result ? " on dataset " : "", json_text(result, "name"),
                json_text(record, "message"), finding,
                result ? "" : json_text(record, "compiler_output"));
}

static bool check_applies(const cJSON *record, int rule, int check) {
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(record, "cases")) {
        const cJSON *checks =
            json_get(cJSON_GetArrayItem(json_get(result, "rules"), rule), "checks");
        if (json_is(cJSON_GetArrayItem(checks, check), "status", "met"))
            return true;
    }
    return false;
}

bool verify_solution(const TestPlan *plan, const char *file, Failure *note) {
    OWNED_JSON *record = test_submission(plan, &(Submission){.file = file});
    if (digest_status(record) != STATUS_PASSED)
        return describe(record, "must pass", note);
    const cJSON *rules = plan->assignment->rules;
    for (int rule = 0; rule < cJSON_GetArraySize(rules); rule++)
        for (int check = 0; check < json_length(cJSON_GetArrayItem(rules, rule), "checks"); check++)
            if (!check_applies(record, rule, check))
                return fail(note, "passes, but \"rules[%d].checks[%d]\" applies to no dataset",
                            rule, check);
    return note_that(note, "passes on the %s", plan->machine->device_name);
}

static bool while_passing(const cJSON *result, void *context) {
    (void)context;
    return digest_status(result) == STATUS_PASSED;
}

bool verify_skeleton(const TestPlan *plan, const char *file, Failure *note) {
    TestPlan short_plan = *plan;
    short_plan.on_case = while_passing;
    OWNED_JSON *record = test_submission(&short_plan, &(Submission){.file = file});
    Status status = digest_status(record);
    if (status <= STATUS_COMPILE_ERROR)
        return describe(record, "must compile and run", note);
    if (status == STATUS_PASSED && plan->assignment->wants_answer)
        return fail(note, "passes as it is, so it leaves nothing to write");
    return note_that(note, "compiles, and gets %s", status_name(status));
}

static bool until_caught(const cJSON *result, void *statuses) {
    return !strings_contain(statuses, json_text(result, "status"));
}

static bool is_caught(const TestPlan *plan, const Submission *submission, Strings *statuses,
                      Failure *note) {
    TestPlan short_plan = *plan;
    short_plan.on_case = until_caught;
    short_plan.context = statuses;
    OWNED_JSON *record = test_submission(&short_plan, submission);
    const cJSON *result;
    cJSON_ArrayForEach (result, json_get(record, "cases"))
        if (!until_caught(result, statuses))
            return note_that(note, "%s on dataset %s", json_text(result, "status"),
                             json_text(result, "name"));
    if (!until_caught(record, statuses))
        return note_that(note, "%s", json_text(record, "status"));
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
