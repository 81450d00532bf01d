// Why nothing wrote an element: who wrote it too late, who left early, and what was written.
#include "check/watch/report.h"

// What one thread of a block had done by some moment.
typedef struct {
    uint32_t barriers;
    bool stored; // to global memory
    bool ended;
    vgpu_place last_branch;
} thread_state;

enum { MOST_THREADS = MOST_WARPS * LANES };

// Threads that ended without doing something, and the first of them.
typedef struct {
    uint64_t count;
    vgpu_watched_thread first;
    vgpu_place branch; // the last that it came to, which is what sent it out
} absentees;

static void replay(const vgpu_watch *watch, uint32_t run, uint32_t end, thread_state *threads) {
    memset(threads, 0, MOST_THREADS * sizeof *threads);
    for (uint32_t i = watch->runs[run].first_event; i < end; i++) {
        const vgpu_event *event = &watch->events[i];
        if (event->run != run)
            continue;
        if (vgpu_is_threads_write(event) && watch->arrays[event->array]->kind != REGION_SHARED)
            threads[event->thread].stored = true;
        if (event->kind < EVENT_BRANCH)
            continue;
        FOR_EACH_LANE (lane, event->lanes) {
            thread_state *thread = &threads[event->thread + lane];
            if (event->kind == EVENT_BRANCH)
                thread->last_branch = event->place;
            else if (event->kind == EVENT_BARRIER)
                thread->barriers++;
            else
                thread->ended = true;
        }
    }
}

static void add_absentee(absentees *all, vgpu_watched_thread thread, const thread_state *state) {
    if (all->count++ == 0) {
        all->first = thread;
        all->branch = state->last_branch;
    }
}

static void write_absentees(const vgpu_watch *watch, cJSON *parent, const char *key,
                            const absentees *all) {
    if (all->count == 0)
        return;
    cJSON *object = cJSON_AddObjectToObject(parent, key);
    cJSON_AddNumberToObject(object, "count", (double)all->count);
    vgpu_write_thread(watch, object, all->first);
    vgpu_write_place(object, all->branch);
}

static const vgpu_event *find_late_store(const vgpu_watch *watch, uint32_t number) {
    const vgpu_event *load = &watch->events[number];
    for (uint32_t i = number + 1; i < watch->runs[load->run].end_event; i++) {
        const vgpu_event *event = &watch->events[i];
        if (event->run == load->run && event->kind == EVENT_STORE && event->array == load->array &&
            event->offset == load->offset)
            return event->thread == load->thread ? NULL : event;
    }
    return NULL;
}

void vgpu_explain_unwritten_load(vgpu_watch_writer *writer, cJSON *object, uint32_t number) {
    const vgpu_watch *watch = writer->watch;
    const vgpu_event *load = &watch->events[number];
    if (watch->arrays[load->array]->kind != REGION_SHARED)
        return;
    thread_state threads[MOST_THREADS];
    replay(watch, load->run, number, threads);
    absentees early = {0};
    for (uint32_t i = 0; i < MOST_THREADS; i++)
        if (threads[i].ended && threads[i].barriers < threads[load->thread].barriers)
            add_absentee(&early, (vgpu_watched_thread){load->run, i}, &threads[i]);
    write_absentees(watch, object, "returned_early", &early);

    const vgpu_event *store = find_late_store(watch, number);
    if (store) {
        absentees late = {1, {store->run, store->thread}, store->place};
        write_absentees(watch, object, "stored_later", &late);
    }
}

// False if some block of the launch was not kept in detail.
static bool find_idle_threads(const vgpu_watch *watch, uint32_t launch, absentees *idle) {
    thread_state threads[MOST_THREADS];
    for (uint32_t run = 1; run < watch->run_count; run++) {
        if (watch->runs[run].launch != launch)
            continue;
        if (!watch->runs[run].detailed || watch->runs[run].cut_short)
            return false;
        replay(watch, run, watch->runs[run].end_event, threads);
        for (uint32_t i = 0; i < MOST_THREADS; i++)
            if (threads[i].ended && !threads[i].stored)
                add_absentee(idle, (vgpu_watched_thread){run, i}, &threads[i]);
    }
    return true;
}

void vgpu_write_coverage(vgpu_watch_writer *writer, cJSON *object) {
    const vgpu_watch *watch = writer->watch;
    const vgpu_sighting *sighting = &watch->sighting;
    vgpu_append_span(cJSON_AddArrayToObject(object, "copied"), sighting->copied);
    cJSON_AddNumberToObject(object, "written_count", (double)sighting->written_count);
    cJSON *written = cJSON_AddArrayToObject(object, "written");
    for (uint32_t i = 0; i < sighting->written_spans; i++)
        vgpu_append_span(written, sighting->written[i]);
    if (sighting->launches == 0)
        return;
    // The launch that wrote the values beside it or, if none did, the latest.
    uint32_t launch = sighting->launches - 1;
    if (sighting->nearest_store)
        launch = watch->runs[watch->events[sighting->nearest_store].run].launch;
    vgpu_write_launch(cJSON_AddObjectToObject(object, "launch"), &watch->launches[launch]);
    absentees idle = {0};
    if (find_idle_threads(watch, launch, &idle))
        write_absentees(watch, object, "idle", &idle);
}
