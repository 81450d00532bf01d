// One thread's steps, and the elements that it, its warp and its block touched.
#include <stdlib.h>

#include "check/watch/report.h"

// A longer trace loses its middle.
enum { FIRST_STEPS = 4000, LAST_STEPS = 1000 };
enum { MOST_SPANS = 16384, FARTHEST_LOOK = 256 };

static bool is_step_of(const vgpu_watch *watch, const vgpu_event *event,
                       vgpu_watched_thread thread) {
    if (event->run != thread.run)
        return false;
    if (event->kind >= EVENT_BRANCH)
        return event->thread == thread.thread / LANES * LANES &&
               event->lanes >> thread.thread % LANES & 1;
    bool is_part_of_atomic = event + 1 < watch->events + watch->event_count &&
                             event->kind == EVENT_LOAD && event[1].kind == EVENT_ATOMIC &&
                             event[1].run == event->run;
    return event->thread == thread.thread && !is_part_of_atomic;
}

// The compiler reverses conditions freely, so "taken" would mean nothing to the source's author.
// A branch is told by where the thread goes next: another line, the same one, or out of the kernel.
static void write_destination(cJSON *object, const vgpu_kernel *kernel, uint32_t next) {
    for (int looked = 0; looked < FARTHEST_LOOK && next < kernel->length; looked++) {
        const vgpu_instruction *at = &kernel->code[next];
        const bool is_certain = at->guard == offsetof(vgpu_warp, always);
        if (at->control == CONTROL_EXIT && is_certain) {
            cJSON_AddTrueToObject(object, "leaves");
            return;
        }
        // Moves and address arithmetic often carry the line of some other statement.
        if (at->control == CONTROL_BRANCH && is_certain) {
            next = at->target;
        } else if (at->control == CONTROL_NONE && !at->accesses_memory && !at->flops) {
            next++;
        } else {
            if (kernel->places[next].line > 0)
                cJSON_AddNumberToObject(object, "next_line", kernel->places[next].line);
            return;
        }
    }
}

static void write_branch(const vgpu_watch *watch, cJSON *object, const vgpu_event *branch,
                         uint32_t lane) {
    const vgpu_kernel *kernel = vgpu_launch_of_run(watch, branch->run)->kernel;
    const bool taken = branch->taken >> lane & 1;
    write_destination(object, kernel,
                      taken ? kernel->code[branch->instruction].target : branch->instruction + 1);
    cJSON_AddNumberToObject(object, "others",
                            lane_count(taken ? branch->lanes & ~branch->taken : branch->taken));
}

static void write_step(vgpu_watch_writer *writer, cJSON *object, const vgpu_event *event,
                       uint32_t lane) {
    static const char *const ACTIONS[] = {
        [EVENT_LOAD] = "load",     [EVENT_STORE] = "store",     [EVENT_ATOMIC] = "atomic",
        [EVENT_BRANCH] = "branch", [EVENT_BARRIER] = "barrier", [EVENT_EXIT] = "end"};
    cJSON_AddStringToObject(object, "action", ACTIONS[event->kind]);
    vgpu_write_place(object, event->place);
    if (event->kind == EVENT_BRANCH)
        write_branch(writer->watch, object, event, lane);
    if (event->kind < EVENT_BRANCH)
        vgpu_write_element(writer, object, event);
    if (event->kind == EVENT_ATOMIC)
        vgpu_write_value(writer->watch, object, "before", event - 1);
}

static void write_steps(vgpu_watch_writer *writer, cJSON *object, vgpu_watched_thread thread) {
    const vgpu_watch *watch = writer->watch;
    const vgpu_event *first = &watch->events[watch->runs[thread.run].first_event];
    const vgpu_event *end = &watch->events[watch->runs[thread.run].end_event];
    uint32_t count = 0, number = 0;
    for (const vgpu_event *event = first; event < end; event++)
        count += is_step_of(watch, event, thread);
    cJSON *steps = cJSON_AddArrayToObject(object, "steps");
    for (const vgpu_event *event = first; event < end && watch->wants_trace; event++) {
        if (!is_step_of(watch, event, thread))
            continue;
        number++;
        if (number > FIRST_STEPS && number + LAST_STEPS <= count)
            continue;
        cJSON *step = vgpu_append_object(steps);
        cJSON_AddNumberToObject(step, "number", number);
        write_step(writer, step, event, thread.thread % LANES);
    }
}

