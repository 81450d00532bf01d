#include "bench/trace.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RECORDS = 400000, MOST_KERNEL_NAMES = 64 };

// From the C++ runtime, which has no C header for it.
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static TimedRun refuse(Status status, const char *message) {
    return (TimedRun){.status = status, .message = message};
}

static bool is_work(const Activity *record) {
    return record->kind == ACTIVITY_KERNEL || record->kind == ACTIVITY_TO_DEVICE ||
           record->kind == ACTIVITY_TO_HOST;
}

// Passed if the records can be trusted to hold all of the program's work.
static TimedRun check_records(const Activity *records, size_t count, Arena *arena) {
    size_t opened = 0, closed = 0, kernels = 0, unfinished = 0;
    for (const Activity *record = records; record < records + count; record++) {
        if (record->kind == ACTIVITY_OPENED)
            opened++;
        else if (record->kind == ACTIVITY_CLOSED)
            closed++;
        else if (!is_work(record))
            return refuse(STATUS_GRADER_ERROR,
                          arena_text(arena, "CUPTI could not time the program: %s", record->name));
        else if (record->start == 0 || record->end < record->start)
            unfinished++;
        if (record->kind == ACTIVITY_KERNEL)
            kernels++;
    }
    if (opened != closed)
        return refuse(STATUS_RULE_UNMET,
                      "The program ended before its times were saved. Return from main, or call "
                      "exit, not _exit.");
    if (unfinished)
        return refuse(STATUS_RULE_UNMET, "The GPU was still working when the program ended. Call "
                                         "cudaDeviceSynchronize before returning.");
    if (!kernels)
        return refuse(STATUS_RULE_UNMET, "No kernel ran, so there is nothing to time.");
    return (TimedRun){.status = STATUS_PASSED};
}

static int by_start(const void *left, const void *right) {
    const Activity *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

// How long at least one record was running whose kind has its bit in `kinds`. They are in order.
static double busy_ms(const Activity *records, size_t count, unsigned kinds) {
    uint64_t busy = 0, covered_until = 0;
    for (const Activity *record = records; record < records + count; record++) {
        if (!(kinds & (1U << record->kind)) || record->end <= covered_until)
            continue;
        busy += record->end - (record->start > covered_until ? record->start : covered_until);
        covered_until = record->end;
    }
    return (double)busy / 1e6;
}

// The name as its source has it, less template arguments and parameters.
static char *kernel_name(const char *mangled) {
    OWNED char *demangled =
        text_starts_with(mangled, "_Z") ? __cxa_demangle(mangled, NULL, NULL, NULL) : NULL;
    const char *name = demangled ? demangled : mangled;
    for (const char *const *noise = (const char *[]){"void ", "(anonymous namespace)::", NULL};
         *noise; noise++)
        name += text_starts_with(name, *noise) ? strlen(*noise) : 0;
    return text_printable(name, strcspn(name, "<(\n"));
}

// NULL once there are too many names.
static KernelTime *find_or_add_kernel(TimedRun *run, const char *name, Arena *arena) {
    FOR_EACH (kernel, run->kernels)
        if (strcmp(kernel->name, name) == 0)
            return kernel;
    if (run->kernels.count == MOST_KERNEL_NAMES)
        return NULL;
    KernelTime *kernel = LIST_ADD(arena, run->kernels);
    kernel->name = arena_copy(arena, name);
    return kernel;
}

static void add_kernel_times(const Activity *records, size_t count, TimedRun *run, Arena *arena) {
    for (const Activity *record = records; record < records + count; record++) {
        if (record->kind != ACTIVITY_KERNEL)
            continue;
        OWNED char *name = kernel_name(record->name);
        KernelTime *kernel = find_or_add_kernel(run, name, arena);
        if (kernel) {
            kernel->launches++;
            kernel->ms += (double)(record->end - record->start) / 1e6;
        }
    }
}

TimedRun trace_summarize(Activity *records, size_t count, Arena *arena) {
    for (size_t i = 0; i < count; i++)
        records[i].name[ACTIVITY_NAME_SIZE - 1] = '\0';
    TimedRun run = check_records(records, count, arena);
    if (run.status != STATUS_PASSED)
        return run;
    qsort(records, count, sizeof *records, by_start);
    unsigned kernels = 1U << ACTIVITY_KERNEL;
    unsigned to_device = 1U << ACTIVITY_TO_DEVICE, to_host = 1U << ACTIVITY_TO_HOST;
    run.figures[FIGURE_KERNEL_MS] = busy_ms(records, count, kernels);
    run.figures[FIGURE_TO_DEVICE_MS] = busy_ms(records, count, to_device);
    run.figures[FIGURE_TO_HOST_MS] = busy_ms(records, count, to_host);
    run.figures[FIGURE_BUSY_MS] = busy_ms(records, count, kernels | to_device | to_host);
    add_kernel_times(records, count, &run, arena);
    return run;
}

TimedRun trace_read(const char *path, Arena *arena) {
    if (!is_file(path))
        return trace_summarize(&(Activity){0}, 0, arena);
    Failure failure;
    size_t size;
    OWNED void *records = file_read(path, MOST_RECORDS * sizeof(Activity), &size, &failure);
    if (records)
        return trace_summarize(records, size / sizeof(Activity), arena);
    return refuse(STATUS_LIMIT,
                  arena_text(arena, "At most %d launches and copies can be timed (%s).",
                             MOST_RECORDS, failure.message));
}
