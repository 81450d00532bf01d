// Measures a running job against its limits.
#include "internal.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

// Waiting for a CPU costs a little, so that work which escapes the CPU count ends too.
static const double BUSY_SHARE = 0.02;
enum { MOST_NEW_FILES = 1000, MOST_NAMELESS_FILES = 8 };

double sandbox_reaped_cpu_seconds(void) {
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

SandboxMeter sandbox_meter_start(const SandboxRun *run) {
    SandboxMeter meter = {.run = run};
    if (run->job->folder && run->job->limits.file_bytes)
        meter.folder_at_start = sandbox_folder_size(run->job->folder);
    return meter;
}

static SandboxUsage usage_of(const SandboxChild *child) {
    return child->running ? sandbox_group_usage(child->pid) : (SandboxUsage){0};
}

// The pages of the companion's memfd may be mapped by both processes, or by neither.
static size_t shared_bytes(const SandboxRun *run, SandboxUsage program) {
    struct stat status;
    int memory = run->companion.files[SANDBOX_SHARED_MEMORY_FD];
    size_t allocated = memory >= 0 && fstat(memory, &status) == 0 ? status.st_blocks * 512 : 0;
    return allocated > program.shared_bytes ? allocated : program.shared_bytes;
}

void sandbox_meter_read(SandboxMeter *meter, double elapsed) {
    const SandboxRun *run = meter->run;
    SandboxUsage program = usage_of(&run->program), companion = usage_of(&run->companion);
    // The two take turns, and the turn may have passed to the program between those looks.
    bool busy =
        program.busy || companion.busy || (run->companion.running && usage_of(&run->program).busy);
    double cpu_seconds = program.cpu_seconds + companion.cpu_seconds + sandbox_reaped_cpu_seconds();
    double worked = cpu_seconds > meter->cpu_seconds ? cpu_seconds - meter->cpu_seconds : 0;
    if (busy)
        meter->waited_seconds += BUSY_SHARE * elapsed;
    else if (elapsed > worked)
        meter->waited_seconds += elapsed - worked;
    meter->cpu_seconds += worked;
    meter->memory_bytes =
        program.private_bytes + companion.private_bytes + shared_bytes(run, program);
    meter->tasks = program.tasks + companion.tasks;
    meter->readings++;
}

double sandbox_meter_seconds(const SandboxMeter *meter) {
    return meter->cpu_seconds + meter->waited_seconds;
}

static size_t output_size(const SandboxChild *child) {
    size_t size = 0;
    struct stat status;
    for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
        if (child->files[i] >= 0 && fstat(child->files[i], &status) == 0)
            size += (size_t)status.st_size;
    return size;
}

static bool wrote_too_much(const SandboxMeter *meter) {
    const SandboxJob *job = meter->run->job;
    if (!job->limits.file_bytes || !job->folder)
        return false;
    // This look costs more than the others, so it is rarer.
    if (meter->readings % 8 == 0 &&
        sandbox_nameless_files(meter->run->program.pid, job->folder) > MOST_NAMELESS_FILES)
        return true;
    SandboxFolderSize size = sandbox_folder_size(job->folder);
    return size.bytes >= meter->folder_at_start.bytes + job->limits.file_bytes ||
           size.entries > meter->folder_at_start.entries + MOST_NEW_FILES;
}

SandboxEnd sandbox_limit_passed(const SandboxMeter *meter) {
    const SandboxRun *run = meter->run;
    const SandboxLimits *limits = &run->job->limits;
    if (limits->tasks && meter->tasks > limits->tasks)
        return SANDBOX_TASK_LIMIT;
    if (limits->memory_bytes && meter->memory_bytes > limits->memory_bytes)
        return SANDBOX_MEMORY_LIMIT;
    if ((limits->output_bytes && output_size(&run->program) > limits->output_bytes) ||
        output_size(&run->companion) > SANDBOX_COMPANION_OUTPUT)
        return SANDBOX_OUTPUT_LIMIT;
    if (wrote_too_much(meter))
        return SANDBOX_FILE_LIMIT;
    if (limits->seconds > 0 && sandbox_meter_seconds(meter) > limits->seconds)
        return SANDBOX_TIME_LIMIT;
    return SANDBOX_EXITED;
}
