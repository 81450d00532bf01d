#include "record/estimate_json.h"

static const char *const KIND_NAMES[WORK_KIND_COUNT] = {"kernel", "to_device", "to_host"};
static const char *const KIND_TIME_KEYS[WORK_KIND_COUNT] = {
    "kernel_microseconds", "to_device_microseconds", "to_host_microseconds"};

KernelEstimate kernel_estimate_from_json(JsonReader *reader, const cJSON *kernel) {
    const cJSON *json = json_get(kernel, "estimate");
    if (!json)
        return (KernelEstimate){0};
    KernelEstimate estimate = {
        .card = json_read_text(reader, json, "card"),
        .microseconds = json_read_amount(reader, json, "microseconds"),
        .limit = json_read_text(reader, json, "limit"),
        .reason = json_read_text(reader, json, "reason"),
        .place.file = json_read_optional_text(reader, json, "file"),
        .occupancy = json_read_amount(reader, json, "occupancy"),
        .share_of_peak = json_read_amount(reader, json, "share_of_peak"),
        .dram_bytes = json_read_amount(reader, json, "dram_bytes"),
    };
    if (estimate.place.file)
        estimate.place.line = json_read_integer(reader, json, "line");
    return estimate;
}

void kernel_estimate_to_json(const KernelEstimate *estimate, cJSON *kernel) {
    if (!estimate->card)
        return;
    cJSON *json = json_set_object(kernel, "estimate");
    json_set_number(json, "microseconds", estimate->microseconds);
    json_set_string(json, "card", estimate->card);
    json_set_string(json, "limit", estimate->limit);
    json_set_string(json, "reason", estimate->reason);
    if (estimate->place.file) {
        json_set_string(json, "file", estimate->place.file);
        json_set_number(json, "line", estimate->place.line);
        json_set_string(json, "text", estimate->place.text);
    }
    json_set_number(json, "occupancy", estimate->occupancy);
    json_set_number(json, "share_of_peak", estimate->share_of_peak);
    json_set_number(json, "dram_bytes", estimate->dram_bytes);
}

static TimelineEntry read_entry(JsonReader *reader, const cJSON *json) {
    return (TimelineEntry){
        .name = json_read_text(reader, json, "name"),
        .kind = json_read_choice(reader, json, "kind", KIND_NAMES, WORK_KIND_COUNT),
        .stream = json_read_integer(reader, json, "stream"),
        .start = json_read_amount(reader, json, "start"),
        .end = json_read_amount(reader, json, "end"),
    };
}

RunEstimate run_estimate_from_json(JsonReader *reader, const cJSON *report) {
    const cJSON *json = json_get(report, "estimate");
    if (!json)
        return (RunEstimate){0};
    RunEstimate estimate = {
        .card = json_read_text(reader, json, "card"),
        .median_error = json_read_amount(reader, json, "median_error"),
        .microseconds = json_read_amount(reader, json, "microseconds"),
        .gflop_per_second = json_read_amount(reader, json, "gflop_per_second"),
        .dram_gb_per_second = json_read_amount(reader, json, "dram_gb_per_second"),
        .l1_gb_per_second = json_read_amount(reader, json, "l1_gb_per_second"),
        .left_out = json_read_amount(reader, json, "left_out"),
    };
    for (WorkKind kind = 0; kind < WORK_KIND_COUNT; kind++)
        estimate.microseconds_of[kind] = json_read_amount(reader, json, KIND_TIME_KEYS[kind]);
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(reader, json, "timeline"))
        if (!reader->failed)
            *LIST_ADD(reader->arena, estimate.timeline) = read_entry(reader, item);
    return estimate;
}

void run_estimate_to_json(const RunEstimate *estimate, cJSON *report) {
    if (!estimate->card)
        return;
    cJSON *json = json_set_object(report, "estimate");
    json_set_string(json, "card", estimate->card);
    json_set_number(json, "median_error", estimate->median_error);
    json_set_number(json, "microseconds", estimate->microseconds);
    for (WorkKind kind = 0; kind < WORK_KIND_COUNT; kind++)
        json_set_number(json, KIND_TIME_KEYS[kind], estimate->microseconds_of[kind]);
    json_set_number(json, "gflop_per_second", estimate->gflop_per_second);
    json_set_number(json, "dram_gb_per_second", estimate->dram_gb_per_second);
    json_set_number(json, "l1_gb_per_second", estimate->l1_gb_per_second);
    cJSON *timeline = json_set_list(json, "timeline");
    FOR_EACH (entry, estimate->timeline) {
        cJSON *item = json_append_object(timeline);
        json_set_string(item, "name", entry->name);
        json_set_string(item, "kind", KIND_NAMES[entry->kind]);
        json_set_number(item, "stream", entry->stream);
        json_set_number(item, "start", entry->start);
        json_set_number(item, "end", entry->end);
    }
    json_set_number(json, "left_out", estimate->left_out);
}
