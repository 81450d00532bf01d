#include "runtime/report/report.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include <cJSON.h>

#include "base/arena.h"
#include "check/counters.h"
#include "check/findings.h"
#include "runtime/core/gpu.h"
#include "runtime/report/source.h"

vgpu_run_facts vgpu_report;

static void add_place(cJSON *object, vgpu_place place) {
    if (place.file) {
        cJSON_AddStringToObject(object, "file", vgpu_source_name(place.file));
        cJSON_AddNumberToObject(object, "line", place.line);
    }
}

static cJSON *append_object(cJSON *array) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

static void add_finding(cJSON *findings, const vgpu_finding *finding) {
    const vgpu_finding_key *key = &finding->key;
    cJSON *object = append_object(findings);
    cJSON_AddStringToObject(object, "kind", vgpu_finding_kind_name(key->kind));
    cJSON_AddStringToObject(object, "severity",
                            key->severity == SEVERITY_ERROR ? "error" : "warning");
    cJSON_AddStringToObject(object, "message", finding->message);
    cJSON_AddStringToObject(object, "cause", key->cause);
    cJSON_AddNumberToObject(object, "count", finding->count);
    cJSON *locations = cJSON_AddArrayToObject(object, "locations");
    for (size_t i = 0; i < COUNT_OF(key->places); i++)
        if (key->places[i].file)
            add_place(append_object(locations), key->places[i]);
}

static void add_kernels(cJSON *report) {
    cJSON *kernels = vgpu_kernels_json(vgpu_the_checks), *kernel, *line;
    cJSON_ArrayForEach (kernel, kernels)
        cJSON_ArrayForEach (line, cJSON_GetObjectItem(kernel, "lines")) {
            const char *path = cJSON_GetStringValue(cJSON_GetObjectItem(line, "file"));
            cJSON_ReplaceItemInObject(line, "file", cJSON_CreateString(vgpu_source_name(path)));
        }
    cJSON_AddItemToObject(report, "kernels", kernels);
}

static void add_traffic(cJSON *report) {
    cJSON *copies = cJSON_AddObjectToObject(report, "copies");
    cJSON_AddNumberToObject(copies, "host_to_device_bytes", vgpu_report.host_to_device_bytes);
    cJSON_AddNumberToObject(copies, "device_to_host_bytes", vgpu_report.device_to_host_bytes);
    cJSON_AddNumberToObject(copies, "device_to_device_bytes", vgpu_report.device_to_device_bytes);
    cJSON_AddNumberToObject(report, "streams", vgpu_report.streams);
}

static void add_ending(cJSON *report, const char *name, const char *key, const char *text,
                       vgpu_place place) {
    if (text) {
        cJSON *ending = cJSON_AddObjectToObject(report, name);
        cJSON_AddStringToObject(ending, key, text);
        add_place(ending, place);
    }
}

static cJSON *build_report(void) {
    cJSON *report = cJSON_CreateObject();
    cJSON_AddNumberToObject(report, "format", 1);
    cJSON *findings = cJSON_AddArrayToObject(report, "findings");
    for (const vgpu_finding *finding = vgpu_first_finding(vgpu_the_checks); finding;
         finding = finding->next)
        add_finding(findings, finding);
    add_kernels(report);
    add_traffic(report);
    if (vgpu_report.unsupported)
        cJSON_AddStringToObject(report, "unsupported", vgpu_report.unsupported);
    add_ending(report, "endless", "kernel", vgpu_report.endless_kernel, vgpu_report.endless_at);
    add_ending(report, "crash", "message", vgpu_report.crash, vgpu_report.crashed_at);
    add_ending(report, "interrupted", "message", vgpu_report.interruption,
               vgpu_report.interrupted_at);
    return report;
}

static bool write_text(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    if (!file)
        return false;
    bool written = fprintf(file, "%s\n", text) > 0;
    return fclose(file) == 0 && written;
}

// A device, pipe or link is written through, since renaming would put a file in its place.
static bool replace_text(const char *path, const char *text) {
    struct stat existing;
    if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode))
        return write_text(path, text);
    char temporary[PATH_MAX];
    snprintf(temporary, sizeof temporary, "%s.part", path);
    return write_text(temporary, text) && rename(temporary, path) == 0;
}

bool vgpu_write_report(const char *path) {
    cJSON *report = build_report();
    char *text = cJSON_PrintUnformatted(report);
    bool written = text && replace_text(path, text);
    cJSON_free(text);
    cJSON_Delete(report);
    return written;
}
