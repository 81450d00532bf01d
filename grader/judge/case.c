#include "judge/case.h"

#include "judge/answer.h"
#include "judge/rules.h"

// One dataset while it is being judged.
typedef struct {
    Trial trial;
    LargestCase *largest;
    Arena *arena;
    CaseResult result;
    Precedent precedent;
} Case;

static void run_largest(const TestPlan *plan, const Program *program, LargestCase *largest);

static __attribute__((format(printf, 3, 4))) void set_status(Case *current, Status status,
                                                             const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED char *message = text_vformat(format, arguments);
    va_end(arguments);
    current->result.status = status;
    current->result.message = arena_text(current->arena, "%s", message);
}

static void set_machine_failure(Case *current, const char *context, const char *cause) {
    set_status(current, STATUS_GRADER_ERROR, "%s%s", context, cause);
    current->result.machine_failed = true;
}

// What the run left is kept in the case's arena, so that the result can point to it.
static Execution run(Case *current, bool on_gpu) {
    const char *const *options = method_device_options(current->trial.plan->assignment);
    Execution execution = trial_run(&current->trial, on_gpu, options);
    arena_adopt(current->arena, &execution.arena);
    return execution;
}

static void judge_answer(Case *current, const Execution *execution) {
    const TestPlan *plan = current->trial.plan;
    AnswerResult *answer = &current->result.answer;
    Failure failure;
    if (answer_judge(plan->assignment, current->trial.dataset, execution, plan->for_page, answer,
                     current->arena, &failure))
        set_status(current, answer->correct ? STATUS_PASSED : STATUS_WRONG_ANSWER, "%s",
                   answer->message);
    else
        set_machine_failure(current, "", failure.message);
}

static void judge_without_answer(Case *current, int exit_code) {
    bool wants_answer = current->trial.plan->assignment->wants_answer;
    if (!wants_answer && exit_code == 0)
        set_status(current, STATUS_PASSED, "It ran to its end.");
    else if (!wants_answer)
        set_status(current, STATUS_CRASHED, "It exited with status %d.", exit_code);
    else if (exit_code == 0)
        set_status(current, STATUS_NO_SOLUTION,
                   "It never called wbSolution, so there is no answer to judge. What a program "
                   "prints does not count.");
    else
        set_status(current, STATUS_NO_SOLUTION,
                   "It exited with status %d before it called wbSolution.", exit_code);
}

static void judge_execution(Case *current, const Execution *execution) {
    CaseResult *result = &current->result;
    result->solution_exists = execution->answer != NULL;
    result->output = execution->output;
    result->journal = execution->journal;
    result->checks = execution->checks;
    result->machine_failed = execution->machine_failed;
    if (execution->status != STATUS_PASSED)
        set_status(current, execution->status, "%s", execution->message);
    else if (current->trial.plan->assignment->wants_answer && execution->answer)
        judge_answer(current, execution);
    else
        judge_without_answer(current, execution->exit_code);
}

// The loader ends a program that it cannot start with this status. So can the program itself, but
// then it does the same on the virtual GPU.
static bool failed_to_start(const Execution *real, const Execution *checked) {
    return real->status == STATUS_PASSED && real->exit_code == EXIT_NOT_STARTED &&
           !real->journal.exists && checked->exit_code != EXIT_NOT_STARTED;
}

// After a real GPU gave the answer. If the virtual one cannot finish, a right answer has no marks
// for method yet: that is the program's fault only where an error was found.
static void check_on_virtual_gpu(Case *current, const Execution *real, const Execution *checked) {
    CaseResult *result = &current->result;
    result->checks = checked->checks;
    if (failed_to_start(real, checked)) {
        set_machine_failure(current, "It could not be started on the real GPU: ", real->output);
        return;
    }
    if (result->status != STATUS_PASSED) {
        if (checked->status == result->status)
            result->message = checked->message; // it knows the line
        return;
    }
    bool crashed_by_own_bug =
        checked->status == STATUS_CRASHED && checks_have_error(&checked->checks);
    if (checked->status == STATUS_PASSED || crashed_by_own_bug)
        return;
    result->machine_failed = checked->machine_failed;
    set_status(
        current, checked->status == STATUS_GRADER_ERROR ? STATUS_GRADER_ERROR : STATUS_UNSUPPORTED,
        "The answer is right on the real GPU, but the virtual GPU could not check the method. %s",
        checked->message);
}

