#include "check/watch/history.h"

#include <stdlib.h>
#include <sys/param.h>

// About 300 MB in all. The lists are reserved whole, and cost only what is used of them.
enum { MOST_EVENTS = 1 << 22, MOST_JOINS = 1 << 23 };
// One instruction of a warp adds no more than this to either.
enum { MOST_PER_INSTRUCTION = 1 << 15 };

static bool read_number(const cJSON *json, double most, uint64_t *number) {
    if (!cJSON_IsNumber(json) || !(json->valuedouble >= 0 && json->valuedouble <= most))
        return false;
    *number = (uint64_t)json->valuedouble;
    return true;
}

static bool read_position(const cJSON *list, uint32_t position[3]) {
    for (int axis = 0; axis < 3; axis++) {
        uint64_t number;
        if (!read_number(cJSON_GetArrayItem(list, axis), UINT32_MAX, &number))
            return false;
        position[axis] = number;
    }
    return true;
}

static bool read_selector(vgpu_watch *watch, const cJSON *json, vgpu_selector *selector) {
    if (!json)
        return true;
    const char *kernel = cJSON_GetStringValue(cJSON_GetObjectItem(json, "kernel"));
    uint64_t ordinal;
    if (!read_number(cJSON_GetObjectItem(json, "launch"), UINT32_MAX, &ordinal))
        return false;
    selector->given = true;
    selector->kernel = kernel ? vgpu_arena_text(&watch->arena, kernel, strlen(kernel)) : NULL;
    selector->ordinal = ordinal;
    return read_position(cJSON_GetObjectItem(json, "block"), selector->block) &&
           read_position(cJSON_GetObjectItem(json, "thread"), selector->thread);
}

static bool read_sought(const cJSON *json, vgpu_sought_value *sought) {
    if (!json)
        return true;
    uint64_t size, bytes = 0;
    if (!read_number(cJSON_GetObjectItem(json, "index"), UINT32_MAX, &sought->index) ||
        !read_number(cJSON_GetObjectItem(json, "count"), UINT32_MAX, &sought->count) ||
        !read_number(cJSON_GetObjectItem(json, "columns"), UINT32_MAX, &sought->columns) ||
        !read_number(cJSON_GetObjectItem(json, "channels"), UINT32_MAX, &sought->channels) ||
        !read_number(cJSON_GetObjectItem(json, "first"), UINT32_MAX, &sought->first) ||
        !read_number(cJSON_GetObjectItem(json, "size"), sizeof(uint64_t), &size) ||
        __builtin_popcountll(size) != 1)
        return false;
    const cJSON *item;
    cJSON_ArrayForEach (item, cJSON_GetObjectItem(json, "window")) {
        uint64_t byte;
        if (bytes == WINDOW_BYTES || !read_number(item, UINT8_MAX, &byte))
            return false;
        sought->window[bytes++] = byte;
    }
    sought->given = true;
    sought->size = size;
    sought->length = bytes / size;
    uint64_t row = sought->columns * sought->channels;
    return row > 0 && sought->count % row == 0 && sought->index < sought->count &&
           sought->index - sought->first < sought->length;
}

vgpu_watch *vgpu_create_watch(const char *question) {
    vgpu_watch *watch = vgpu_needed(calloc(1, sizeof *watch));
    watch->events = vgpu_needed(vgpu_zeroed_bytes(MOST_EVENTS * sizeof *watch->events));
    watch->joins = vgpu_needed(vgpu_zeroed_bytes(MOST_JOINS * sizeof *watch->joins));
    watch->events[EVENT_FORGOTTEN].kind = EVENT_FORGOTTEN;
    watch->event_count = EVENT_FORGOTTEN + 1;
    ARENA_PUSH(&watch->arena, watch->runs, watch->run_count)->detailed = false;

    cJSON *json = cJSON_Parse(question);
    watch->wants_trace = cJSON_IsTrue(cJSON_GetObjectItem(json, "trace"));
    bool understood = cJSON_IsObject(json) &&
                      read_sought(cJSON_GetObjectItem(json, "value"), &watch->sought) &&
                      read_selector(watch, cJSON_GetObjectItem(json, "chosen"), &watch->chosen) &&
                      read_selector(watch, cJSON_GetObjectItem(json, "writer"), &watch->writer);
    cJSON_Delete(json);
    if (understood)
        return watch;
    vgpu_destroy_watch(watch);
    return NULL;
}

static uint64_t writers_bytes(const vgpu_watched_array *array) {
    return (array->size + 1) * sizeof *array->writers;
}

static void forget_region(vgpu_watched_array *array) {
    if (array->writers)
        vgpu_free_bytes(array->writers, writers_bytes(array));
    array->writers = NULL;
    array->region = NULL;
}

void vgpu_destroy_watch(vgpu_watch *watch) {
    if (!watch)
        return;
    for (uint32_t i = 0; i < watch->array_count; i++)
        forget_region(watch->arrays[i]);
    vgpu_free_bytes(watch->events, MOST_EVENTS * sizeof *watch->events);
    vgpu_free_bytes(watch->joins, MOST_JOINS * sizeof *watch->joins);
    vgpu_arena_free(&watch->arena);
    free(watch);
}

