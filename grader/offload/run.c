#include "offload/run.h"

#include "offload/layer/tally.h"
#include "support/files.h"

#include <stdlib.h>
#include <string.h>

#define TALLY "wb-tally"

const char *const *offload_optional_calls(Toolchain toolchain) {
    // PoCL links each kernel with ld, which would make the result executable.
    static const char *const POCL[] = {"chmod", "fchmodat", NULL};
    return toolchain == TOOLCHAIN_OPENCL ? POCL : NULL;
}

// Only PoCL's entry is named, so that another vendor's driver cannot come first.
static void choose_pocl(Strings *environment, Strings *readable) {
    OWNED char *entry = path_join(getenv("OCL_ICD_VENDORS") ?: "/etc/OpenCL/vendors", "pocl.icd");
    strings_add(environment, "OCL_ICD_VENDORS=%s", entry);
    if (is_file(entry))
        strings_add(readable, "%s", entry);
    machine_add_matches(readable, "/usr", "{share,local/share}/pocl");
}

static void prepare_opencl(const TestPlan *plan, const Launch *launch, const char *folder,
                           Strings *environment, Strings *readable) {
    choose_pocl(environment, readable);
    // This device has one thread, so runs repeat exactly. Nor does it depend on the machine's size.
    strings_add_all(environment,
                    (const char *[]){"POCL_DEVICES=basic", "HWLOC_PLUGINS_PATH=",
                                     "HWLOC_SYNTHETIC=numa:1(memory=4GB) core:1 pu:1", NULL});
    // Compiling a kernel takes most of a run. Outside the sandbox, a program's runs share that.
    OWNED char *beside_program = path_folder(launch->executable);
    strings_add(environment, "POCL_CACHE_DIR=%s/pocl",
                plan->mode == SANDBOX_OPEN ? beside_program : folder);
}

void offload_prepare(const TestPlan *plan, const Launch *launch, const char *folder,
                     Strings *environment, Strings *readable) {
    strings_add(environment, TALLY_VARIABLE "=%s/" TALLY, folder);
    for (const char *const *option = launch->device_options; option && *option; option++)
        if (strcmp(*option, WITHOUT_KERNELS) == 0)
            strings_add(environment, WITHOUT_KERNELS_VARIABLE "=1");
    if (plan->machine->toolchain == TOOLCHAIN_OPENCL)
        prepare_opencl(plan, launch, folder, environment, readable);
    else
        strings_add(environment, "ACC_DEVICE_TYPE=host");
}

static bool read_tally(const char *folder, Tally *tally) {
    OWNED char *path = path_join(folder, TALLY);
    size_t size = 0;
    OWNED char *bytes = file_read(path, sizeof *tally, &size, &(Failure){0});
    if (!bytes || size != sizeof *tally)
        return false;
    memcpy(tally, bytes, size);
    return true;
}

static Finding overrun_finding(const Tally *tally, Arena *arena) {
    return (Finding){
        .kind = "out-of-bounds",
        .severity = SEVERITY_ERROR,
        .message = arena_text(arena, "A kernel wrote past the end of a buffer of %zu bytes.",
                              (size_t)tally->overrun_buffer_bytes),
        .cause = "If the global size is rounded up, the spare work-items must do nothing. A "
                 "buffer's size is in bytes.",
        .count = 1,
    };
}

// Nothing within a kernel is counted, so there is no table of counters to report. Rules see all
// launches as those of one kernel.
static Checks checks_of(const Tally *tally, Arena *arena) {
    Checks checks = {.copied_bytes = {[COPY_TO_DEVICE] = (double)tally->bytes_to_device,
                                      [COPY_TO_HOST] = (double)tally->bytes_to_host}};
    if (tally->launches)
        *LIST_ADD(arena, checks.lineage.all_kernels) =
            (Kernel){.name = "all kernels",
                     .counts.of = {[COUNTER_LAUNCHES] = (double)tally->launches,
                                   [COUNTER_THREADS] = (double)tally->work_items}};
    if (tally->overrun_buffer_bytes)
        *LIST_ADD(arena, checks.findings) = overrun_finding(tally, arena);
    return checks;
}

void offload_collect(Toolchain toolchain, const SandboxResult *run, Execution *execution) {
    Tally tally = {0};
    const bool started = read_tally(execution->folder, &tally);
    execution->checks = checks_of(&tally, &execution->arena);
    const bool lacks_library =
        !started && run->end == SANDBOX_EXITED && run->code == EXIT_NOT_STARTED;
    if (!lacks_library && !tally.found_no_device)
        return;
    OWNED char *advice = toolchain_advice(toolchain);
    execution->status = STATUS_GRADER_ERROR;
    execution->message = arena_text(&execution->arena, "This machine cannot run %s programs. %s",
                                    TOOLCHAINS[toolchain].title, advice);
}
