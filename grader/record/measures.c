#include "record/measures.h"

#include "protocol/gpus.h"
#include "support/text.h"

#include <math.h>
#include <string.h>

// Names that rules know besides the counters' own keys.
static const char LIBRARY_CALLS[] = "library_calls", KERNEL_STREAMS[] = "kernel_streams";
static const char DEVICES[] = "devices", PEER_BYTES[] = "peer_bytes";
static const char VALUES_FROM_KERNELS[] = "values_from_kernels";

static bool measure_kernel(const Kernel *kernel, const char *name, double *value) {
    if (strcmp(name, LIBRARY_CALLS) == 0) {
        *value = kernel->is_library_call ? kernel->counts.of[COUNTER_LAUNCHES] : 0;
        return true;
    }
    if (strcmp(name, KERNEL_STREAMS) == 0) {
        *value = kernel->counts.of[COUNTER_STREAMS];
        return true;
    }
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        if (strcmp(name, COUNTER_NAMES[counter].key) == 0) {
            *value = kernel->counts.of[counter];
            return true;
        }
    }
    return false;
}

static bool is_a_maximum(const char *name) {
    return strcmp(name, KERNEL_STREAMS) == 0 ||
           strcmp(name, COUNTER_NAMES[COUNTER_WORKING_THREADS].key) == 0 ||
           strcmp(name, COUNTER_NAMES[COUNTER_BUSIEST_THREAD_LOAD_BYTES].key) == 0 ||
           strcmp(name, COUNTER_NAMES[COUNTER_LONGEST_CHAIN].key) == 0;
}

static int count_devices(const Checks *checks) {
    vgpu_gpu_set used = 0;
    FOR_EACH (kernel, checks->kernels)
        used |= vgpu_only_gpu(kernel->device);
    return __builtin_popcount(used);
}

static bool measure_run(const Checks *checks, const char *name, double *value) {
    // Kernels may share a stream, and copies have streams too, so this one is no sum.
    if (strcmp(name, COUNTER_NAMES[COUNTER_STREAMS].key) == 0) {
        *value = checks->streams;
        return true;
    }
    if (!measure_kernel(&(Kernel){0}, name, value))
        return false;
    const bool takes_largest = is_a_maximum(name);
    FOR_EACH (kernel, checks->kernels) {
        double count = 0;
        measure_kernel(kernel, name, &count);
        *value = takes_largest ? fmax(*value, count) : *value + count;
    }
    return true;
}

bool checks_measure(const Checks *checks, const Kernel *kernel, const char *name, double *value) {
    if (text_starts_with(name, "total.")) {
        name += strlen("total.");
        kernel = NULL;
    }
    for (CopyKind kind = 0; kind < COPY_KIND_COUNT; kind++) {
        if (strcmp(name, COPY_KEYS[kind]) == 0) {
            *value = checks->copied_bytes[kind];
            return true;
        }
    }
    if (strcmp(name, PEER_BYTES) == 0) {
        *value = checks->peer_bytes;
        return true;
    }
    if (strcmp(name, VALUES_FROM_KERNELS) == 0) {
        *value = checks->values_from_kernels;
        return true;
    }
    if (strcmp(name, DEVICES) == 0) {
        *value = count_devices(checks);
        return true;
    }
    return kernel ? measure_kernel(kernel, name, value) : measure_run(checks, name, value);
}
