// libwbtrace.so. NVIDIA's driver loads it into a timed program (CUDA_INJECTION64_PATH), and it
// writes down what the GPU did, on every stream, by the GPU's own timestamps.
#include "activity.h"

#include <cupti_activity.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { BUFFER_SIZE = 1 << 20 };

// CUPTI is loaded by path, so that it is the one of the toolkit that compiled the program.
#define CUPTI_FUNCTIONS(X)                                                                         \
    X(cuptiActivityEnable)                                                                         \
    X(cuptiActivityFlushAll)                                                                       \
    X(cuptiActivityGetNextRecord)                                                                  \
    X(cuptiActivityGetNumDroppedRecords)                                                           \
    X(cuptiActivityRegisterCallbacks)                                                              \
    X(cuptiActivityRegisterTimestampCallback)                                                      \
    X(cuptiGetResultString)

#define DECLARE(name) __typeof__(name) *name;
static struct { CUPTI_FUNCTIONS(DECLARE) } cupti;

static int trace_file = -1;
static __typeof__(clock_gettime) *libc_clock;

static void note(ActivityKind kind, uint64_t start, uint64_t end, const char *name) {
    Activity record = {.kind = kind, .start = start, .end = end};
    snprintf(record.name, sizeof record.name, "%s", name ? name : "");
    // After a lost record the file must never look complete.
    if (write(trace_file, &record, sizeof record) != sizeof record)
        trace_file = -1;
}

static bool succeeded(CUptiResult result) {
    if (result == CUPTI_SUCCESS)
        return true;
    const char *reason = "an unknown error";
    cupti.cuptiGetResultString(result, &reason);
    note(ACTIVITY_FAILED, 0, 0, reason);
    return false;
}

static void note_copy(const CUpti_ActivityMemcpy5 *copy) {
    switch (copy->copyKind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        note(ACTIVITY_TO_DEVICE, copy->start, copy->end, NULL);
        break;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOH:
        note(ACTIVITY_TO_HOST, copy->start, copy->end, NULL);
        break;
    default:
        note(ACTIVITY_KERNEL, copy->start, copy->end, "cudaMemcpy within the device");
    }
}

// These are CUDA 12.0's records. Later ones only add fields at the end.
static void note_record(const CUpti_Activity *record) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        const CUpti_ActivityKernel9 *kernel = (const void *)record;
        note(ACTIVITY_KERNEL, kernel->start, kernel->end, kernel->name);
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        const CUpti_ActivityMemset4 *fill = (const void *)record;
        note(ACTIVITY_KERNEL, fill->start, fill->end, "cudaMemset");
    } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        note_copy((const void *)record);
    }
}

static void lend_buffer(uint8_t **buffer, size_t *size, size_t *most_records) {
    *buffer = malloc(BUFFER_SIZE);
    *size = *buffer ? BUFFER_SIZE : 0;
    *most_records = 0;
}

static void drain_buffer(CUcontext context, uint32_t stream, uint8_t *buffer, size_t size,
                         size_t used) {
    (void)size;
    CUpti_Activity *record = NULL;
    while (cupti.cuptiActivityGetNextRecord(buffer, used, &record) == CUPTI_SUCCESS)
        note_record(record);
    free(buffer);

    size_t dropped = 0;
    if (succeeded(cupti.cuptiActivityGetNumDroppedRecords(context, stream, &dropped)) && dropped)
        note(ACTIVITY_FAILED, 0, 0, "records were dropped");
}

// CUPTI scales the GPU's timestamps to this clock. Left to itself it would call clock_gettime by
// name, and so get the program's own, if the program defines one.
static uint64_t now(void) {
    struct timespec time;
    libc_clock(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

static void finish(void) {
    if (succeeded(cupti.cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED)))
        note(ACTIVITY_CLOSED, 0, 0, NULL);
}

static bool load_libraries(const char *cupti_path) {
    void *libc = dlopen("libc.so.6", RTLD_NOW);
    void *library = dlopen(cupti_path, RTLD_NOW);
#define LOAD(name) &&(cupti.name = dlsym(library, #name))
    if (library && (libc_clock = dlsym(libc, "clock_gettime")) CUPTI_FUNCTIONS(LOAD))
        return true;
    note(ACTIVITY_FAILED, 0, 0, dlerror());
    return false;
}

// The driver calls this once, as the program first uses CUDA.
int InitializeInjection(void) {
    const char *trace_path = getenv(TRACE_FILE_VARIABLE);
    const char *cupti_path = getenv(TRACE_CUPTI_VARIABLE);
    if (!trace_path || !cupti_path)
        return 1;
    trace_file = open(trace_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    note(ACTIVITY_OPENED, 0, 0, NULL);
    if (load_libraries(cupti_path) &&
        succeeded(cupti.cuptiActivityRegisterTimestampCallback(now)) &&
        succeeded(cupti.cuptiActivityRegisterCallbacks(lend_buffer, drain_buffer)) &&
        succeeded(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) &&
        succeeded(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMCPY)) &&
        succeeded(cupti.cuptiActivityEnable(CUPTI_ACTIVITY_KIND_MEMSET)))
        atexit(finish);
    return 1;
}
