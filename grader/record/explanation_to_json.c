#include "record/explanation_json.h"

enum { MOST_READS_PER_GROUP = 256 };

static void write_place(Place place, cJSON *json) {
    if (place.file) {
        json_set_string(json, "file", place.file);
        json_set_number(json, "line", place.line);
    }
}

static void write_launch(const WatchedLaunch *launch, cJSON *json) {
    json_set_string(json, "kernel", launch->kernel);
    json_set_number(json, "launch", launch->number);
    json_set(json, "grid_size", cJSON_CreateIntArray(launch->grid_size, 3));
    json_set(json, "block_size", cJSON_CreateIntArray(launch->block_size, 3));
}

static void write_thread(const Thread *thread, cJSON *json) {
    write_launch(&thread->launch, json);
    json_set(json, "block", cJSON_CreateIntArray(thread->block, 3));
    json_set(json, "thread", cJSON_CreateIntArray(thread->thread, 3));
}

static void write_threads(const Threads *threads, const char *key, cJSON *parent) {
    if (threads->count == 0)
        return;
    cJSON *json = json_set_object(parent, key);
    json_set_number(json, "count", threads->count);
    write_thread(&threads->first, json);
    write_place(threads->place, json);
}

static void write_position(const DataShape *shape, size_t index, cJSON *json) {
    const size_t cell = index / shape->channels;
    const size_t row = cell / shape->columns;
    json_set_number(json, "row", (double)row);
    json_set_number(json, "column", (double)(cell % shape->columns));
    if (shape->rank == 3)
        json_set_number(json, "channel", (double)(index % shape->channels));
}

static void write_element(const Element *element, cJSON *json) {
    json_set_string(json, "array", element->array->name);
    json_set_string(json, "space", element->array->space);
    json_set_number(json, "index", (double)element->index);
    json_set_string(json, "value", element->value);
    write_place(element->place, json);
}

static void write_load(const Element *element, cJSON *json) {
    write_element(element, json);
    json_set_string(json, "source", SOURCE_NAMES[element->source]);
    json_set_string(json, "writer", element->writer);
    if (element->source == SOURCE_NOTHING)
        json_set_flag(json, "unwritten", true);
    size_t index;
    const DataShape *shape = element_in_data(element, &index);
    if (shape && element->upload && shape == element->upload->input) {
        json_set_string(json, "input", shape->name);
        write_position(shape, index, json);
    }
}

static void write_write(const Write *write, bool is_secret, cJSON *json) {
    write_thread(&write->thread, json);
    write_element(&write->element, json);
    if (write->updates > 0)
        json_set_number(json, "updates", write->updates);
    cJSON *reads = json_set_list(json, "reads");
    size_t count = 0;
    FOR_EACH (group, write->groups) {
        count += group->count;
        write_threads(&group->returned_early, "returned_early", json);
        write_threads(&group->stored_later, "stored_later", json);
        for (size_t i = 0; !is_secret && i < group->reads.count && i < MOST_READS_PER_GROUP; i++) {
            cJSON *read = json_append_object(reads);
            write_load(&group->reads.items[i], read);
            if (group->is_index)
                json_set_flag(read, "as_index", true);
        }
    }
    json_set_number(json, "read_count", (double)count);
}

static void write_spans(Spans spans, size_t unit, const char *key, cJSON *json) {
    cJSON *list = json_set_list(json, key);
    FOR_EACH (span, spans) {
        const size_t start = span->start / unit, end = (span->end + unit - 1) / unit;
        cJSON_AddItemToArray(list, cJSON_CreateDoubleArray((double[]){start, end}, 2));
    }
}

static void write_coverage(const Coverage *coverage, cJSON *json) {
    json_set_number(json, "count", (double)coverage->written_count);
    write_spans(coverage->written, 1, "ranges", json);
    if (coverage->launch.kernel) {
        write_launch(&coverage->launch, json);
        write_place(coverage->launch.place, json);
    }
    write_threads(&coverage->idle, "idle", json);
}

static void write_device_value(const ValueOrigin *origin, bool is_secret, cJSON *json) {
    const Element *element = &origin->element;
    write_element(element, json);
    if (origin->coverage) {
        json_set_flag(json, "unwritten", true);
        json_set_string(json, "source", SOURCE_NAMES[element->source]);
        write_coverage(origin->coverage, json_set_object(json, "covered"));
    } else if (origin->writes.count == 0) {
        json_set_string(json, "kernel", element->writer);
        write_place(element->written_at, json);
    } else {
        write_write(&origin->writes.items[0], is_secret, json);
        if (origin->passed_over_by.kernel)
            write_launch(&origin->passed_over_by, json_set_object(json, "passed_over_by"));
        cJSON *earlier = json_set_list(json, "earlier");
        for (size_t i = 1; i < origin->writes.count; i++)
            write_write(&origin->writes.items[i], is_secret, json_append_object(earlier));
    }
}

void origin_to_json(const Explanation *explanation, cJSON *json) {
    const ValueOrigin *origin = explanation->origin;
    const bool is_secret = explanation->is_secret;
    OWNED_ARENA arena = {0};
    if (origin->answer)
        json_set_string(json, "place", shape_position(origin->answer, origin->index, &arena));
    if (origin->match == MATCH_VALUE) {
        write_device_value(origin, is_secret, json);
        return;
    }
    json_set_flag(json, "host", true);
    if (origin->match != MATCH_NONE)
        write_device_value(origin, is_secret, json_set_object(json, "read_back"));
}

static void write_step(const Step *step, cJSON *json) {
    json_set_number(json, "number", step->number);
    json_set_string(json, "action", ACTION_NAMES[step->action]);
    write_place(step->place, json);
    if (step->action == ACTION_LOAD)
        write_load(&step->element, json);
    else if (step->element.array)
        write_element(&step->element, json);
    json_set_string(json, "before", step->before);
    if (step->action != ACTION_BRANCH)
        return;
    if (step->next_line)
        json_set_number(json, "next_line", step->next_line);
    json_set_flag(json, "leaves", step->leaves);
    json_set_number(json, "others", step->others);
}

static void write_trace(const Trace *trace, cJSON *json) {
    write_thread(&trace->thread, json);
    json_set_flag(json, "cut_short", trace->cut_short);
    cJSON *steps = json_set_list(json, "steps");
    FOR_EACH (step, trace->steps)
        write_step(step, json_append_object(steps));
    cJSON *touched = json_set_list(json, "touched");
    FOR_EACH (footprint, trace->footprints) {
        cJSON *item = json_append_object(touched);
        json_set_string(item, "array", footprint->first.array->name);
        json_set_string(item, "action", footprint->writes ? "store" : "load");
        write_spans(footprint->thread, footprint->first.size, "thread", item);
        write_spans(footprint->warp, footprint->first.size, "warp", item);
        write_spans(footprint->block, footprint->first.size, "block", item);
    }
}

void explanation_to_json(const Explanation *explanation, cJSON *json) {
    if (!explanation)
        return;
    if (explanation->origin)
        origin_to_json(explanation, json_set_object(json, "origin"));
    if (explanation->trace && explanation->trace->steps.count > 0)
        write_trace(explanation->trace, json_set_object(json, "trace"));
    json_set_string(json, "unexplained", explanation->problem);
}
