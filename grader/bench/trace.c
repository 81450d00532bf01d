#include "bench/trace.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_RECORDS = 400000, MOST_KERNEL_NAMES = 64 };

// From the C++ runtime, which has no C header for it.
char *__cxa_demangle(const char *mangled, char *buffer, size_t *length, int *status);

static Status refuse(cJSON *run, Status status, const char *message) {
    json_set_text(run, "message", "%s", message);
    return status;
}

static bool is_work(const Activity *record) {
    return record->kind <= ACTIVITY_TO_HOST;
}

static Status check_records(const Activity *records, size_t count, cJSON *run) {
    size_t seen[ACTIVITY_FAILED] = {0}, unfinished = 0;
    for (const Activity *record = records; record < records + count; record++) {
        if (record->kind >= ACTIVITY_FAILED) {
            json_set_text(run, "message", "CUPTI could not time the program: %s", record->name);
            return STATUS_GRADER_ERROR;
        }
        seen[record->kind]++;
        unfinished += is_work(record) && (!record->start || record->end < record->start);
    }
    if (seen[ACTIVITY_OPENED] != seen[ACTIVITY_CLOSED])
        return refuse(run, STATUS_RULE_UNMET,
                      "The program ended before its times were saved. Return from main, or call "
                      "exit, not _exit.");
    if (unfinished)
        return refuse(run, STATUS_RULE_UNMET,
                      "The GPU was still working when the program ended. Call "
                      "cudaDeviceSynchronize before returning.");
    if (!seen[ACTIVITY_KERNEL])
        return refuse(run, STATUS_RULE_UNMET, "No kernel ran, so there is nothing to time.");
    return STATUS_PASSED;
}

static int by_start(const void *left, const void *right) {
    const Activity *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

// How long at least one record of the kinds `first` to `last` was running. They are in order.
static double busy_ms(const Activity *records, size_t count, ActivityKind first,
                      ActivityKind last) {
    uint64_t busy = 0, covered_until = 0;
    for (const Activity *record = records; record < records + count; record++) {
        if (record->kind < first || record->kind > last || record->end <= covered_until)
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

static cJSON *kernel_row(cJSON *rows, const char *name) {
    cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        if (json_is(row, "name", name))
            return row;
    }
    if (cJSON_GetArraySize(rows) == MOST_KERNEL_NAMES)
        return NULL;
    row = json_append_object(rows);
    json_set_text(row, "name", "%s", name);
    return row;
}

static cJSON *kernel_rows(const Activity *records, size_t count) {
    cJSON *rows = allocated(cJSON_CreateArray());
    for (const Activity *record = records; record < records + count; record++) {
        OWNED char *name = record->kind == ACTIVITY_KERNEL ? kernel_name(record->name) : NULL;
        cJSON *row = name ? kernel_row(rows, name) : NULL;
        if (!row)
            continue;
        json_set_number(row, "launches", json_number(row, "launches") + 1);
        json_set_number(row, "ms",
                        json_number(row, "ms") + (double)(record->end - record->start) / 1e6);
    }
    return rows;
}

Status trace_summarize(Activity *records, size_t count, cJSON *run) {
    for (size_t i = 0; i < count; i++)
        records[i].name[ACTIVITY_NAME_SIZE - 1] = '\0';
    Status status = check_records(records, count, run);
    if (status != STATUS_PASSED)
        return status;
    qsort(records, count, sizeof *records, by_start);
    json_set_number(run, "kernel_ms", busy_ms(records, count, ACTIVITY_KERNEL, ACTIVITY_KERNEL));
    json_set_number(run, "to_device_ms",
                    busy_ms(records, count, ACTIVITY_TO_DEVICE, ACTIVITY_TO_DEVICE));
    json_set_number(run, "to_host_ms", busy_ms(records, count, ACTIVITY_TO_HOST, ACTIVITY_TO_HOST));
    json_set_number(run, "busy_ms", busy_ms(records, count, ACTIVITY_KERNEL, ACTIVITY_TO_HOST));
    json_set(run, "kernels", kernel_rows(records, count));
    return STATUS_PASSED;
}

Status trace_read(const char *path, cJSON *run) {
    if (!is_file(path))
        return trace_summarize(&(Activity){0}, 0, run);
    Failure failure;
    size_t size;
    OWNED void *records = file_read(path, MOST_RECORDS * sizeof(Activity), &size, &failure);
    if (records)
        return trace_summarize(records, size / sizeof(Activity), run);
    json_set_text(run, "message", "At most %d launches and copies can be timed (%s).", MOST_RECORDS,
                  failure.message);
    return STATUS_LIMIT;
}
