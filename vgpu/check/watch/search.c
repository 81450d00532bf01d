// Finds the sought value among all that the host reads back. What the host then does cannot be
// seen, so the evidence is the value itself, its neighbours and its index (see vgpu_match).
#include <sys/param.h>

#include "check/watch/history.h"

enum { MOST_SPANS = 4096, FEWEST_NEIGHBOURS = 4 };

typedef struct {
    vgpu_watched_array *array;
    uint64_t offset, size;
    uint64_t host_offset; // from the start of the read-backs that lie end to end with it
} read_back;

static const uint8_t *sought_bytes(const vgpu_sought_value *sought, uint64_t index) {
    return sought->window + (index - sought->first) * sought->size;
}

// Small integers and zeros turn up everywhere by chance.
static bool is_unusual(const vgpu_sought_value *sought) {
    int64_t value = 0;
    memcpy(&value, sought_bytes(sought, sought->index), sought->size);
    value = (int64_t)extend(value, 8 * sought->size, true);
    return value > UINT16_MAX || value < -UINT16_MAX;
}

static bool has_sought_index(const vgpu_sought_value *sought, const read_back *copy, uint64_t at,
                             uint32_t size) {
    return copy->host_offset + at == sought->index * size ||
           copy->offset + at == sought->index * size;
}

// The value at byte `at` of the copy equals the one sought.
static vgpu_match weigh(const vgpu_sought_value *sought, const read_back *copy, uint64_t at) {
    const uint8_t *bytes = copy->array->region->bytes + copy->offset;
    const uint32_t size = sought->size;
    uint64_t before = MIN(sought->index - sought->first, at / size);
    uint64_t onward = MIN(sought->first + sought->length - sought->index, (copy->size - at) / size);
    uint64_t length = (before + onward) * size;
    const uint8_t *window = sought_bytes(sought, sought->index - before);
    bool neighbours_agree = memcmp(bytes + at - before * size, window, length) == 0;
    if (has_sought_index(sought, copy, at, size))
        return neighbours_agree ? MATCH_CERTAIN : MATCH_LIKELY;
    bool all_alike = memcmp(window, window + size, length - size) == 0;
    if (neighbours_agree && !all_alike && before + onward > FEWEST_NEIGHBOURS)
        return MATCH_LIKELY;
    return is_unusual(sought) ? MATCH_VALUE : MATCH_NONE;
}

static bool is_computed(const vgpu_event *writer) {
    return vgpu_is_threads_write(writer) || writer->kind == EVENT_LIBRARY ||
           writer->kind == EVENT_FORGOTTEN;
}

static void survey_coverage(vgpu_watch *watch, const read_back *copy) {
    vgpu_sighting *sighting = &watch->sighting;
    const uint32_t size = sighting->load.size;
    const uint64_t sighted = (uint64_t)sighting->load.offset / size;
    sighting->copied = (vgpu_interval){copy->offset / size, (copy->offset + copy->size) / size};
    for (uint64_t i = sighting->copied.start; i < sighting->copied.end; i++) {
        uint32_t writer = copy->array->writers[i * size];
        if (!is_computed(&watch->events[writer]))
            continue;
        sighting->written_count++;
        if (vgpu_is_threads_write(&watch->events[writer]) &&
            (i < sighted || !sighting->nearest_store))
            sighting->nearest_store = writer;
        uint32_t spans = sighting->written_spans;
        if (spans > 0 && sighting->written[spans - 1].end == i)
            sighting->written[spans - 1].end++;
        else if (spans < MOST_SPANS)
            *ARENA_PUSH(&watch->arena, sighting->written, sighting->written_spans) =
                (vgpu_interval){i, i + 1};
    }
}

// Looks at `count` values, `step` apart, from number `first`.
static void find_edges(const vgpu_watch *watch, const vgpu_watched_array *array, uint64_t first,
                       uint64_t step, uint64_t count, vgpu_edges *edges) {
    const uint32_t size = watch->sighting.load.size;
    for (uint64_t i = 1; i < count && edges->count < MOST_EDGES; i++) {
        const vgpu_event *before = &watch->events[array->writers[(first + (i - 1) * step) * size]];
        const vgpu_event *after = &watch->events[array->writers[(first + i * step) * size]];
        if (before->run != after->run)
            edges->places[edges->count++] = (int)i;
    }
}

