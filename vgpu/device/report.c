// The report. docs/virtual-gpu.md describes it.
#include "base/json.h"
#include "base/sources.h"
#include "check/counters.h"
#include "device/state.h"

static const char *source_name(const vgpu_device *device, const char *path) {
    return vgpu_find_source(device->sources, path) ?: path;
}

static void add_place(const vgpu_device *device, cJSON *object, vgpu_place place) {
    if (place.file) {
        cJSON_AddStringToObject(object, "file", source_name(device, place.file));
        cJSON_AddNumberToObject(object, "line", place.line);
    }
}

static void add_finding(const vgpu_device *device, cJSON *findings, const vgpu_finding *finding) {
    const vgpu_finding_key *key = &finding->key;
    cJSON *object = vgpu_append_object(findings);
    cJSON_AddStringToObject(object, "kind", vgpu_finding_kind_name(key->kind));
    cJSON_AddStringToObject(object, "severity",
                            key->severity == SEVERITY_ERROR ? "error" : "warning");
    cJSON_AddStringToObject(object, "message", finding->message);
    cJSON_AddStringToObject(object, "cause", key->cause);
    cJSON_AddNumberToObject(object, "count", (double)finding->count);
    cJSON *locations = cJSON_AddArrayToObject(object, "locations");
    for (size_t i = 0; i < COUNT_OF(key->places); i++)
        if (key->places[i].file)
            add_place(device, vgpu_append_object(locations), key->places[i]);
}

static void name_source(const vgpu_device *device, cJSON *object) {
    const char *path = cJSON_GetStringValue(cJSON_GetObjectItem(object, "file"));
    if (path)
        cJSON_ReplaceItemInObject(object, "file", cJSON_CreateString(source_name(device, path)));
}

static cJSON *kernels_of(const vgpu_device *device) {
    cJSON *kernels = vgpu_kernels_json(device->checks), *kernel, *line;
    cJSON_ArrayForEach (kernel, kernels) {
        name_source(device, cJSON_GetObjectItem(kernel, "estimate"));
        cJSON_ArrayForEach (line, cJSON_GetObjectItem(kernel, "lines"))
            name_source(device, line);
    }
    return kernels;
}

// Returns the new object, or NULL if the program did not end in this way.
static cJSON *add_ending(const vgpu_device *device, cJSON *report, const char *name,
                         const char *text_key, vgpu_ending ending) {
    if (!ending.text)
        return NULL;
    cJSON *object = cJSON_AddObjectToObject(report, name);
    cJSON_AddStringToObject(object, text_key, ending.text);
    add_place(device, object, ending.place);
    return object;
}

static cJSON *report_with(cJSON *kernels, const vgpu_run_facts *facts) {
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "format", 1);
    cJSON_AddArrayToObject(report, "findings");
    cJSON_AddItemToObject(report, "kernels", kernels);
    cJSON *copies = cJSON_AddObjectToObject(report, "copies");
    cJSON_AddNumberToObject(copies, "host_to_device_bytes", (double)facts->host_to_device_bytes);
    cJSON_AddNumberToObject(copies, "device_to_host_bytes", (double)facts->device_to_host_bytes);
    cJSON_AddNumberToObject(copies, "device_to_device_bytes",
                            (double)facts->device_to_device_bytes);
    if (facts->peer_bytes)
        cJSON_AddNumberToObject(copies, "peer_bytes", (double)facts->peer_bytes);
    cJSON_AddNumberToObject(report, "streams", facts->streams);
    return report;
}

cJSON *vgpu_empty_report(void) {
    return report_with(cJSON_CreateArray(), &(vgpu_run_facts){0});
}

cJSON *vgpu_device_report(const vgpu_device *device) {
    const vgpu_run_facts *facts = &device->facts;
    cJSON *report = report_with(kernels_of(device), facts);
    cJSON *findings = cJSON_GetObjectItem(report, "findings");
    for (const vgpu_finding *each = vgpu_first_finding(device->checks); each; each = each->next)
        add_finding(device, findings, each);
    cJSON_AddItemToObject(report, "estimate", vgpu_schedule_json(&device->queue.schedule));
    if (facts->unsupported.text)
        cJSON_AddStringToObject(report, "unsupported", facts->unsupported.text);
    cJSON *endless = add_ending(device, report, "endless", "kernel", facts->endless);
    if (endless && facts->deadlocked)
        cJSON_AddTrueToObject(endless, "deadlock");
    add_ending(device, report, "crash", "message", facts->crash);
    add_ending(device, report, "interrupted", "message", facts->interruption);
    vgpu_lineage_report(device, report);
    if (device->gpu->watch)
        cJSON_AddItemToObject(report, "watch", vgpu_watch_report(device->gpu->watch));
    return report;
}

static void add_number(cJSON *totals, const cJSON *part) {
    cJSON *total = cJSON_GetObjectItem(totals, part->string)
                       ?: cJSON_AddNumberToObject(totals, part->string, 0);
    cJSON_SetNumberHelper(total, cJSON_GetNumberValue(total) + cJSON_GetNumberValue(part));
}

// Lists are joined and counts are added. Of two endings of one kind, the first stays.
void vgpu_merge_reports(cJSON *report, cJSON *other) {
    for (cJSON *item = other->child, *next; item; item = next) {
        next = item->next;
        cJSON *known = cJSON_GetObjectItem(report, item->string);
        if (!known) {
            cJSON_AddItemToObject(report, item->string, cJSON_Duplicate(item, true));
        } else if (cJSON_IsArray(item)) {
            while (item->child)
                cJSON_AddItemToArray(known, cJSON_DetachItemViaPointer(item, item->child));
        } else if (strcmp(item->string, "streams") == 0) {
            add_number(report, item);
        } else if (strcmp(item->string, "estimate") == 0) {
            vgpu_merge_schedules(known, item);
        } else if (strcmp(item->string, "copies") == 0) {
            for (const cJSON *count = item->child; count; count = count->next)
                add_number(known, count);
        }
    }
    cJSON_Delete(other);
}
