#include "class/run/examiner.h"

#include "class/intake/choose.h"
#include "class/intake/work.h"
#include "class/run/doubt.h"
#include "class/run/other_user.h"
#include "judge/execute.h"
#include "support/janitor.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

enum { PROBE_SECONDS = 30 };

bool examiner_choose_mode(Examiner *examiner, bool disposable, Failure *failure) {
    const char *missing = sandbox_unavailable(SANDBOX_CONFINED);
    examiner->mode = missing ? SANDBOX_OTHER_USER : SANDBOX_CONFINED;
    if (missing && !disposable)
        return fail(failure,
                    "students' programs cannot be confined here: %s.\nIf this machine is thrown "
                    "away after grading, run as root and add --disposable.",
                    missing);
    const char *also_missing = sandbox_unavailable(examiner->mode);
    return !also_missing || fail(failure, "--disposable is not enough: %s", also_missing);
}

bool examiner_open_workspace(Examiner *examiner, Failure *failure) {
    return janitor_start(failure) && janitor_admit_sandbox(failure) &&
           (examiner->workspace = folder_make_temporary(failure));
}

// Workers ask side by side. The first generates, and the rest wait for it.
static bool generate_once(const Assignment *assignment, uint64_t seed, const char *folder,
                          Failure *failure) {
    OWNED char *lock_path = text_format("%s.lock", folder);
    OWNED char *draft = text_format("%s.%d", folder, (int)getpid());
    int lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (lock < 0)
        return fail(failure, "cannot write %s: %m", lock_path);
    flock(lock, LOCK_EX);
    bool made = is_folder(folder) ||
                (datasets_generate(assignment, seed, false, draft, failure) &&
                 (rename(draft, folder) == 0 || fail(failure, "cannot make %s: %m", folder)));
    close(lock);
    return made;
}

bool examiner_use_datasets(Examiner *examiner, unsigned round, uint64_t seed, Failure *failure) {
    OWNED char *folder = text_format("%s/datasets-%u", examiner->workspace, round);
    datasets_free(&examiner->datasets);
    return generate_once(examiner->assignment, seed, folder, failure) &&
           datasets_open(examiner->assignment, folder, &examiner->datasets, failure);
}

bool examiner_find_machine(Examiner *examiner, DeviceChoice device, Failure *failure) {
    static const Inquiry ORIGIN_WITHOUT_DATA = {.is_secret = true};
    examiner->plan = (TestPlan){.assignment = examiner->assignment,
                                .datasets = &examiner->datasets,
                                .machine = &examiner->machine,
                                .mode = examiner->mode,
                                .for_page = true,
                                .inquiry = &ORIGIN_WITHOUT_DATA};
    const DeviceNeeds needs = {device, examiner->assignment->flags.architecture,
                               examiner->assignment->gpus, examiner->assignment->toolchain};
    return machine_find_for(needs, &examiner->machine, failure);
}

static bool run_probe(const Examiner *examiner, bool on_gpu, Failure *failure) {
    TestPlan plan = examiner->plan;
    plan.run_on_gpu = NULL; // whoever asks has the GPU already
    Launch launch = {.executable = on_gpu ? examiner->probe.gpu_exe : examiner->probe.virtual_exe,
                     .on_gpu = on_gpu,
                     .time_limit = PROBE_SECONDS};
    OWNED_EXECUTION run = execute(&plan, &examiner->datasets.items[0], &launch);
    return (run.status == STATUS_PASSED && run.exit_code == 0) ||
           fail(failure, "a right program fails in the sandbox, on the %s: %s\n%s",
                plan.machine->toolchain != TOOLCHAIN_CUDA ? "CPU"
                : on_gpu                                  ? "real GPU"
                                                          : "virtual GPU",
                run.message ? run.message : "", run.output);
}

bool examiner_try_gpu(void *examiner, Failure *failure) {
    return run_probe(examiner, true, failure);
}

bool examiner_get_ready(Examiner *examiner, const char *const *secrets, Failure *failure) {
    if (examiner->mode == SANDBOX_OTHER_USER &&
        (!other_user_hide(examiner->assignment, secrets, failure) ||
         !other_user_mirror_tools(&examiner->machine, failure)))
        return false;
    const char *text = TOOLCHAINS[examiner->machine.toolchain].trial;
    Program *probe = &examiner->probe;
    // It runs on the assignment's card, so it must be compiled for that one.
    Submission submission = SUBMISSION_OF(.path = "trial.cu", .text = text);
    submission.flags = &(Flags){.architecture = examiner->assignment->flags.architecture};
    *probe = compile(&examiner->machine, &submission, examiner->mode);
    if (probe->status != STATUS_PASSED)
        return fail(failure, "a right program does not compile in the sandbox: %s\n%s",
                    probe->message, probe->output);
    examiner->precompiled = precompile(&examiner->machine, examiner->assignment, examiner->mode);
    return run_probe(examiner, false, failure);
}

static Record *test_staged(const Examiner *examiner, const Stage *stage) {
    Failure why_not;
    OWNED_ARENA arena = {0};
    Submission submission;
    const Upload *chosen = work_from_stage(stage, examiner->assignment, examiner->wanted_file,
                                           &arena, &submission, &why_not);
    if (!chosen)
        return test_refused(&examiner->plan, "", STATUS_GRADER_ERROR, why_not.message);
    submission.precompiled = &examiner->precompiled;
    OWNED_PROGRAM program = compile(&examiner->machine, &submission, examiner->mode);
    Record *record = test_program(&examiner->plan, &program);
    bool was_named = examiner->wanted_file && is_named(chosen, examiner->wanted_file);
    OWNED char *doubt =
        doubt_about(&(Attempt){examiner->assignment, stage, chosen, was_named, &program, record});
    if (!doubt)
        return record;
    record_discard(&record);
    return test_refused(&examiner->plan, chosen->name, STATUS_GRADER_ERROR, doubt);
}

Record *examiner_test(const Examiner *examiner, const Uploads *files, Failure *failure) {
    TEMPORARY char *folder = folder_make_temporary(failure);
    OWNED_STAGE stage = {0};
    if (!folder || !stage_make(files, examiner->assignment, folder, &stage, failure))
        return NULL;
    Record *record = test_staged(examiner, &stage);
    if (record->machine_failed) {
        fail(failure, "%s", record->message);
        record_discard(&record);
    }
    return record;
}

void examiner_free(Examiner *examiner) {
    datasets_free(&examiner->datasets);
    program_free(&examiner->probe);
    precompiled_free(&examiner->precompiled);
    free(examiner->workspace);
}
