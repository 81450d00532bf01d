#include "check/watch/report.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

#include "exec/ops/formats.h"

void vgpu_write_place(cJSON *object, vgpu_place place) {
    if (place.file && place.line > 0) {
        cJSON_AddStringToObject(object, "file", place.file);
        cJSON_AddNumberToObject(object, "line", place.line);
    }
}

static void write_triple(cJSON *object, const char *key, const uint32_t numbers[3]) {
    const double values[] = {numbers[0], numbers[1], numbers[2]};
    cJSON_AddItemToObject(object, key, cJSON_CreateDoubleArray(values, 3));
}

static void write_position(cJSON *object, const char *key, uint64_t index,
                           const uint32_t shape[3]) {
    write_triple(object, key,
                 (uint32_t[]){coordinate(index, shape, 0), coordinate(index, shape, 1),
                              coordinate(index, shape, 2)});
}

void vgpu_write_launch(cJSON *object, const vgpu_watched_launch *launch) {
    cJSON_AddStringToObject(object, "kernel", launch->kernel->facts.name);
    cJSON_AddNumberToObject(object, "launch", launch->ordinal);
    write_triple(object, "grid_size", launch->grid);
    write_triple(object, "block_size", launch->block);
    vgpu_write_place(cJSON_AddObjectToObject(object, "launched_at"), launch->place);
}

void vgpu_write_thread(const vgpu_watch *watch, cJSON *object, vgpu_watched_thread thread) {
    const vgpu_watched_launch *launch = vgpu_launch_of_run(watch, thread.run);
    vgpu_write_launch(object, launch);
    write_position(object, "block", watch->runs[thread.run].block, launch->grid);
    write_position(object, "thread", thread.thread, launch->block);
}

static const char *space_of(vgpu_region_kind kind) {
    if (kind == REGION_SHARED)
        return "shared";
    return kind == REGION_CONSTANT ? "constant" : "global";
}

void vgpu_write_array(vgpu_watch_writer *writer, cJSON *object, uint32_t number) {
    vgpu_watched_array *array = writer->watch->arrays[number];
    if (!array->reported) {
        cJSON *item = vgpu_append_object(writer->arrays);
        array->reported = cJSON_GetArraySize(writer->arrays);
        if (array->name)
            cJSON_AddStringToObject(item, "name", array->name);
        cJSON_AddStringToObject(item, "space", space_of(array->kind));
        cJSON_AddNumberToObject(item, "bytes", (double)array->size);
        vgpu_write_place(item, array->allocated_at);
    }
    cJSON_AddNumberToObject(object, "array", array->reported - 1);
}

static void write_bytes(cJSON *object, const char *key, const uint8_t *bytes, uint64_t count) {
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (uint64_t i = 0; i < count; i++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(bytes[i]));
}

static void write_upload(vgpu_watch_writer *writer, cJSON *object, const vgpu_event *load) {
    const vgpu_event *source = &writer->watch->events[load->source];
    vgpu_upload *upload = &writer->watch->uploads[source->upload];
    if (!upload->reported) {
        cJSON *item = vgpu_append_object(writer->uploads);
        upload->reported = cJSON_GetArraySize(writer->uploads);
        cJSON_AddNumberToObject(item, "bytes", (double)upload->size);
        write_bytes(item, "head", upload->head, MIN(upload->size, FINGERPRINT_BYTES));
        write_bytes(item, "tail", upload->tail, MIN(upload->size, FINGERPRINT_BYTES));
    }
    cJSON_AddNumberToObject(object, "upload", upload->reported - 1);
    cJSON_AddNumberToObject(object, "upload_byte", (double)(load->offset - source->offset));
}

// nvcc moves floats as integers when it does no arithmetic on them, and loads `int` as unsigned. So
// an access's own type settles only some cases. Bits that would make a huge integer are a float's
// if the array holds floats, or if the access has no type at all.
static bool is_float(const vgpu_watch *watch, const vgpu_event *event) {
    if (event->type == 'f')
        return true;
    if (event->size < 4 || (!watch->arrays[event->array]->holds_floats && event->type != 'b'))
        return false;
    int64_t integer = (int64_t)extend(event->value, 8 * event->size, true);
    int64_t huge = event->size == 8 ? INT64_C(1) << 52 : 1 << 23;
    return integer >= huge || integer <= -huge;
}

