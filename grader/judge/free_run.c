#include "judge/free_run.h"

#include "judge/ending.h"
#include "judge/reports.h"
#include "support/files.h"

#include <unistd.h>

// An unseen run only looks for bugs, and must not hold the real one up for long.
enum { UNSEEN_SECONDS = 10 };

// `job` has all but its environment. The program's report goes into `folder`.
static Status run_job(const FreeRun *run, SandboxJob job, const char *folder, bool on_gpu,
                      cJSON *record) {
    OWNED char *checks_path = path_join(folder, "checks.json");
    OWNED_STRINGS environment = {0};
    strings_add_all(&environment, (const char *const *)environ);
    strings_add(&environment, "WB_VGPU_REPORT=%s", checks_path);
    strings_add(&environment, "WB_VGPU_QUIET=1");
    strings_add(&environment, "TMPDIR=%s", job.folder ?: run->temporary_folder);
    job.environment = (const char *const *)environment.items;
    SandboxResult result = sandbox_run(&job);
    OWNED_JSON *checks = on_gpu ? NULL : reports_read_checks(checks_path);
    reports_attach_source(checks, &run->program->sources);
    if (*run->interrupted) {
        result.end = SANDBOX_TIME_LIMIT;
        job.limits.seconds = 0;
    }
    OWNED char *message = NULL;
    Status status = ending_judge(&result, &job.limits, checks, &message);
    bool exited = result.end == SANDBOX_EXITED,
         failed = status == STATUS_PASSED && result.code != 0;
    if (failed)
        json_set_text(record, "message", "It exited with status %d.", result.code);
    else
        json_set_text(record, "message", "%s", message);
    json_set(record, "exit_code", exited ? cJSON_CreateNumber(result.code) : cJSON_CreateNull());
    if (!on_gpu)
        reports_move_checks(checks, record);
    sandbox_result_free(&result);
    return failed ? STATUS_CRASHED : status;
}

Status free_run(const FreeRun *run, bool on_gpu, cJSON *record) {
    OWNED_STRINGS argv = {0};
    strings_add(&argv, "%s", on_gpu ? run->program->gpu_exe : run->program->virtual_exe);
    strings_add_all(&argv, (const char *const *)run->arguments);
    SandboxJob job = {
        .argv = (const char *const *)argv.items,
        .inherit_streams = true,
        .limits = {.seconds = run->seconds},
    };
    return run_job(run, job, run->program->folder, on_gpu, record);
}

Status free_run_unseen(const FreeRun *run, cJSON *record) {
    Failure failure;
    const char *reason = sandbox_unavailable(SANDBOX_CONFINED);
    if (reason)
        fail(&failure, "It is not run, as it could not be kept from changing your files: %s.",
             reason);
    TEMPORARY char *folder = reason ? NULL : folder_make_temporary(&failure);
    OWNED char *copy = folder ? path_join(folder, "program") : NULL;
    if (!copy || !file_copy_executable(run->program->virtual_exe, copy, &failure)) {
        json_set_text(record, "message", "%s", failure.message);
        return STATUS_GRADER_ERROR;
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
    return run_job(run, job, folder, false, record);
}
