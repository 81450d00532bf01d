// The virtual GPU's report, from text to structs and to folded findings.
#include "judge/reports.h"
#include "record/checks_json.h"
#include "record/fold.h"
#include "support/text.h"

#include "unit.h"

static Place places[] = {{"/build/a.cu", 2, NULL}, {"/build/a.cu", 3, NULL}};
static Finding race = {"race", SEVERITY_ERROR, "Two threads write.", "Add a barrier.",
                       4,      {places, 2}};
static LaunchShape shape = {{4, 1, 1}, {64, 1, 1}, 0, 1};
static LineCounts line = {{"/build/a.cu", 2, NULL}, {.of = {[COUNTER_FLOPS] = 9}}};
static Kernel kernel = {
    .name = "add", .counts.of = {[COUNTER_FLOPS] = 9}, .shapes = {&shape, 1}, .lines = {&line, 1}};
static const Checks SAMPLE = {.reported = true,
                              .findings = {&race, 1},
                              .kernels = {&kernel, 1},
                              .copied_bytes = {[COPY_TO_HOST] = 12},
                              .streams = 1};

static cJSON *report_of(const Checks *checks) {
    cJSON *report = cJSON_CreateObject();
    json_set_number(report, "format", 1);
    checks_to_json(checks, report);
    return report;
}

static DeviceReport parse(const cJSON *report, const Sources *sources, Arena *arena) {
    OWNED char *text = json_print(report);
    return reports_parse_device(text, sources, arena);
}

TEST(reads_what_was_written_and_quotes_the_source) {
    OWNED_ARENA arena = {0};
    OWNED_JSON *report = report_of(&SAMPLE);
    DeviceReport read = parse(report, NULL, &arena);
    OWNED_JSON *again = report_of(&read.checks);
    assert_true(cJSON_Compare(report, again, true));

    Source source = {"a.cu", "one\n\t two"};
    read = parse(report, &(Sources){&source, 1}, &arena);
    const Place *quoted = read.checks.findings.items[0].locations.items;
    assert_string_equal(quoted[0].file, "a.cu");
    assert_string_equal(quoted[0].text, "two");
    assert_null(quoted[1].text); // past the last line
}

static void assert_damaged(const cJSON *report) {
    OWNED_ARENA arena = {0};
    DeviceReport read = parse(report, NULL, &arena);
    assert_false(read.checks.reported);
    assert_contains(read.problem, "damaged");
}

// Takes each key of `object` away in turn, and then gives it values of other types.
static void damage_each_key(cJSON *report, cJSON *object, const char *optional_key) {
    OWNED_JSON *original = cJSON_Duplicate(object, true);
    const cJSON *value;
    cJSON_ArrayForEach (value, original) {
        cJSON_DeleteItemFromObject(object, value->string);
        if (strcmp(value->string, optional_key) != 0)
            assert_damaged(report);
        json_set(object, value->string, cJSON_CreateNull());
        assert_damaged(report);
        json_set(object, value->string,
                 cJSON_IsString(value) ? cJSON_CreateNumber(7) : cJSON_CreateString("7"));
        assert_damaged(report);
        json_set(object, value->string, cJSON_Duplicate(value, true));
    }
    OWNED_ARENA arena = {0};
    assert_true(parse(report, NULL, &arena).checks.reported);
}

TEST(a_missing_or_mistyped_key_is_never_a_zero) {
    OWNED_JSON *report = report_of(&SAMPLE);
    damage_each_key(report, report, "");
    damage_each_key(report, json_get(report, "copies"), "");
    cJSON *finding = json_get(report, "findings")->child;
    damage_each_key(report, finding, "cause");
    damage_each_key(report, json_get(finding, "locations")->child, "");
    cJSON *first_kernel = json_get(report, "kernels")->child;
    damage_each_key(report, first_kernel, "");
    damage_each_key(report, json_get(first_kernel, "shapes")->child, "");
    damage_each_key(report, json_get(first_kernel, "lines")->child, "flops");
    json_set_string(finding, "severity", "Error");
    assert_damaged(report);
}

TEST(a_report_that_was_cut_short_is_damaged) {
    OWNED_JSON *report = report_of(&SAMPLE);
    OWNED char *text = cJSON_PrintUnformatted(report);
    for (size_t length = strlen(text); length-- > 0;) {
        OWNED_ARENA arena = {0};
        text[length] = '\0';
        assert_non_null(reports_parse_device(text, NULL, &arena).problem);
    }
}

TEST(texts_cannot_drive_a_terminal) {
    OWNED_ARENA arena = {0};
    OWNED_JSON *report = report_of(&SAMPLE);
    json_set_string(json_get(report, "findings")->child, "message", "\033[2J\xff");
    assert_string_equal(parse(report, NULL, &arena).checks.findings.items[0].message,
                        "\uFFFD[2J\uFFFD");
}

TEST(an_error_after_many_warnings_is_kept_and_comes_first) {
    enum { COUNT = 3000 };
    OWNED_ARENA arena = {0};
    Checks many = {.reported = true};
    for (int i = 1; i <= COUNT; i++) {
        Finding *finding = LIST_ADD(&arena, many.findings);
        *finding = (Finding){"api", i < COUNT ? SEVERITY_WARNING : SEVERITY_ERROR, "", "", 1, {0}};
        *LIST_ADD(&arena, finding->locations) = (Place){.file = "a.cu", .line = i};
    }
    OWNED_JSON *report = report_of(&many);
    Checks read = parse(report, NULL, &arena).checks;
    assert_true(checks_have_error(&read));
    FoldedFindings folded = findings_of_run(&read, &arena);
    assert_int_equal(folded.count, 100);
    assert_int_equal(folded.items[0].first->locations.items[0].line, COUNT);
}

TEST(repeats_fold_across_datasets) {
    Finding harmless = race, elsewhere = race;
    harmless.severity = SEVERITY_WARNING;
    elsewhere.locations.count = 1;
    Finding second[] = {race, elsewhere, race};
    CaseResult cases[] = {{.name = "0", .checks.findings = {&harmless, 1}},
                          {.name = "1", .checks.findings = {&race, 1}},
                          {.name = "2", .checks.findings = {second, COUNT_OF(second)}}};
    Record record = {.cases = {cases, COUNT_OF(cases)}};
    OWNED_ARENA arena = {0};

    FoldedFindings bugs = findings_of_record(&record, &arena);
    assert_int_equal(bugs.count, 2);
    assert_int_equal(bugs.items[0].count, 12);
    OWNED char *datasets = folded_datasets(&bugs.items[0]);
    assert_string_equal(datasets, "datasets 1, 2");
    assert_ptr_equal(bugs.items[1].first, &second[1]);

    FoldedFindings kinds = findings_by_kind(&record, &arena);
    assert_int_equal(kinds.count, 2);
    assert_int_equal(kinds.items[0].count, 16);
    assert_ptr_equal(kinds.items[1].first, &harmless);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_what_was_written_and_quotes_the_source),
        cmocka_unit_test(a_missing_or_mistyped_key_is_never_a_zero),
        cmocka_unit_test(a_report_that_was_cut_short_is_damaged),
        cmocka_unit_test(texts_cannot_drive_a_terminal),
        cmocka_unit_test(an_error_after_many_warnings_is_kept_and_comes_first),
        cmocka_unit_test(repeats_fold_across_datasets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