void vgpu_write_value(const vgpu_watch *watch, cJSON *object, const char *key,
                      const vgpu_event *event) {
    const uint32_t bits = 8 * event->size;
    char text[32];
    if (is_float(watch, event))
        snprintf(text, sizeof text, "%.7g",
                 vgpu_decode_float(event->value, (ptx_type){'f', bits, false}));
    else
        snprintf(text, sizeof text, "%" PRId64,
                 (int64_t)extend(event->value, bits, bits >= 32 || event->type == 's'));
    cJSON_AddStringToObject(object, key, text);
}

static const char *source_of(const vgpu_watch *watch, const vgpu_event *load) {
    vgpu_region_kind kind = watch->arrays[load->array]->kind;
    switch (watch->events[load->source].kind) {
    case EVENT_NONE:
        if (kind == REGION_VARIABLE || kind == REGION_CONSTANT)
            return "initial";
        return vgpu_is_host_visible(kind) ? "host" : "nothing";
    case EVENT_UPLOAD:
        return "host";
    case EVENT_FILL:
        return "fill";
    case EVENT_LIBRARY:
        return "library";
    default:
        return "kernel";
    }
}

static void write_source(vgpu_watch_writer *writer, cJSON *object, const vgpu_event *load) {
    const vgpu_watch *watch = writer->watch;
    const vgpu_event *source = &watch->events[load->source];
    cJSON_AddStringToObject(object, "source", source_of(watch, load));
    if (source->kind == EVENT_UPLOAD)
        write_upload(writer, object, load);
    else if (source->kind == EVENT_FILL || source->kind == EVENT_LIBRARY)
        cJSON_AddStringToObject(object, "writer", source->call);
    else if (vgpu_is_threads_write(source))
        cJSON_AddStringToObject(object, "writer",
                                vgpu_launch_of_run(watch, source->run)->kernel->facts.name);
    if (source->place.file)
        vgpu_write_place(cJSON_AddObjectToObject(object, "written_at"), source->place);
}

void vgpu_write_element(vgpu_watch_writer *writer, cJSON *object, const vgpu_event *event) {
    int64_t index = event->offset / event->size - (event->offset % event->size < 0);
    vgpu_write_array(writer, object, event->array);
    cJSON_AddNumberToObject(object, "index", (double)index);
    cJSON_AddNumberToObject(object, "size", event->size);
    vgpu_write_value(writer->watch, object, "value", event);
    if (event->outside)
        cJSON_AddStringToObject(object, "source", "outside");
    else if (event->kind == EVENT_LOAD)
        write_source(writer, object, event);
}

void vgpu_append_span(cJSON *list, vgpu_interval span) {
    const double ends[] = {(double)span.start, (double)span.end};
    cJSON_AddItemToArray(list, cJSON_CreateDoubleArray(ends, 2));
}

static vgpu_watched_thread chosen_thread(const vgpu_watch *watch) {
    const vgpu_selector *chosen = &watch->chosen;
    uint64_t thread;
    if (!chosen->run ||
        !vgpu_index_in(chosen->thread, vgpu_launch_of_run(watch, chosen->run)->block, &thread))
        return (vgpu_watched_thread){0};
    return (vgpu_watched_thread){chosen->run, thread};
}

cJSON *vgpu_watch_report(vgpu_watch *watch) {
    vgpu_settle_uploads(watch);
    // The host reads pinned and managed memory where it lies.
    for (uint32_t i = 0; i < watch->array_count; i++) {
        vgpu_watched_array *array = watch->arrays[i];
        if (array->region && vgpu_is_host_visible(array->kind) && array->last_store)
            vgpu_search_read_back(watch, array, 0, array->size, array->region->address);
    }
    cJSON *report = cJSON_CreateObject();
    vgpu_watch_writer writer = {watch, cJSON_AddArrayToObject(report, "arrays"),
                                cJSON_AddArrayToObject(report, "uploads")};
    vgpu_watched_thread thread = {0};
    if (watch->sought.given)
        thread = vgpu_write_origin(&writer, cJSON_AddObjectToObject(report, "origin"));
    if (watch->chosen.given)
        thread = chosen_thread(watch);
    if (thread.run)
        vgpu_write_trace(&writer, cJSON_AddObjectToObject(report, "trace"), thread);
    return report;
}
