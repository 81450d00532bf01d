#include "record/explanation_json.h"

#include "record/quoting.h"
#include "support/json_reader.h"

#include <math.h>
#include <string.h>

enum { MOST_ARRAYS_COMPARED = 64 };

typedef struct {
    JsonReader json;
    SourceIndex sources;
    DeviceArray *arrays;
    size_t array_count;
    Explanation *explanation;
} Reader;

// Beyond this a double does not hold every whole number.
static const double LARGEST_SIZE = 0x1p53;

static size_t size_of(Reader *reader, const cJSON *number, const char *key) {
    if (cJSON_IsNumber(number) && number->valuedouble >= 0 && number->valuedouble < LARGEST_SIZE)
        return (size_t)number->valuedouble;
    json_reject(&reader->json, key, "a size");
    return 0;
}

static size_t read_size(Reader *reader, const cJSON *json, const char *key) {
    return size_of(reader, json_get(json, key), key);
}

// The place is unknown if the object names no file.
static Place read_place(Reader *reader, const cJSON *json) {
    if (!json_get(json, "file"))
        return (Place){0};
    Place place = {.file = json_read_text(&reader->json, json, "file"),
                   .line = json_read_integer(&reader->json, json, "line")};
    place_quote(&place, &reader->sources, reader->json.arena);
    return place;
}

static void read_triple(Reader *reader, const cJSON *json, const char *key, int numbers[3]) {
    for (int axis = 0; axis < 3; axis++)
        numbers[axis] = (int)size_of(reader, cJSON_GetArrayItem(json_get(json, key), axis), key);
}

static Spans read_spans(Reader *reader, const cJSON *json, const char *key) {
    Spans spans = {0};
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(&reader->json, json, key))
        *LIST_ADD(reader->json.arena, spans) =
            (Span){size_of(reader, cJSON_GetArrayItem(item, 0), key),
                   size_of(reader, cJSON_GetArrayItem(item, 1), key)};
    return spans;
}

static void read_bytes(Reader *reader, const cJSON *json, const char *key, uint8_t *bytes) {
    for (int i = 0; i < json_length(json, key) && i < FINGERPRINT_BYTES; i++)
        bytes[i] = size_of(reader, cJSON_GetArrayItem(json_get(json, key), i), key);
}

static bool are_namesakes(const DeviceArray *a, const DeviceArray *b) {
    return a != b && a->name && b->name && strcmp(a->name, b->name) == 0 && a->bytes != b->bytes;
}

// Each table has a spare entry at its end, which stands in for a number that is out of range.
static void read_tables(Reader *reader, const cJSON *json) {
    Arena *arena = reader->json.arena;
    Explanation *explanation = reader->explanation;
    reader->arrays = arena_allocate(arena, (json_length(json, "arrays") + 1) * sizeof(DeviceArray));
    explanation->uploads =
        arena_allocate(arena, (json_length(json, "uploads") + 1) * sizeof(HostCopy));
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(&reader->json, json, "arrays"))
        reader->arrays[reader->array_count++] =
            (DeviceArray){.name = json_read_optional_text(&reader->json, item, "name"),
                          .space = json_read_text(&reader->json, item, "space"),
                          .bytes = read_size(reader, item, "bytes"),
                          .allocated_at = read_place(reader, item)};
    for (size_t i = 0; i < reader->array_count && i < MOST_ARRAYS_COMPARED; i++)
        for (size_t other = 0; other < reader->array_count; other++)
            reader->arrays[i].shares_name |=
                are_namesakes(&reader->arrays[i], &reader->arrays[other]);
    cJSON_ArrayForEach (item, json_read_list(&reader->json, json, "uploads")) {
        HostCopy *upload = &explanation->uploads[explanation->upload_count++];
        upload->bytes = read_size(reader, item, "bytes");
        read_bytes(reader, item, "head", upload->head);
        read_bytes(reader, item, "tail", upload->tail);
    }
}

static size_t read_reference(Reader *reader, const cJSON *json, const char *key, size_t count) {
    size_t number = read_size(reader, json, key);
    if (number < count)
        return number;
    json_reject(&reader->json, key, "one that is listed");
    return count;
}