static int compare_touches(const void *left, const void *right) {
    const vgpu_event *a = *(const vgpu_event *const *)left, *b = *(const vgpu_event *const *)right;
    if (a->array != b->array)
        return a->array < b->array ? -1 : 1;
    if (vgpu_is_threads_write(a) != vgpu_is_threads_write(b))
        return vgpu_is_threads_write(a) ? 1 : -1;
    return (a->offset > b->offset) - (a->offset < b->offset);
}

// The bytes that those threads touched which lie in the same group of `width` as `thread`.
static void write_spans(cJSON *list, const vgpu_event *const *touches, size_t count,
                        uint32_t thread, uint32_t width) {
    vgpu_interval span = {0};
    for (size_t i = 0, spans = 0; i < count && spans < MOST_SPANS; i++) {
        const uint64_t start = touches[i]->offset, end = start + touches[i]->size;
        if (touches[i]->thread / width != thread / width)
            continue;
        if (span.end > 0 && start > span.end) {
            vgpu_append_span(list, span);
            spans++;
        }
        if (span.end == 0 || start > span.end)
            span.start = start;
        if (end > span.end)
            span.end = end;
    }
    if (span.end > 0)
        vgpu_append_span(list, span);
}

static void write_footprint(vgpu_watch_writer *writer, cJSON *object,
                            const vgpu_event *const *touches, size_t count, uint32_t thread) {
    // The first element says which upload the array holds, if any.
    vgpu_write_element(writer, cJSON_AddObjectToObject(object, "first"), touches[0]);
    cJSON_AddBoolToObject(object, "writes", vgpu_is_threads_write(touches[0]));
    write_spans(cJSON_AddArrayToObject(object, "thread"), touches, count, thread, 1);
    write_spans(cJSON_AddArrayToObject(object, "warp"), touches, count, thread, LANES);
    write_spans(cJSON_AddArrayToObject(object, "block"), touches, count, thread,
                MOST_WARPS * LANES);
}

static void write_footprints(vgpu_watch_writer *writer, cJSON *list, vgpu_watched_thread thread) {
    const vgpu_block_run *run = &writer->watch->runs[thread.run];
    const vgpu_event **touches =
        vgpu_needed(calloc(run->end_event - run->first_event + 1, sizeof *touches));
    size_t count = 0;
    for (uint32_t i = run->first_event; i < run->end_event; i++) {
        const vgpu_event *event = &writer->watch->events[i];
        if (event->run == thread.run && event->kind < EVENT_BRANCH && !event->outside)
            touches[count++] = event;
    }
    qsort(touches, count, sizeof *touches, compare_touches);
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && touches[end]->array == touches[start]->array &&
               vgpu_is_threads_write(touches[end]) == vgpu_is_threads_write(touches[start]))
            end++;
        write_footprint(writer, vgpu_append_object(list), touches + start, end - start,
                        thread.thread);
    }
    free(touches);
}

void vgpu_write_trace(vgpu_watch_writer *writer, cJSON *object, vgpu_watched_thread thread) {
    const vgpu_block_run *run = &writer->watch->runs[thread.run];
    vgpu_write_thread(writer->watch, object, thread);
    cJSON_AddBoolToObject(object, "detailed", run->detailed);
    cJSON_AddBoolToObject(object, "cut_short", run->cut_short);
    if (!run->detailed)
        return;
    write_steps(writer, object, thread);
    write_footprints(writer, cJSON_AddArrayToObject(object, "footprints"), thread);
}
