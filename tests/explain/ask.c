// Compiles a program once and asks many questions of it, where `wb test` would compile it for each.
//
//   ask ASSIGNMENT FILE QUESTIONS
//
// QUESTIONS is a JSON file: {"NAME": {"data": DIR, "variant": ..., "secret": true, "trace": "",
// "thread": "3", ...}, ...}. It prints {"NAME": {"record": ..., "text": ..., "page": ...}, ...}.
#include "commands/inquiry_options.h"
#include "commands/options.h"
#include "judge/test.h"
#include "present/page.h"
#include "present/terminal.h"
#include "record/record_json.h"

static const char *option(const cJSON *question, const char *key) {
    return cJSON_GetStringValue(json_get(question, key));
}

static void present(const Record *record, cJSON *answer) {
    OWNED char *text = NULL;
    size_t size;
    FILE *out = allocated(open_memstream(&text, &size));
    terminal_summary(out, record);
    fclose(out);
    OWNED char *page = page_html(record);
    json_set(answer, "record", record_to_json(record));
    json_set_string(answer, "text", text);
    json_set_string(answer, "page", page);
}

static bool ask(TestPlan plan, const Program *program, const cJSON *question, cJSON *answer,
                Failure *failure) {
    OWNED_DATASETS datasets = {0};
    if (!datasets_open(plan.assignment, json_text(question, "data"), &datasets, failure))
        return false;
    Inquiry inquiry = inquiry_from_options(&(InquiryOptions){
        option(question, "trace"), option(question, "kernel"), option(question, "launch"),
        option(question, "block"), option(question, "thread"), option(question, "element")});
    inquiry.is_secret = json_flag(question, "secret");
    OWNED char *variant = text_format("WB_VARIANT=%s", json_text(question, "variant"));
    plan.datasets = &datasets;
    plan.inquiry = &inquiry;
    plan.environment = (const char *[]){variant, NULL};
    OWNED_RECORD *record = test_program(&plan, program);
    present(record, answer);
    return true;
}

int main(int argc, char **argv) {
    Failure failure;
    OWNED_ASSIGNMENT assignment = {0};
    Machine machine;
    if (argc != 4)
        return EXIT_TROUBLE;
    OWNED_JSON *questions = json_read(argv[3], &failure);
    if (!questions || !assignment_load(argv[1], &assignment, &failure) ||
        !machine_find(DEVICE_CPU, &machine, &failure))
        return report_failure(&failure);
    OWNED_PROGRAM program = compile(&machine, &SUBMISSION_OF(.path = argv[2]), SANDBOX_OPEN);
    const TestPlan plan = {.assignment = &assignment, .machine = &machine, .for_page = true};
    OWNED_JSON *answers = cJSON_CreateObject();
    const cJSON *question;
    cJSON_ArrayForEach (question, questions)
        if (!ask(plan, &program, question, json_set_object(answers, question->string), &failure))
            return report_failure(&failure);
    OWNED char *text = json_print(answers);
    fputs(text, stdout);
    return 0;
}