static DeviceArray *read_array(Reader *reader, const cJSON *json) {
    return &reader->arrays[read_reference(reader, json, "array", reader->array_count)];
}

static Element read_element(Reader *reader, const cJSON *json) {
    const Explanation *explanation = reader->explanation;
    Element element = {
        .array = read_array(reader, json),
        .index = (int64_t)fmax(-LARGEST_SIZE, fmin(json_number(json, "index"), LARGEST_SIZE)),
        .size = read_size(reader, json, "size"),
        .value = json_read_text(&reader->json, json, "value"),
        .place = read_place(reader, json),
        .writer = json_read_optional_text(&reader->json, json, "writer"),
        .written_at = read_place(reader, json_get(json, "written_at")),
    };
    if (element.size == 0)
        json_reject(&reader->json, "size", "above 0");
    if (json_get(json, "source"))
        element.source =
            json_read_choice(&reader->json, json, "source", SOURCE_NAMES, SOURCE_COUNT);
    if (json_get(json, "upload")) {
        element.upload =
            &explanation
                 ->uploads[read_reference(reader, json, "upload", explanation->upload_count)];
        element.upload_byte = read_size(reader, json, "upload_byte");
    }
    return element;
}

static WatchedLaunch read_launch(Reader *reader, const cJSON *json) {
    WatchedLaunch launch = {.kernel = json_read_text(&reader->json, json, "kernel"),
                            .number = json_read_integer(&reader->json, json, "launch"),
                            .place = read_place(reader, json_get(json, "launched_at"))};
    read_triple(reader, json, "grid_size", launch.grid_size);
    read_triple(reader, json, "block_size", launch.block_size);
    return launch;
}

static Thread read_thread(Reader *reader, const cJSON *json) {
    Thread thread = {.launch = read_launch(reader, json)};
    read_triple(reader, json, "block", thread.block);
    read_triple(reader, json, "thread", thread.thread);
    return thread;
}

// There are none if `json` is NULL.
static Threads read_threads(Reader *reader, const cJSON *json) {
    if (!json)
        return (Threads){0};
    return (Threads){json_read_amount(&reader->json, json, "count"), read_thread(reader, json),
                     read_place(reader, json)};
}

static ReadGroup read_group(Reader *reader, const cJSON *json) {
    ReadGroup group = {.count = read_size(reader, json, "count"),
                       .is_index = json_read_flag(&reader->json, json, "is_index"),
                       .is_constant = json_read_flag(&reader->json, json, "is_constant"),
                       .returned_early = read_threads(reader, json_get(json, "returned_early")),
                       .stored_later = read_threads(reader, json_get(json, "stored_later"))};
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(&reader->json, json, "reads"))
        *LIST_ADD(reader->json.arena, group.reads) = read_element(reader, item);
    if (group.reads.count == 0)
        json_reject(&reader->json, "reads", "a list of one or more");
    return group;
}

static Write read_write(Reader *reader, const cJSON *json) {
    Write write = {.thread = read_thread(reader, json),
                   .element = read_element(reader, json_get(json, "element")),
                   .updates = json_read_amount(&reader->json, json, "updates"),
                   .detailed = json_read_flag(&reader->json, json, "detailed")};
    write.element.place = read_place(reader, json);
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(&reader->json, json, "through"))
        *LIST_ADD(reader->json.arena, write.through) = read_array(reader, item);
    cJSON_ArrayForEach (item, json_read_list(&reader->json, json, "groups"))
        *LIST_ADD(reader->json.arena, write.groups) = read_group(reader, item);
    return write;
}

static Coverage *read_coverage(Reader *reader, const cJSON *json) {
    Coverage *coverage = arena_allocate(reader->json.arena, sizeof *coverage);
    Spans copied = read_spans(reader, json, "copied");
    if (copied.count > 0)
        coverage->copied = copied.items[0];
    coverage->written_count = read_size(reader, json, "written_count");
    coverage->written = read_spans(reader, json, "written");
    coverage->idle = read_threads(reader, json_get(json, "idle"));
    if (json_get(json, "launch"))
        coverage->launch = read_launch(reader, json_get(json, "launch"));
    return coverage;
}

