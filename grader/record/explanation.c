#include "record/explanation.h"

const char *const SOURCE_NAMES[SOURCE_COUNT] = {
    [SOURCE_KERNEL] = "kernel",   [SOURCE_HOST] = "host",       [SOURCE_FILL] = "fill",
    [SOURCE_LIBRARY] = "library", [SOURCE_INITIAL] = "initial", [SOURCE_NOTHING] = "nothing",
    [SOURCE_OUTSIDE] = "outside"};

const char *const ACTION_NAMES[ACTION_COUNT] = {
    [ACTION_LOAD] = "load",     [ACTION_STORE] = "store",     [ACTION_ATOMIC] = "atomic",
    [ACTION_BRANCH] = "branch", [ACTION_BARRIER] = "barrier", [ACTION_END] = "end"};

size_t shape_count(const DataShape *shape) {
    return shape->rows * shape->columns * shape->channels;
}

bool shape_is_plane(const DataShape *shape) {
    return shape->rank == 3 || shape->columns > 1;
}

const char *shape_position(const DataShape *shape, size_t index, Arena *arena) {
    size_t cell = index / shape->channels;
    size_t row = cell / shape->columns, column = cell % shape->columns;
    if (shape->rank == 3)
        return arena_text(arena, "row %zu, column %zu, channel %zu", row, column,
                          index % shape->channels);
    if (shape_is_plane(shape))
        return arena_text(arena, "row %zu, column %zu", row, column);
    return arena_text(arena, "index %zu", index);
}

static const DataShape *answer_held(const Element *element) {
    const DataShape *answer = element->array->answer;
    return answer && shape_count(answer) * element->size == element->array->bytes ? answer : NULL;
}

const DataShape *element_in_data(const Element *element, size_t *index) {
    const HostCopy *upload = element->upload;
    if (upload && upload->input) {
        *index = upload->first + element->upload_byte / upload->value_size;
        return upload->input;
    }
    *index = (size_t)element->index;
    return element->source == SOURCE_OUTSIDE ? NULL : answer_held(element);
}

const DataShape *element_array_shape(const Element *element) {
    const HostCopy *upload = element->upload;
    if (upload && upload->input && upload->value_size == element->size &&
        shape_count(upload->input) * element->size == element->array->bytes)
        return upload->input;
    return answer_held(element);
}
