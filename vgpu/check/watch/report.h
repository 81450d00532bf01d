// The parts of a watch's report, for the files that write it.
#ifndef VGPU_CHECK_WATCH_REPORT_H
#define VGPU_CHECK_WATCH_REPORT_H

#include "base/json.h"
#include "check/watch/history.h"

typedef struct {
    vgpu_watch *watch;
    cJSON *arrays, *uploads; // those that the rest refers to by number
} vgpu_watch_writer;

typedef struct {
    uint32_t run; // 0 for no thread
    uint32_t thread;
} vgpu_watched_thread;

// report.c
void vgpu_write_place(cJSON *object, vgpu_place place);
void vgpu_write_launch(cJSON *object, const vgpu_watched_launch *launch);
void vgpu_write_thread(const vgpu_watch *watch, cJSON *object, vgpu_watched_thread thread);
void vgpu_write_array(vgpu_watch_writer *writer, cJSON *object, uint32_t number);
// The array, index and value of a load or store; for a load, also what had put the value there.
void vgpu_write_element(vgpu_watch_writer *writer, cJSON *object, const vgpu_event *event);
void vgpu_write_value(const vgpu_watch *watch, cJSON *object, const char *key,
                      const vgpu_event *event);
void vgpu_append_span(cJSON *list, vgpu_interval span);

// origin.c. It gives the thread that wrote the value or, failing that, the one nearest to it.
vgpu_watched_thread vgpu_write_origin(vgpu_watch_writer *writer, cJSON *object);

// absence.c: why memory is unwritten.
void vgpu_explain_unwritten_load(vgpu_watch_writer *writer, cJSON *object, uint32_t number);
void vgpu_write_coverage(vgpu_watch_writer *writer, cJSON *object);

// trace.c
void vgpu_write_trace(vgpu_watch_writer *writer, cJSON *object, vgpu_watched_thread thread);

#endif