static ValueOrigin *read_origin(Reader *reader, const cJSON *json) {
    static const char *const MATCH_NAMES[MATCH_COUNT] = {[MATCH_VALUE] = "value",
                                                         [MATCH_PLACE] = "place",
                                                         [MATCH_INGREDIENT] = "ingredient",
                                                         [MATCH_NONE] = "none"};
    Arena *arena = reader->json.arena;
    ValueOrigin *origin = arena_allocate(arena, sizeof *origin);
    origin->match = json_read_choice(&reader->json, json, "match", MATCH_NAMES, MATCH_COUNT);
    if (origin->match != MATCH_NONE)
        origin->element = read_element(reader, json_get(json, "element"));
    if (json_get(json, "coverage"))
        origin->coverage = read_coverage(reader, json_get(json, "coverage"));
    if (json_get(json, "passed_over_by"))
        origin->passed_over_by = read_launch(reader, json_get(json, "passed_over_by"));
    const cJSON *item;
    cJSON_ArrayForEach (item, json_read_list(&reader->json, json, "writes"))
        *LIST_ADD(arena, origin->writes) = read_write(reader, item);
    cJSON_ArrayForEach (item, json_get(json, "row_edges"))
        *LIST_ADD(arena, origin->row_edges) = size_of(reader, item, "row_edges");
    cJSON_ArrayForEach (item, json_get(json, "column_edges"))
        *LIST_ADD(arena, origin->column_edges) = size_of(reader, item, "column_edges");
    return origin;
}

static Step read_step(Reader *reader, const cJSON *json) {
    Step step = {
        .number = json_read_integer(&reader->json, json, "number"),
        .action = json_read_choice(&reader->json, json, "action", ACTION_NAMES, ACTION_COUNT),
        .place = read_place(reader, json),
        .leaves = json_flag(json, "leaves"),
    };
    if (step.action <= ACTION_ATOMIC)
        step.element = read_element(reader, json);
    if (step.action == ACTION_ATOMIC)
        step.before = json_read_text(&reader->json, json, "before");
    if (step.action == ACTION_BRANCH)
        step.others = json_read_integer(&reader->json, json, "others");
    if (json_get(json, "next_line"))
        step.next_line = json_read_integer(&reader->json, json, "next_line");
    return step;
}

static Trace *read_trace(Reader *reader, const cJSON *json) {
    Arena *arena = reader->json.arena;
    Trace *trace = arena_allocate(arena, sizeof *trace);
    trace->thread = read_thread(reader, json);
    trace->detailed = json_read_flag(&reader->json, json, "detailed");
    trace->cut_short = json_read_flag(&reader->json, json, "cut_short");
    const cJSON *item;
    cJSON_ArrayForEach (item, json_get(json, "steps"))
        *LIST_ADD(arena, trace->steps) = read_step(reader, item);
    cJSON_ArrayForEach (item, json_get(json, "footprints"))
        *LIST_ADD(arena, trace->footprints) =
            (Footprint){.first = read_element(reader, json_get(item, "first")),
                        .writes = json_read_flag(&reader->json, item, "writes"),
                        .thread = read_spans(reader, item, "thread"),
                        .warp = read_spans(reader, item, "warp"),
                        .block = read_spans(reader, item, "block")};
    return trace;
}

Explanation *explanation_from_json(const cJSON *json, const Sources *sources, Arena *arena,
                                   Failure *failure) {
    OWNED_ARENA scratch = {0};
    Explanation *explanation = arena_allocate(arena, sizeof *explanation);
    Reader reader = {.json = {.arena = arena, .failure = failure}, .explanation = explanation};
    if (sources)
        reader.sources = source_index(sources, &scratch);
    read_tables(&reader, json);
    if (json_get(json, "origin"))
        explanation->origin = read_origin(&reader, json_get(json, "origin"));
    if (json_get(json, "trace"))
        explanation->trace = read_trace(&reader, json_get(json, "trace"));
    return reader.json.failed ? NULL : explanation;
}
