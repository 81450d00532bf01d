#include "record/checks.h"

#include "protocol/gpus.h"
#include "support/files.h"

#include <math.h>
#include <string.h>

enum { LONGEST_QUOTED_LINE = 200 };

const char *const SEVERITY_NAMES[SEVERITY_COUNT] = {
    [SEVERITY_ERROR] = "error", [SEVERITY_WARNING] = "warning"};

bool place_equals(const Place *a, const Place *b) {
    return a->line == b->line && strcmp(a->file ?: "", b->file ?: "") == 0;
}

bool finding_repeats_place(const Finding *finding, const Place *place) {
    return place != finding->locations.items && place_equals(place, place - 1);
}

bool checks_have_error(const Checks *checks) {
    FOR_EACH (finding, checks->findings)
        if (finding->severity == SEVERITY_ERROR)
            return true;
    return false;
}

Place checks_last_place(const Checks *checks) {
    if (checks->crash.what)
        return checks->crash.place;
    return checks->endless.what ? checks->endless.place : checks->interrupted.place;
}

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

SourceIndex source_index(const Sources *sources, Arena *arena) {
    SourceIndex index = {0};
    FOR_EACH (source, *sources) {
        IndexedSource *indexed = LIST_ADD(arena, index);
        indexed->file = source->file;
        *LIST_ADD(arena, indexed->lines) = source->text;
        for (const char *end = source->text; (end = strchr(end, '\n')); end++)
            *LIST_ADD(arena, indexed->lines) = end + 1;
    }
    return index;
}

// nvcc may have put its working folder before the name, or resolved a "..". So the last part must
// be the same, and among those the longest name that ends the path is best.
static const IndexedSource *find_source(const SourceIndex *index, const char *file) {
    const IndexedSource *best = NULL;
    size_t longest = 0;
    FOR_EACH (source, *index) {
        if (strcmp(path_name(file), path_name(source->file)) != 0)
            continue;
        size_t matched = text_ends_with(file, source->file) ? strlen(source->file) : 0;
        if (!best || matched > longest) {
            best = source;
            longest = matched;
        }
    }
    return best;
}

void place_quote(Place *place, const SourceIndex *index, Arena *arena) {
    const IndexedSource *source = place->file ? find_source(index, place->file) : NULL;
    if (!source)
        return;
    place->file = arena_copy(arena, source->file);
    if (place->line < 1 || (size_t)place->line > source->lines.count)
        return;
    const char *line = source->lines.items[place->line - 1];
    line += strspn(line, " \t");
    size_t length = strcspn(line, "\n");
    if (length > LONGEST_QUOTED_LINE)
        length = LONGEST_QUOTED_LINE;
    place->text = arena_text(arena, "%.*s", (int)length, line);
}

void checks_quote_sources(Checks *checks, const Sources *sources, Arena *arena) {
    OWNED_ARENA scratch = {0};
    SourceIndex index = source_index(sources, &scratch);
    FOR_EACH (finding, checks->findings)
        FOR_EACH (place, finding->locations)
            place_quote(place, &index, arena);
    FOR_EACH (kernel, checks->kernels) {
        FOR_EACH (line, kernel->lines)
            place_quote(&line->place, &index, arena);
        place_quote(&kernel->estimate.place, &index, arena);
    }
    place_quote(&checks->crash.place, &index, arena);
    place_quote(&checks->endless.place, &index, arena);
    place_quote(&checks->interrupted.place, &index, arena);
}