// Along the sought value's own column and row, if the array is laid out as the host's is.
static void survey_blocks(vgpu_watch *watch, const vgpu_watched_array *array) {
    const vgpu_sought_value *sought = &watch->sought;
    vgpu_sighting *sighting = &watch->sighting;
    const uint64_t size = sighting->load.size, row = sought->columns * sought->channels;
    if (array->size != sought->count * size ||
        (uint64_t)sighting->load.offset != sought->index * size)
        return;
    find_edges(watch, array, sought->index % row, row, sought->count / row, &sighting->row_edges);
    find_edges(watch, array, sought->index / row * row + sought->index % sought->channels,
               sought->channels, sought->columns, &sighting->column_edges);
}

static vgpu_event load_at(const vgpu_watch *watch, const read_back *copy, uint64_t at,
                          uint32_t size) {
    vgpu_event load = {.kind = EVENT_LOAD,
                       .array = copy->array->number,
                       .offset = (int64_t)(copy->offset + at),
                       .size = size};
    vgpu_complete_load(watch, copy->array, &load);
    return load;
}

// Of two equally good sightings the later counts, since it may have replaced the other.
static void offer(vgpu_watch *watch, const read_back *copy, vgpu_match match, vgpu_event load) {
    if (match == MATCH_NONE || match < watch->sighting.match)
        return;
    watch->sighting = (vgpu_sighting){.match = match,
                                      .load = load,
                                      .launches = watch->launch_count,
                                      .last_store = copy->array->last_store};
    survey_blocks(watch, copy->array);
    if (!is_computed(&watch->events[load.source]))
        survey_coverage(watch, copy);
}

// For a value that the host computed: one that it may have converted, or else one of those that it
// may have added up. Among those, one that no kernel wrote is the likeliest cause of trouble.
static void offer_ingredient(vgpu_watch *watch, const read_back *copy) {
    const vgpu_sought_value *sought = &watch->sought;
    const uint32_t size = copy->array->element ?: sought->size;
    const uint64_t count = copy->size / size;
    if (count == sought->count) {
        offer(watch, copy, MATCH_SAME_PLACE, load_at(watch, copy, sought->index * size, size));
    } else if (size == sought->size && sought->index * size - copy->host_offset < count * size &&
               count < sought->count) {
        // One of several pieces.
        offer(watch, copy, MATCH_INGREDIENT,
              load_at(watch, copy, sought->index * size - copy->host_offset, size));
    } else if (count > sought->count) {
        uint64_t at = 0;
        while (at < count * size &&
               is_computed(&watch->events[copy->array->writers[copy->offset + at]]))
            at += size;
        offer(watch, copy, MATCH_INGREDIENT,
              load_at(watch, copy, at < count * size ? at : 0, size));
    }
}

void vgpu_search_read_back(vgpu_watch *watch, vgpu_watched_array *array, uint64_t offset,
                           uint64_t size, uint64_t host_address) {
    const vgpu_sought_value *sought = &watch->sought;
    if (sought->size == 0) // nothing is sought
        return;
    if (host_address != watch->host_run.end)
        watch->host_run.start = host_address;
    watch->host_run.end = host_address + size;
    const read_back copy = {array, offset, size, host_address - watch->host_run.start};

    vgpu_match best = MATCH_NONE;
    uint64_t best_at = 0;
    const uint8_t *bytes = array->region->bytes + offset;
    for (uint64_t at = 0; at + sought->size <= size; at += sought->size) {
        if (memcmp(bytes + at, sought_bytes(sought, sought->index), sought->size) != 0)
            continue;
        vgpu_match match = weigh(sought, &copy, at);
        if (match > best) {
            best = match;
            best_at = at;
        }
    }
    if (best == MATCH_NONE) {
        offer_ingredient(watch, &copy);
        return;
    }
    vgpu_event load = load_at(watch, &copy, best_at, sought->size);
    bool host_stored_it = vgpu_is_host_visible(array->kind) && load.source == EVENT_NONE;
    if (!host_stored_it)
        offer(watch, &copy, best, load);
}