// A program that fell short after something here stood in its way may be right on its author's
// machine, so it gets no score.
static void excuse_if_hindered(Case *current, const Execution *execution) {
    CaseResult *result = &current->result;
    if (!status_is_students_fault(result->status))
        return;
    // Without host memory a program crashes or gives up, and the virtual GPU says so itself. Only
    // NVIDIA's driver fails quietly, and leaves a wrong answer.
    bool may_lack_memory = result->status == STATUS_CRASHED ||
                           result->status == STATUS_NO_SOLUTION ||
                           current->trial.plan->machine->on_gpu;
    if (execution->hindrance == SANDBOX_REFUSED_CALL) {
        set_status(current, STATUS_UNSUPPORTED, "%s %s", execution->hindrance_cause,
                   result->message);
    } else if (execution->hindrance == SANDBOX_MEMORY_CAPPED && may_lack_memory) {
        set_status(current, STATUS_GRADER_ERROR, "%s %s", execution->hindrance_cause,
                   result->message);
        result->machine_failed = true;
    }
}

// `checked` is the run on the virtual GPU.
static void judge_method(Case *current, const Execution *checked) {
    const TestPlan *plan = current->trial.plan;
    CaseResult *result = &current->result;
    Baseline baseline = {&current->trial, checked, result->answer.correct};
    const bool has_answer = plan->machine->on_gpu ? baseline_of(&current->trial, checked, &baseline)
                                                  : result->answer.compared;
    if (has_answer)
        what_if_junk_differed(&baseline, &result->checks, current->arena);
    const Precedent *largest = NULL;
    if (result->status == STATUS_PASSED && method_needs_precedent(&current->trial)) {
        run_largest(plan, current->trial.program, current->largest);
        largest = &current->largest->precedent;
    }
    if (has_answer || result->status == STATUS_PASSED)
        current->precedent = method_judge(&baseline, largest, result, current->arena);
    if (result->status != STATUS_PASSED)
        return;
    const RuleResult *unmet = rules_first_unmet(result->rules);
    if (checks_have_error(&result->checks))
        set_status(current, STATUS_DEFECT, "%s, but %s found an error.",
                   plan->assignment->wants_answer ? "The answer is right" : "It ran to its end",
                   plan->machine->toolchain == TOOLCHAIN_CUDA ? "the virtual GPU" : "wb");
    else if (unmet)
        set_status(current, STATUS_RULE_UNMET, "The rule \"%s\" is unmet: %s.", unmet->name,
                   unmet->message);
}

static void judge(Case *current) {
    const bool on_gpu = current->trial.plan->machine->on_gpu;
    CaseResult *result = &current->result;
    Failure failure;
    if (!trial_open(&current->trial, &failure)) {
        set_machine_failure(current, "The dataset cannot be read: ", failure.message);
        return;
    }
    OWNED_EXECUTION execution = run(current, on_gpu);
    judge_execution(current, &execution);
    OWNED_EXECUTION checked = {0};
    if (on_gpu && result->status != STATUS_GRADER_ERROR) {
        checked = run(current, false);
        check_on_virtual_gpu(current, &execution, &checked);
    }
    bool ran_no_kernel = current->trial.plan->machine->toolchain == TOOLCHAIN_CUDA
                             ? result->checks.reported && result->checks.kernels.count == 0
                             : result->checks.lineage.all_kernels.count == 0;
    if (result->status == STATUS_WRONG_ANSWER && ran_no_kernel)
        set_status(current, STATUS_WRONG_ANSWER, "%s No kernel ran.", result->message);
    if (result->status != STATUS_PASSED)
        excuse_if_hindered(current, &execution);
    if (result->status == STATUS_PASSED || result->status == STATUS_WRONG_ANSWER)
        judge_method(current, on_gpu ? &checked : &execution);
}

CaseResult case_skipped(const Dataset *dataset, Arena *arena) {
    return (CaseResult){
        .name = arena_text(arena, "%s", dataset->name),
        .label = arena_text(arena, "%s", dataset->label),
        .status = STATUS_SKIPPED,
        .message = "Not run, after an earlier dataset.",
    };
}

static Case run_case(const TestPlan *plan, const Program *program, const Dataset *dataset,
                     LargestCase *largest, Arena *arena) {
    Case current = {.trial = {.plan = plan, .program = program, .dataset = dataset},
                    .largest = largest,
                    .arena = arena,
                    .result = case_skipped(dataset, arena)};
    judge(&current);
    OWNED char *name = text_shell_word(dataset->name);
    if (plan->repeat)
        current.result.repeat = arena_text(arena, "%s --case %s", plan->repeat, name);
    return current;
}

static void run_largest(const TestPlan *plan, const Program *program, LargestCase *largest) {
    pthread_mutex_lock(&largest->lock);
    if (!largest->has_run) {
        Case ran = run_case(plan, program, plan->datasets->largest, largest, &largest->arena);
        largest->result = ran.result;
        largest->precedent = ran.precedent;
        largest->has_run = true;
    }
    pthread_mutex_unlock(&largest->lock);
}

CaseResult case_test(const TestPlan *plan, const Program *program, const Dataset *dataset,
                     LargestCase *largest, Arena *arena) {
    if (dataset != plan->datasets->largest)
        return run_case(plan, program, dataset, largest, arena).result;
    run_largest(plan, program, largest);
    return largest->result;
}
