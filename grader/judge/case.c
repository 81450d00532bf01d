#include "judge/case.h"

#include "assignment/sizes.h"
#include "judge/answer.h"
#include "judge/execute.h"
#include "judge/reports.h"
#include "judge/rules.h"

#include <math.h>

// An assignment's time limit is for its own small datasets. Larger ones get more, at several times
// what the virtual GPU needs.
static const double SECONDS_PER_VALUE = 1e-5, SECONDS_PER_FLOP = 5e-8;
static const double GPU_START_SECONDS = 5, GPU_SECONDS_PER_VALUE = 1e-6;

static double time_limit(const Assignment *assignment, const cJSON *sizes, bool on_gpu) {
    double values = dataset_values(sizes), flops = dataset_work(assignment, sizes, "flops");
    double more = on_gpu ? GPU_START_SECONDS + values * GPU_SECONDS_PER_VALUE
                         : values * SECONDS_PER_VALUE + flops * SECONDS_PER_FLOP;
    return assignment->time_limit + floor(more);
}

static Execution run(const TestPlan *plan, const Program *program, const Dataset *dataset,
                     const cJSON *sizes, bool on_gpu) {
    return execute(plan, dataset,
                   &(Launch){
                       .executable = on_gpu ? program->gpu_exe : program->virtual_exe,
                       .on_gpu = on_gpu,
                       .time_limit = time_limit(plan->assignment, sizes, on_gpu),
                       .sources = &program->sources,
                       .values = (size_t)dataset_values(sizes),
                   });
}

static Status judge_without_answer(const Assignment *assignment, int exit_code, cJSON *result) {
    if (!assignment->wants_answer) {
        json_set_text(result, "message",
                      exit_code ? "It exited with status %d." : "It ran to its end.", exit_code);
        return exit_code ? STATUS_CRASHED : STATUS_PASSED;
    }
    if (exit_code)
        json_set_text(result, "message", "It exited with status %d before it called wbSolution.",
                      exit_code);
    else
        json_set_text(result, "message",
                      "It never called wbSolution, so there is no answer to judge. What a program "
                      "prints does not count.");
    return STATUS_NO_SOLUTION;
}

// libwb's report gets the verdict that it would have had, given the expected file.
static void keep_report(Execution *execution, Status status, cJSON *result) {
    if (!execution->report)
        return;
    json_set(execution->report, "solution_exists", cJSON_CreateBool(execution->answer != NULL));
    if (execution->answer && (status == STATUS_PASSED || status == STATUS_WRONG_ANSWER)) {
        cJSON *solution = cJSON_CreateObject();
        json_set(solution, "correctq", cJSON_CreateBool(status == STATUS_PASSED));
        json_set_text(solution, "message", "%s", json_text(result, "message"));
        json_set(execution->report, "solution", solution);
    }
    json_set(result, "report", execution->report);
    execution->report = NULL;
}

static Status judge_execution(const TestPlan *plan, const Dataset *dataset, Execution *execution,
                              cJSON *result) {
    Status status = execution->status;
    if (status != STATUS_PASSED)
        json_set_text(result, "message", "%s", execution->message);
    else if (plan->assignment->wants_answer && execution->answer)
        status = answer_judge(plan->assignment, dataset, execution->answer, plan->for_page, result);
    else
        status = judge_without_answer(plan->assignment, execution->exit_code, result);
    json_set(result, "solution_exists", cJSON_CreateBool(execution->answer != NULL));
    json_set_text(result, "output", "%s", execution->output);
    keep_report(execution, status, result);
    return status;
}

// After a real GPU gave the answer. If the virtual one cannot finish, a right answer has no marks
// for method yet: that is the program's fault only where an error was found.
static Status add_virtual_checks(Execution *checked, Status status, cJSON *result) {
    reports_move_checks(checked->checks, result);
    if (status == checked->status && status != STATUS_PASSED)
        json_set_text(result, "message", "%s", checked->message); // it knows the line
    if (status != STATUS_PASSED || checked->status == STATUS_PASSED ||
        (checked->status == STATUS_CRASHED && reports_have_error(result)))
        return status;
    json_set_text(
        result, "message",
        "The answer is right on the real GPU, but the virtual GPU could not check the method. %s",
        checked->message);
    return checked->status == STATUS_GRADER_ERROR ? STATUS_GRADER_ERROR : STATUS_UNSUPPORTED;
}

static Status judge_method(const Assignment *assignment, const cJSON *sizes, cJSON *result) {
    json_set(result, "rules", rules_judge(assignment->rules, result, sizes));
    const cJSON *rule, *unmet = NULL;
    bool counted = true;
    cJSON_ArrayForEach (rule, json_get(result, "rules")) {
        if (json_is(rule, "status", "unmet")) {
            unmet = unmet ?: rule;
            counted &= !json_flag(rule, "required");
        }
    }
    json_set(result, "counted", cJSON_CreateBool(counted));
    if (reports_have_error(result)) {
        json_set_text(result, "message", "%s, but the virtual GPU found an error.",
                      assignment->wants_answer ? "The answer is right" : "It ran to its end");
        return STATUS_DEFECT;
    }
    if (unmet)
        json_set_text(result, "message", "The rule \"%s\" is unmet: %s.", json_text(unmet, "name"),
                      json_text(unmet, "message"));
    return unmet ? STATUS_RULE_UNMET : STATUS_PASSED;
}

static Status judge(const TestPlan *plan, const Program *program, const Dataset *dataset,
                    cJSON *result) {
    Failure failure;
    OWNED_JSON *sizes = dataset_sizes(plan->assignment, dataset, &failure);
    if (!sizes) {
        json_set_text(result, "message", "The dataset cannot be read: %s", failure.message);
        return STATUS_GRADER_ERROR;
    }
    OWNED_EXECUTION execution = run(plan, program, dataset, sizes, plan->machine->on_gpu);
    Status status = judge_execution(plan, dataset, &execution, result);
    reports_move_checks(execution.checks, result);
    if (plan->machine->on_gpu && status != STATUS_GRADER_ERROR) {
        OWNED_EXECUTION checked = run(plan, program, dataset, sizes, false);
        status = add_virtual_checks(&checked, status, result);
    }
    if (status == STATUS_WRONG_ANSWER && json_get(result, "copies") &&
        !json_length(result, "kernels"))
        json_set_text(result, "message", "%s No kernel ran.", json_text(result, "message"));
    return status == STATUS_PASSED ? judge_method(plan->assignment, sizes, result) : status;
}

cJSON *case_skipped(const Dataset *dataset) {
    cJSON *result = allocated(cJSON_CreateObject());
    json_set_text(result, "name", "%s", dataset->name);
    json_set_text(result, "label", "%s", json_text(dataset->details, "label"));
    json_set_text(result, "status", "%s", status_name(STATUS_SKIPPED));
    json_set_text(result, "message", "Not run, after an earlier dataset.");
    json_set(result, "solution_exists", cJSON_CreateFalse());
    json_set(result, "counted", cJSON_CreateFalse());
    json_set(result, "report", cJSON_CreateNull());
    reports_move_checks(NULL, result);
    return result;
}

cJSON *case_test(const TestPlan *plan, const Program *program, const Dataset *dataset) {
    cJSON *result = case_skipped(dataset);
    Status status = judge(plan, program, dataset, result);
    json_set_text(result, "status", "%s", status_name(status));
    OWNED char *name = text_shell_word(dataset->name);
    if (plan->repeat)
        json_set_text(result, "repeat", "%s --case %s", plan->repeat, name);
    return result;
}
