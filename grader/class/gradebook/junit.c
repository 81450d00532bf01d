// JUnit XML: a suite for each student, and a test for each dataset and each mark for method.
#include "class/gradebook/gradebook.h"

#include "present/html.h"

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

static Status status_of_mark(const StoredMark *mark) {
    if (mark->outcome != OUTCOME_UNMET)
        return mark->outcome == OUTCOME_MET ? STATUS_PASSED : STATUS_SKIPPED;
    return mark->kind == MARK_RULE ? STATUS_RULE_UNMET : STATUS_DEFECT;
}

static void add_tests(Suite *suite, const StoredResult *result) {
    FOR_EACH (item, result->cases) {
        OWNED char *name = text_format("dataset %s", item->name);
        add_test(suite, name, item->status, item->message);
    }
    if (result->status != STATUS_PASSED && !suite->failures && !suite->errors)
        add_test(suite, "submission", result->status, result->message);
    FOR_EACH (mark, result->marks)
        if (mark->kind != MARK_ANSWERS)
            add_test(suite, mark->name, status_of_mark(mark), mark->message);
}

static void print_scores(FILE *out, const Grade *grade) {
    if (!grade->has_score)
        return;
    fprintf(out, "    <properties><property name=\"score\" value=\"%.10g\"/>", grade->score);
    if (result_has_score(grade->result))
        fprintf(out, "<property name=\"machine_score\" value=\"%.10g\"/>", grade->result->score);
    fputs("</properties>\n", out);
}

static void print_suite(FILE *out, const Grade *grade) {
    OWNED char *tests = NULL;
    size_t size;
    Suite suite = {.out = allocated(open_memstream(&tests, &size)), .grade = grade};
    if (grade->student->is_missing)
        add_test(&suite, "submission", STATUS_SKIPPED, "");
    else
        add_tests(&suite, grade->result);
    fclose(suite.out);
    html_print(out,
               "  <testsuite name=\"%s\" tests=\"%d\" failures=\"%d\" errors=\"%d\" "
               "skipped=\"%d\">\n",
               grade->student->key, suite.tests, suite.failures, suite.errors, suite.skipped);
    print_scores(out, grade);
    fprintf(out, "%s  </testsuite>\n", tests);
}

void print_junit(FILE *out, const Gradebook *book) {
    html_print(out, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"%s\">\n",
               book->assignment->name);
    FOR_EACH (grade, book->grades)
        print_suite(out, grade);
    fputs("</testsuites>\n", out);
}
