#include "record/checks_json.h"

#include "protocol/gpus.h"
#include "record/estimate_json.h"
#include "support/json_reader.h"

static Place read_place(JsonReader *reader, const cJSON *json) {
    return (Place){.file = json_read_text(reader, json, "file"),
                   .line = json_read_integer(reader, json, "line")};
}

static void read_finding(JsonReader *reader, const cJSON *json, Finding *finding) {
    finding->kind = json_read_text(reader, json, "kind");
    finding->severity = json_read_choice(reader, json, "severity", SEVERITY_NAMES, SEVERITY_COUNT);
    finding->message = json_read_text(reader, json, "message");
    finding->cause = json_read_optional_text(reader, json, "cause") ?: "";
    finding->count = json_read_amount(reader, json, "count");
    const cJSON *place;
    cJSON_ArrayForEach (place, json_read_list(reader, json, "locations"))
        *LIST_ADD(reader->arena, finding->locations) = read_place(reader, place);
}

// The first `required` counters must be there. A line leaves out those that are 0.
static Counts read_counts(JsonReader *reader, const cJSON *json, int required) {
    Counts counts = {0};
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++) {
        const char *key = COUNTER_NAMES[counter].key;
        if ((int)counter < required || json_get(json, key))
            counts.of[counter] = json_read_amount(reader, json, key);
    }
    return counts;
}

static void read_extent(JsonReader *reader, const cJSON *json, const char *key, int extent[3]) {
    const cJSON *list = json_read_list(reader, json, key);
    for (int axis = 0; axis < 3; axis++) {
        const cJSON *size = cJSON_GetArrayItem(list, axis);
        if (cJSON_IsNumber(size))
            extent[axis] = size->valueint;
        else
            json_reject(reader, key, "three numbers");
    }
}

static int read_device(JsonReader *reader, const cJSON *kernel) {
    const int device = json_get(kernel, "device") ? json_read_integer(reader, kernel, "device") : 0;
    if (device < 0 || device >= VGPU_MOST_GPUS)
        json_reject(reader, "device", "the number of a GPU");
    return device;
}

static void read_kernel(JsonReader *reader, const cJSON *json, Kernel *kernel) {
    kernel->name = json_read_text(reader, json, "name");
    kernel->is_library_call = json_read_flag(reader, json, "library");
    kernel->device = read_device(reader, json);
    kernel->counts = read_counts(reader, json, PLAIN_COUNTER_COUNT);
    kernel->estimate = kernel_estimate_from_json(reader, json);
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(reader, json, "shapes")) {
        LaunchShape *shape = LIST_ADD(reader->arena, kernel->shapes);
        read_extent(reader, item, "grid", shape->grid);
        read_extent(reader, item, "block", shape->block);
        shape->shared_bytes = json_read_amount(reader, item, "shared_bytes");
        shape->launches = json_read_amount(reader, item, "launches");
        if (reader->failed)
            return;
    }
    cJSON_ArrayForEach (item, json_read_list(reader, json, "lines")) {
        LineCounts *line = LIST_ADD(reader->arena, kernel->lines);
        line->place = read_place(reader, item);
        line->counts = read_counts(reader, item, 0);
        if (reader->failed)
            return;
    }
}

static Kernels read_lineage_kernels(JsonReader *reader, const cJSON *report, const char *key) {
    Kernels kernels = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(reader, report, key))
        *LIST_ADD(reader->arena, kernels) = (Kernel){
            .name = json_read_text(reader, item, "name"),
            .is_library_call = json_read_flag(reader, item, "library"),
            .device = read_device(reader, item),
            .counts = read_counts(reader, item, COUNTER_COUNT),
        };
    return kernels;
}

// Each process of the program has a device, and each of those lists its own groups.
static void read_lineage(JsonReader *reader, const cJSON *report, Lineage *lineage) {
    if (!json_get(report, "read_backs"))
        return;
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(reader, report, "read_backs")) {
        int group = json_read_integer(reader, item, "group");
        int count = json_read_integer(reader, item, "count");
        if (group < 0 || group >= READ_BACK_GROUPS)
            json_reject(reader, "group", "the number of a group");
        else if (count > lineage->read_backs[group])
            lineage->read_backs[group] = count;
    }
    lineage->all_kernels = read_lineage_kernels(reader, report, "all_kernels");
    lineage->answer_kernels = read_lineage_kernels(reader, report, "answer_kernels");
}

static Stop read_stop(JsonReader *reader, const cJSON *report, const char *key, const char *what) {
    const cJSON *json = json_get(report, key);
    if (!json)
        return (Stop){0};
    Stop stop = {.what = json_read_text(reader, json, what)};
    if (json_get(json, "file"))
        stop.place = read_place(reader, json);
    return stop;
}

