#include "judge/free_run.h"

#include "judge/ending.h"
#include "judge/virtual_gpu.h"
#include "support/files.h"

#include <unistd.h>

// An unseen run only looks for bugs, and must not hold the real one up for long.
enum { UNSEEN_SECONDS = 10 };

static void ask_for_trace(const Inquiry *inquiry, Strings *companion) {
    OWNED_JSON *question = inquiry_question(inquiry, false);
    OWNED char *text = allocated(cJSON_PrintUnformatted(question));
    strings_add_all(companion, (const char *[]){"--watch", text, NULL});
}

static void explain_missing_trace(const Inquiry *inquiry, RunRecord *record) {
    Checks *checks = &record->checks;
    if (!checks->explanation)
        checks->explanation = arena_allocate(&record->arena, sizeof *checks->explanation);
    if (!checks->explanation->trace)
        checks->explanation->problem = inquiry_missing_thread(inquiry, checks, &record->arena);
}

// `job` has all but its environment and its companion.
static void run_job(const FreeRun *run, SandboxJob job, bool on_gpu, RunRecord *record) {
    OWNED_STRINGS companion = {0};
    OWNED_STRINGS environment = {0};
    strings_add_all(&environment, (const char *const *)environ);
    if (!on_gpu)
        virtual_gpu_prepare(run->machine, run->program->profile, run->gpus, run->machine->cores,
                            &companion, &environment);
    if (!on_gpu && run->inquiry->trace)
        ask_for_trace(run->inquiry, &companion);
    strings_add(&environment, "TMPDIR=%s", job.folder ?: run->temporary_folder);
    job.environment = (const char *const *)environment.items;
    job.companion = (const char *const *)companion.items;
    SandboxResult result = sandbox_run(&job);
    if (*run->interrupted) {
        result.end = SANDBOX_TIME_LIMIT;
        job.limits.seconds = 0;
    }
    DeviceReport report = {0};
    if (!on_gpu) {
        report = virtual_gpu_report(&result, &run->program->sources, &record->arena);
        record->checks = report.checks;
        if (run->inquiry->trace && record->checks.reported)
            explain_missing_trace(run->inquiry, record);
    }
    Ending ending = ending_judge(&result, &job.limits, on_gpu ? NULL : &report, &record->arena);
    record->ran = true;
    record->exited = result.end == SANDBOX_EXITED;
    record->exit_code = result.code;
    record->status = ending.status;
    record->message = ending.message;
    if (ending.status == STATUS_PASSED && result.code != 0) {
        record->status = STATUS_CRASHED;
        record->message = arena_text(&record->arena, "It exited with status %d.", result.code);
    }
    sandbox_result_free(&result);
}

void free_run(const FreeRun *run, bool on_gpu, RunRecord *record) {
    OWNED_STRINGS argv = {0};
    strings_add(&argv, "%s", on_gpu ? run->program->gpu_exe : run->program->virtual_exe);
    strings_add_all(&argv, (const char *const *)run->arguments);
    SandboxJob job = {
        .argv = (const char *const *)argv.items,
        .inherit_streams = true,
        .limits = {.seconds = run->seconds},
    };
    run_job(run, job, on_gpu, record);
}

void free_run_unseen(const FreeRun *run, RunRecord *record) {
    Failure failure;
    const char *reason = sandbox_unavailable(SANDBOX_CONFINED);
    if (reason)
        fail(&failure, "It is not run, as it could not be kept from changing your files: %s.",
             reason);
    TEMPORARY char *folder = reason ? NULL : folder_make_temporary(&failure);
    OWNED char *copy = folder ? path_join(folder, "program") : NULL;
    if (!copy || !file_copy_executable(run->program->virtual_exe, copy, &failure)) {
        record->status = STATUS_GRADER_ERROR;
        record->message = arena_text(&record->arena, "%s", failure.message);
        return;
    }
    // A confined job starts in the one folder that it can write, so a shell takes it back to ours.
    OWNED char *here = getcwd(NULL, 0);
    OWNED_STRINGS argv = {0};
    strings_add_all(&argv, (const char *[]){"/bin/sh", "-c", "cd \"$0\" && exec \"$@\"",
                                            here ?: "/", copy, NULL});
    strings_add_all(&argv, (const char *const *)run->arguments);
    SandboxJob job = {
        .argv = (const char *const *)argv.items,
        .folder = folder,
        .limits = {.seconds = run->seconds > 0 ? run->seconds : UNSEEN_SECONDS,
                   .output_bytes = 256 << 20},
        .mode = SANDBOX_CONFINED,
        .readable = (const char *[]){"/", NULL},
    };
    run_job(run, job, false, record);
}
