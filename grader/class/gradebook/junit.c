// JUnit XML: a suite for each student, and a test for each dataset and each mark for method.
#include "class/gradebook/gradebook.h"

#include "present/html.h"

#include <string.h>

typedef struct {
    FILE *out;
    const Grade *grade;
    int tests, failures, errors, skipped;
} Suite;

static void add_test(Suite *suite, const char *name, Status status, const char *message) {
    suite->tests++;
    html_print(suite->out, "    <testcase classname=\"%s\" name=\"%s\"", suite->grade->student->key,
               name);
    if (status == STATUS_PASSED) {
        fputs("/>\n", suite->out);
        return;
    }
    if (status == STATUS_SKIPPED) {
        suite->skipped++;
        fputs("><skipped/></testcase>\n", suite->out);
        return;
    }
    bool ours = status_is_ours(status);
    ++*(ours ? &suite->errors : &suite->failures);
    html_print(suite->out, "><%s type=\"%s\" message=\"%s\"/></testcase>\n",
               ours ? "error" : "failure", status_name(status), message);
}

static Status status_of_mark(const cJSON *mark) {
    const char *status = json_text(mark, "status");
    if (strcmp(status, "unmet") != 0)
        return strcmp(status, "met") == 0 ? STATUS_PASSED : STATUS_SKIPPED;
    return json_is(mark, "kind", "rule") ? STATUS_RULE_UNMET : STATUS_DEFECT;
}

static void add_tests(Suite *suite, const cJSON *result) {
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(result, "cases")) {
        OWNED char *name = text_format("dataset %s", json_text(item, "name"));
        add_test(suite, name, status_named(json_text(item, "status")), json_text(item, "message"));
    }
    if (suite->grade->status != STATUS_PASSED && !suite->failures && !suite->errors)
        add_test(suite, "submission", suite->grade->status, json_text(result, "message"));
    cJSON_ArrayForEach (item, json_get(result, "marks"))
        if (!json_is(item, "kind", "answers"))
            add_test(suite, json_text(item, "name"), status_of_mark(item),
                     json_text(item, "message"));
}

static void print_suite(FILE *out, const Gradebook *book, const Grade *grade) {
    OWNED char *tests = NULL;
    size_t size;
    Suite suite = {.out = allocated(open_memstream(&tests, &size)), .grade = grade};
    OWNED_JSON *result = gradebook_result(book, grade);
    add_tests(&suite, result);
    fclose(suite.out);
    html_print(out,
               "  <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\" "
               "skipped=\"%d\">\n",
               grade->student->key, suite.tests, suite.failures, suite.errors, suite.skipped);
    fprintf(out, "%s  </testsuite>\n", tests);
}

void print_junit(FILE *out, const Gradebook *book) {
    html_print(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"%s\">\n",
               book->assignment->name);
    for (size_t i = 0; i < book->count; i++)
        print_suite(out, book, &book->grades[i]);
    fputs("</testsuites>\n", out);
}
