// Walks the history back from the sought value.
//
// Within a launch the walk passes through memory, since a tile or a partial sum is only a stage on
// the way. It stops at what the launch found when it began: those loads are what *fed* the value.
// Where an earlier launch wrote one of them, the walk starts again from there.
#include <stdlib.h>

#include "check/watch/report.h"

enum { MOST_WRITES = 4, MOST_LISTED_PER_GROUP = 2048 };

typedef struct {
    const vgpu_event *load;
    uint8_t source; // the kind of event that wrote it
    bool is_index;  // it only chose where something was loaded or stored
} feeder;

typedef struct {
    vgpu_provenance *items;
    uint32_t count;
} provenance_list;

typedef struct {
    const vgpu_watch *watch;
    const vgpu_event *write;
    vgpu_arena arena;
    bool *seen_events, *seen_joins, *crossed_arrays;
    provenance_list values, addresses; // still to visit
    feeder *feeders;
    uint32_t feeder_count;
    uint32_t updates; // atomic ones, of the written element
} walk;

static void add_provenance(walk *state, provenance_list *list, vgpu_provenance provenance) {
    if (provenance)
        *ARENA_PUSH(&state->arena, list->items, list->count) = provenance;
}

static bool same_element(const vgpu_event *a, const vgpu_event *b) {
    return a->array == b->array && a->offset == b->offset;
}

static bool is_in_launch(const vgpu_watch *watch, const vgpu_event *source,
                         const vgpu_event *write) {
    return vgpu_is_threads_write(source) &&
           watch->runs[source->run].launch == watch->runs[write->run].launch;
}

// A store of something that came from no load.
static bool is_constant(const vgpu_watch *watch, const vgpu_event *source) {
    const vgpu_block_run *run = &watch->runs[source->run];
    return source->kind == EVENT_STORE && !source->source && run->detailed && !run->cut_short;
}

static void visit_write(walk *state, const vgpu_event *write, provenance_list *list) {
    add_provenance(state, list, write->source);
    add_provenance(state, &state->addresses, write->address);
    if (write->kind == EVENT_ATOMIC && same_element(write, state->write))
        state->updates++;
}

static void visit_load(walk *state, const vgpu_event *load, provenance_list *list) {
    const vgpu_watch *watch = state->watch;
    const vgpu_event *source = &watch->events[load->source];
    add_provenance(state, &state->addresses, load->address);
    if (!is_in_launch(watch, source, state->write) || !source->source) {
        *ARENA_PUSH(&state->arena, state->feeders, state->feeder_count) =
            (feeder){load, source->kind, .is_index = list == &state->addresses};
    } else if (!state->seen_events[load->source]) {
        state->seen_events[load->source] = true;
        state->crossed_arrays[load->array] |= !same_element(load, state->write);
        visit_write(state, source, list);
    }
}

// The list grows as it is visited.
static void visit_all(walk *state, provenance_list *list) {
    for (uint32_t next = 0; next < list->count; next++) {
        const vgpu_provenance provenance = list->items[next];
        const uint32_t number = provenance & ~JOIN_BIT;
        bool *seen =
            provenance & JOIN_BIT ? &state->seen_joins[number] : &state->seen_events[number];
        if (*seen)
            continue;
        *seen = true;
        if (provenance & JOIN_BIT) {
            add_provenance(state, list, state->watch->joins[number][0]);
            add_provenance(state, list, state->watch->joins[number][1]);
        } else if (state->watch->events[number].kind == EVENT_LOAD) {
            visit_load(state, &state->watch->events[number], list);
        }
    }
}

static int compare_numbers(int64_t a, int64_t b) {
    return (a > b) - (a < b);
}

