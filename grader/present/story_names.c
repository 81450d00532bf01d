// Threads, arrays and a trace's steps in words.
#include "present/story.h"

#include <inttypes.h>
#include <string.h>

// As many coordinates as the shape uses.
static const char *coordinates(const int position[3], const int shape[3], Arena *arena) {
    if (shape[2] > 1)
        return arena_text(arena, "(%d, %d, %d)", position[0], position[1], position[2]);
    if (shape[1] > 1)
        return arena_text(arena, "(%d, %d)", position[0], position[1]);
    return arena_text(arena, "%d", position[0]);
}

const char *story_thread(const Thread *thread, Arena *arena) {
    const WatchedLaunch *launch = &thread->launch;
    return arena_text(arena, "thread %s of block %s of `%s`%s",
                      coordinates(thread->thread, launch->block_size, arena),
                      coordinates(thread->block, launch->grid_size, arena), launch->kernel,
                      launch->number > 1 ? arena_text(arena, " (launch %d)", launch->number) : "");
}

const char *story_array(const DeviceArray *array, Arena *arena) {
    if (array->shares_name)
        return arena_text(arena, "`%s` (%zu bytes)", array->name, array->bytes);
    if (array->name)
        return arena_text(arena, "%s`%s`", strcmp(array->space, "shared") == 0 ? "shared " : "",
                          array->name);
    if (array->allocated_at.file)
        return arena_text(arena, "the array from line %d", array->allocated_at.line);
    return arena_text(arena, "a %s array", array->space);
}

const char *story_element(const Element *element, Arena *arena) {
    if (element->array->name)
        return arena_text(arena, "`%s[%" PRId64 "]`", element->array->name, element->index);
    return arena_text(arena, "element %" PRId64 " of %s", element->index,
                      story_array(element->array, arena));
}

static const char *element_note(const Step *step, Arena *arena) {
    const Element *element = &step->element;
    if (element->source == SOURCE_OUTSIDE)
        return arena_text(arena, "outside the array, which has %zu elements",
                          element->array->bytes / element->size);
    if (element->source == SOURCE_NOTHING)
        return "nothing had written it";
    size_t index;
    const DataShape *shape = element_in_data(element, &index);
    bool is_result = step->action != ACTION_LOAD;
    if (shape && (is_result || element->source == SOURCE_HOST))
        return arena_text(arena, "%s, %s", shape->name, shape_position(shape, index, arena));
    if (element->written_at.file)
        return arena_text(arena, "from line %d", element->written_at.line);
    return !is_result && element->source == SOURCE_KERNEL ? "from another block or launch" : "";
}

static StepWords describe_branch(const Step *step, Arena *arena) {
    StepWords words = {"branches", "", false};
    if (step->leaves)
        words.text = "branches to the end";
    else if (step->next_line == step->place.line)
        words.text = "branches within this line";
    else if (step->next_line)
        words.text = arena_text(arena, "branches to line %d", step->next_line);
    if (step->others > 0)
        words.note = arena_text(arena, "%d of its warp go%s the other way", step->others,
                                step->others == 1 ? "es" : "");
    return words;
}

StepWords story_step(const Step *step, Arena *arena) {
    if (step->action == ACTION_BRANCH)
        return describe_branch(step, arena);
    if (step->action == ACTION_BARRIER)
        return (StepWords){"waits at the barrier", "", false};
    if (step->action == ACTION_END)
        return (StepWords){"ends", "", false};
    const Element *element = &step->element;
    const char *name = story_element(element, arena);
    StepWords words = {.note = element_note(step, arena),
                       .is_fault =
                           element->source == SOURCE_NOTHING || element->source == SOURCE_OUTSIDE};
    if (step->action == ACTION_ATOMIC)
        words.text = arena_text(arena, "atomically changes %s from %s to %s", name, step->before,
                                element->value);
    else
        words.text =
            arena_text(arena, "%s %s = %s", step->action == ACTION_LOAD ? "loads" : "stores", name,
                       element->value);
    return words;
}