bool vgpu_history_is_full(const vgpu_watch *watch) {
    return watch->event_count > MOST_EVENTS - MOST_PER_INSTRUCTION ||
           watch->join_count > MOST_JOINS - MOST_PER_INSTRUCTION;
}

uint32_t vgpu_add_event(vgpu_watch *watch, const vgpu_event *event) {
    if (watch->event_count == MOST_EVENTS)
        return EVENT_FORGOTTEN;
    watch->events[watch->event_count] = *event;
    watch->runs[event->run].end_event = watch->event_count + 1;
    return watch->event_count++;
}

vgpu_provenance vgpu_join(vgpu_watch *watch, vgpu_provenance a, vgpu_provenance b) {
    if (!a || !b || a == b || watch->join_count == MOST_JOINS)
        return a ?: b;
    watch->joins[watch->join_count][0] = a;
    watch->joins[watch->join_count][1] = b;
    return JOIN_BIT | watch->join_count++;
}

vgpu_watched_array *vgpu_watched(vgpu_watch *watch, vgpu_region *region) {
    if (region->watched)
        return region->watched;
    vgpu_watched_array *array = vgpu_arena_take(&watch->arena, 1, sizeof *array);
    *array = (vgpu_watched_array){.number = watch->array_count,
                                  .name = region->name,
                                  .kind = region->kind,
                                  .allocated_at = region->allocated_at,
                                  .size = region->size};
    *ARENA_PUSH(&watch->arena, watch->arrays, watch->array_count) = array;
    region->watched = array;
    if (!region->bytes)
        return array;
    array->region = region;
    array->writers = vgpu_needed(vgpu_zeroed_bytes(writers_bytes(array)));
    // The host's own stores cannot be seen, so all that is there counts as one upload.
    if (vgpu_is_host_visible(region->kind)) {
        vgpu_add_upload(watch, array, 0, array->size, (vgpu_place){0});
        vgpu_settle_uploads(watch);
    }
    return array;
}

void vgpu_watch_release(vgpu_gpu *gpu, vgpu_region *region) {
    vgpu_watched_array *array = region->watched;
    if (!gpu->watch || !array || !array->region)
        return;
    vgpu_settle_uploads(gpu->watch);
    if (vgpu_is_host_visible(array->kind) && array->last_store)
        vgpu_search_read_back(gpu->watch, array, 0, array->size, region->address);
    forget_region(array);
}

void vgpu_set_writer(vgpu_watched_array *array, uint64_t offset, uint64_t size, uint32_t event) {
    for (uint64_t i = offset; i < offset + size; i++)
        array->writers[i] = event;
}

void vgpu_complete_load(const vgpu_watch *watch, const vgpu_watched_array *array,
                        vgpu_event *load) {
    load->value = 0;
    memcpy(&load->value, array->region->bytes + load->offset, load->size);
    load->source = array->writers[load->offset];
    const vgpu_event *writer = &watch->events[load->source];
    if (vgpu_is_host_visible(array->kind) && vgpu_is_threads_write(writer) &&
        !writer->stands_for_warp && writer->size == load->size && writer->value != load->value)
        load->source = EVENT_NONE; // the host has stored over it
}

void vgpu_add_upload(vgpu_watch *watch, vgpu_watched_array *array, uint64_t offset, uint64_t size,
                     vgpu_place place) {
    vgpu_event event = {.kind = EVENT_UPLOAD,
                        .place = place,
                        .array = array->number,
                        .offset = (int64_t)offset,
                        .upload = watch->upload_count};
    uint32_t number = vgpu_add_event(watch, &event);
    vgpu_set_writer(array, offset, size, number);
    if (number != EVENT_FORGOTTEN)
        *ARENA_PUSH(&watch->arena, watch->uploads, watch->upload_count) =
            (vgpu_upload){.array = array->number, .offset = offset, .size = size};
}

// An upload's bytes arrive after it is announced, so they are looked at before they are next used.
void vgpu_settle_uploads(vgpu_watch *watch) {
    for (; watch->uploads_settled < watch->upload_count; watch->uploads_settled++) {
        vgpu_upload *upload = &watch->uploads[watch->uploads_settled];
        const uint8_t *bytes = watch->arrays[upload->array]->region->bytes + upload->offset;
        uint64_t kept = MIN(upload->size, FINGERPRINT_BYTES);
        memcpy(upload->head, bytes, kept);
        memcpy(upload->tail, bytes + upload->size - kept, kept);
    }
}

bool vgpu_index_in(const uint32_t position[3], const uint32_t shape[3], uint64_t *index) {
    *index = ((uint64_t)position[2] * shape[1] + position[1]) * shape[0] + position[0];
    return position[0] < shape[0] && position[1] < shape[1] && position[2] < shape[2];
}