// A group is the elements of one array that have one kind of source and one use. Those that nothing
// wrote come first.
static int compare_groups(const feeder *a, const feeder *b) {
    const int64_t keys[][2] = {{a->source != EVENT_NONE, b->source != EVENT_NONE},
                               {a->is_index, b->is_index},
                               {a->load->array, b->load->array},
                               {a->load->outside, b->load->outside},
                               {a->source, b->source}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return compare_numbers(keys[i][0], keys[i][1]);
    return 0;
}

static int compare_feeders(const void *left, const void *right) {
    const feeder *a = left, *b = right;
    return compare_groups(a, b) ?: compare_numbers(a->load->offset, b->load->offset)
                                ?: compare_numbers(a->load - b->load, 0);
}

static void find_feeders(walk *state) {
    const vgpu_watch *watch = state->watch;
    state->seen_events = vgpu_arena_take(&state->arena, watch->event_count, sizeof(bool));
    state->seen_joins = vgpu_arena_take(&state->arena, watch->join_count + 1, sizeof(bool));
    state->crossed_arrays = vgpu_arena_take(&state->arena, watch->array_count, sizeof(bool));
    visit_write(state, state->write, &state->values);
    visit_all(state, &state->values);
    visit_all(state, &state->addresses);
    if (state->feeder_count == 0)
        return;
    qsort(state->feeders, state->feeder_count, sizeof *state->feeders, compare_feeders);
    uint32_t kept = 1;
    for (uint32_t i = 1; i < state->feeder_count; i++) {
        const feeder *each = &state->feeders[i], *previous = &state->feeders[kept - 1];
        if (compare_groups(each, previous) != 0 || !same_element(each->load, previous->load))
            state->feeders[kept++] = *each;
    }
    state->feeder_count = kept;
}

static void write_group(vgpu_watch_writer *writer, const walk *state, cJSON *group,
                        const feeder *first, uint32_t count) {
    const vgpu_watch *watch = writer->watch;
    const vgpu_event *source = &watch->events[first->load->source];
    cJSON_AddNumberToObject(group, "count", count);
    cJSON_AddBoolToObject(group, "is_index", first->is_index);
    cJSON_AddBoolToObject(group, "is_constant",
                          is_in_launch(watch, source, state->write) && is_constant(watch, source));
    cJSON *reads = cJSON_AddArrayToObject(group, "reads");
    for (uint32_t i = 0; i < count && i < MOST_LISTED_PER_GROUP; i++) {
        cJSON *read = vgpu_append_object(reads);
        vgpu_write_element(writer, read, first[i].load);
        vgpu_write_place(read, first[i].load->place);
    }
    if (first->source == EVENT_NONE && !first->load->outside)
        vgpu_explain_unwritten_load(writer, group, first->load - watch->events);
}

// The writes to report: the value's own, and then one for each earlier launch that fed it.
typedef struct {
    const vgpu_event *items[MOST_WRITES];
    uint32_t count;
} write_list;

static void add_earlier_write(const vgpu_watch *watch, write_list *writes,
                              const vgpu_event *source) {
    if (!vgpu_is_threads_write(source) || source->stands_for_warp || writes->count == MOST_WRITES)
        return;
    for (uint32_t i = 0; i < writes->count; i++)
        if (is_in_launch(watch, source, writes->items[i]))
            return;
    writes->items[writes->count++] = source;
}

static void write_write(vgpu_watch_writer *writer, cJSON *object, const vgpu_event *write,
                        write_list *writes) {
    const vgpu_watch *watch = writer->watch;
    const vgpu_block_run *run = &watch->runs[write->run];
    walk state = {.watch = watch, .write = write};
    find_feeders(&state);
    vgpu_write_thread(watch, object, (vgpu_watched_thread){write->run, write->thread});
    // A library's kernel has no line of the program's but that of the call.
    vgpu_write_place(object, write->place.file ? write->place
                                               : vgpu_launch_of_run(watch, write->run)->place);
    vgpu_write_element(writer, cJSON_AddObjectToObject(object, "element"), write);
    cJSON_AddNumberToObject(object, "updates", state.updates);
    cJSON_AddBoolToObject(object, "detailed", run->detailed && !run->cut_short);
    cJSON *crossed = cJSON_AddArrayToObject(object, "through");
    for (uint32_t i = 0; i < watch->array_count; i++)
        if (state.crossed_arrays[i])
            vgpu_write_array(writer, vgpu_append_object(crossed), i);
    cJSON *groups = cJSON_AddArrayToObject(object, "groups");
    for (uint32_t start = 0, end = 0; start < state.feeder_count; start = end) {
        while (end < state.feeder_count &&
               compare_groups(&state.feeders[start], &state.feeders[end]) == 0)
            add_earlier_write(watch, writes, &watch->events[state.feeders[end++].load->source]);
        write_group(writer, &state, vgpu_append_object(groups), &state.feeders[start], end - start);
    }
    vgpu_arena_free(&state.arena);
}

// A kernel that should have updated the value may have missed it.
static void write_later_kernel(const vgpu_watch *watch, cJSON *object, const vgpu_event *write) {
    const vgpu_event *last = &watch->events[watch->sighting.last_store];
    if (!vgpu_is_threads_write(last))
        return;
    const vgpu_watched_launch *later = vgpu_launch_of_run(watch, last->run);
    if (later->kernel != vgpu_launch_of_run(watch, write->run)->kernel)
        vgpu_write_launch(cJSON_AddObjectToObject(object, "passed_over_by"), later);
}

static void write_edges(cJSON *object, const char *key, const vgpu_edges *edges) {
    cJSON_AddItemToObject(object, key, cJSON_CreateIntArray(edges->places, edges->count));
}

vgpu_watched_thread vgpu_write_origin(vgpu_watch_writer *writer, cJSON *object) {
    static const char *const MATCHES[] = {
        [MATCH_NONE] = "none",   [MATCH_INGREDIENT] = "ingredient", [MATCH_SAME_PLACE] = "place",
        [MATCH_VALUE] = "value", [MATCH_LIKELY] = "value",          [MATCH_CERTAIN] = "value"};
    const vgpu_watch *watch = writer->watch;
    const vgpu_sighting *sighting = &watch->sighting;
    cJSON_AddStringToObject(object, "match", MATCHES[sighting->match]);
    cJSON *list = cJSON_AddArrayToObject(object, "writes");
    if (sighting->match == MATCH_NONE)
        return (vgpu_watched_thread){0};

    const vgpu_event *source = &watch->events[sighting->load.source];
    vgpu_event load = sighting->load;
    if (vgpu_is_threads_write(source) && source->size == load.size)
        load.type = source->type;
    vgpu_write_element(writer, cJSON_AddObjectToObject(object, "element"), &load);
    write_edges(object, "row_edges", &sighting->row_edges);
    write_edges(object, "column_edges", &sighting->column_edges);
    if (sighting->copied.end > 0) {
        vgpu_write_coverage(writer, cJSON_AddObjectToObject(object, "coverage"));
        source = &watch->events[sighting->nearest_store];
    } else if (vgpu_is_threads_write(source)) {
        write_later_kernel(watch, object, source);
        write_list writes = {{source}, 1};
        for (uint32_t i = 0; i < writes.count; i++)
            write_write(writer, vgpu_append_object(list), writes.items[i], &writes);
    }
    return (vgpu_watched_thread){source->run, source->thread};
}