bool checks_from_json(const cJSON *report, Checks *checks, Arena *arena, Failure *failure) {
    JsonReader reader = {.arena = arena, .failure = failure};
    Checks read = {.reported = true};
    if (json_read_integer(&reader, report, "format") != 1)
        json_reject(&reader, "format", "1");
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(&reader, report, "findings"))
        if (!reader.failed)
            read_finding(&reader, item, LIST_ADD(arena, read.findings));
    cJSON_ArrayForEach (item, json_read_list(&reader, report, "kernels"))
        if (!reader.failed)
            read_kernel(&reader, item, LIST_ADD(arena, read.kernels));
    read_lineage(&reader, report, &read.lineage);
    const cJSON *copies = json_get(report, "copies");
    for (CopyKind kind = 0; kind < COPY_KIND_COUNT; kind++)
        read.copied_bytes[kind] = json_read_amount(&reader, copies, COPY_KEYS[kind]);
    if (json_get(copies, "peer_bytes"))
        read.peer_bytes = json_read_amount(&reader, copies, "peer_bytes");
    read.streams = json_read_amount(&reader, report, "streams");
    read.estimate = run_estimate_from_json(&reader, report);
    read.unsupported = json_read_optional_text(&reader, report, "unsupported");
    read.crash = read_stop(&reader, report, "crash", "message");
    read.endless = read_stop(&reader, report, "endless", "kernel");
    read.interrupted = read_stop(&reader, report, "interrupted", "message");
    read.deadlocked = json_flag(json_get(report, "endless"), "deadlock");
    *checks = reader.failed ? (Checks){0} : read;
    return !reader.failed;
}

static void write_place(const Place *place, cJSON *json) {
    if (!place->file)
        return;
    json_set_string(json, "file", place->file);
    json_set_number(json, "line", place->line);
    json_set_string(json, "text", place->text);
}

static void write_finding(const Finding *finding, cJSON *json) {
    json_set_string(json, "kind", finding->kind);
    json_set_string(json, "severity", SEVERITY_NAMES[finding->severity]);
    json_set_string(json, "message", finding->message);
    json_set_string(json, "cause", finding->cause);
    json_set_number(json, "count", finding->count);
    cJSON *locations = json_set_list(json, "locations");
    FOR_EACH (place, finding->locations)
        write_place(place, json_append_object(locations));
}

// The first `always` counters are written even if they are 0.
static void write_counts(const Counts *counts, int always, cJSON *json) {
    for (Counter counter = 0; counter < COUNTER_COUNT; counter++)
        if ((int)counter < always || counts->of[counter] != 0)
            json_set_number(json, COUNTER_NAMES[counter].key, counts->of[counter]);
}

static void write_kernel(const Kernel *kernel, cJSON *json) {
    json_set_string(json, "name", kernel->name);
    json_set_flag(json, "library", kernel->is_library_call);
    if (kernel->device)
        json_set_number(json, "device", kernel->device);
    cJSON *shapes = json_set_list(json, "shapes");
    FOR_EACH (shape, kernel->shapes) {
        cJSON *item = json_append_object(shapes);
        json_set(item, "grid", cJSON_CreateIntArray(shape->grid, 3));
        json_set(item, "block", cJSON_CreateIntArray(shape->block, 3));
        json_set_number(item, "shared_bytes", shape->shared_bytes);
        json_set_number(item, "launches", shape->launches);
    }
    write_counts(&kernel->counts, PLAIN_COUNTER_COUNT, json);
    kernel_estimate_to_json(&kernel->estimate, json);
    cJSON *lines = json_set_list(json, "lines");
    FOR_EACH (line, kernel->lines) {
        cJSON *item = json_append_object(lines);
        write_place(&line->place, item);
        write_counts(&line->counts, 0, item);
    }
}

void checks_lineage_kernels_to_json(Kernels kernels, cJSON *list) {
    FOR_EACH (kernel, kernels) {
        cJSON *json = json_append_object(list);
        json_set_string(json, "name", kernel->name);
        if (kernel->device)
            json_set_number(json, "device", kernel->device);
        write_counts(&kernel->counts, COUNTER_COUNT, json);
    }
}

static void write_stop(const Stop *stop, const char *key, const char *what, cJSON *object) {
    if (!stop->what)
        return;
    cJSON *json = json_set_object(object, key);
    json_set_string(json, what, stop->what);
    write_place(&stop->place, json);
}

void checks_to_json(const Checks *checks, cJSON *object) {
    cJSON *findings = json_set_list(object, "findings");
    FOR_EACH (finding, checks->findings)
        write_finding(finding, json_append_object(findings));
    cJSON *kernels = json_set_list(object, "kernels");
    FOR_EACH (kernel, checks->kernels)
        write_kernel(kernel, json_append_object(kernels));
    if (!checks->reported)
        return;
    cJSON *copies = json_set_object(object, "copies");
    for (CopyKind kind = 0; kind < COPY_KIND_COUNT; kind++)
        json_set_number(copies, COPY_KEYS[kind], checks->copied_bytes[kind]);
    if (checks->peer_bytes > 0)
        json_set_number(copies, "peer_bytes", checks->peer_bytes);
    json_set_number(object, "streams", checks->streams);
    run_estimate_to_json(&checks->estimate, object);
    write_stop(&checks->crash, "crash", "message", object);
    write_stop(&checks->endless, "endless", "kernel", object);
    if (checks->deadlocked)
        json_set_flag(json_get(object, "endless"), "deadlock", true);
    write_stop(&checks->interrupted, "interrupted", "message", object);
}
