// Where a value came from, in words.
#include "present/story.h"
#include "support/text.h"

#include <ctype.h>
#include <inttypes.h>

enum { MOST_SPANS_NAMED = 3, MOST_GROUPS = 8 };

typedef struct {
    size_t most_values;
    Arena *arena;
    Story story;
} Teller;

static __attribute__((format(printf, 3, 4))) Statement *tell(Teller *teller, Place place,
                                                             const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    OWNED char *text = text_vformat(format, arguments);
    va_end(arguments);
    text[0] = (char)toupper((unsigned char)text[0]);
    Statement *statement = LIST_ADD(teller->arena, teller->story);
    *statement = (Statement){.text = arena_copy(teller->arena, text), .place = place};
    return statement;
}

static void add_to_spans(Spans *spans, size_t index, Arena *arena) {
    if (spans->count > 0 && spans->items[spans->count - 1].end == index)
        spans->items[spans->count - 1].end++;
    else
        *LIST_ADD(arena, *spans) = (Span){index, index + 1};
}

static const char *name_range(const char *one, const char *several, Span span, Arena *arena) {
    if (span.end - span.start == 1)
        return arena_text(arena, "%s%zu", one, span.start);
    return arena_text(arena, "%s%zu to %zu", several, span.start, span.end - 1);
}

static const char *name_indices(Spans spans, Arena *arena) {
    if (spans.count == 1)
        return name_range("index ", "indices ", spans.items[0], arena);
    OWNED_STRINGS parts = {0};
    for (size_t i = 0; i < spans.count && i < MOST_SPANS_NAMED; i++)
        strings_add(&parts, "%s", name_range("", "", spans.items[i], arena));
    if (spans.count > MOST_SPANS_NAMED)
        strings_add(&parts, "and on to %zu", spans.items[spans.count - 1].end - 1);
    OWNED char *list = strings_join(&parts, ", ");
    return arena_text(arena, "indices %s", list);
}

static void widen(Span *span, size_t place) {
    if (span->end == 0 || place < span->start)
        span->start = place;
    if (place >= span->end)
        span->end = place + 1;
}

// Such as "row 3, columns 0 to 15", with "scattered over" before it if they do not fill that box.
// `shape` may be NULL.
static const char *name_positions(const DataShape *shape, Spans spans, Arena *arena) {
    if (!shape || !shape_is_plane(shape))
        return name_indices(spans, arena);
    Span rows = {0}, columns = {0}, channels = {0};
    size_t count = 0;
    FOR_EACH (span, spans) {
        for (size_t i = span->start; i < span->end && i < shape_count(shape); i++, count++) {
            widen(&rows, i / shape->channels / shape->columns);
            widen(&columns, i / shape->channels % shape->columns);
            widen(&channels, i % shape->channels);
        }
    }
    size_t box =
        (rows.end - rows.start) * (columns.end - columns.start) * (channels.end - channels.start);
    if (count < box && spans.count == 1)
        return arena_text(arena, "all from %s to %s",
                          shape_position(shape, spans.items[0].start, arena),
                          shape_position(shape, spans.items[0].end - 1, arena));
    return arena_text(
        arena, "%s%s, %s%s", count < box ? "scattered over " : "",
        name_range("row ", "rows ", rows, arena), name_range("column ", "columns ", columns, arena),
        shape->rank == 3 ? name_range(", channel ", ", channels ", channels, arena) : "");
}

// The input that all of a group's elements are part of, or NULL.
static const DataShape *input_of(const ReadGroup *group) {
    const DataShape *input = NULL;
    FOR_EACH (read, group->reads) {
        if (!read->upload || !read->upload->input || (input && input != read->upload->input))
            return NULL;
        input = read->upload->input;
    }
    return input;
}

static size_t index_in(const DataShape *input, const Element *element) {
    size_t index = (size_t)element->index;
    if (input)
        element_in_data(element, &index);
    return index;
}

// The first few, and the last.
static Phrases list_values(const Teller *teller, const ReadGroup *group) {
    Arena *arena = teller->arena;
    Phrases values = {0};
    const ValueSource source = group->reads.items[0].source;
    if (!group->reads.items[0].value || source == SOURCE_OUTSIDE || source == SOURCE_NOTHING)
        return values;
    const DataShape *input = input_of(group);
    const size_t count = group->reads.count;
    for (size_t i = 0; i < count; i++) {
        if (i + 1 == teller->most_values && count > teller->most_values) {
            *LIST_ADD(arena, values) = "...";
            i = count - 1;
        }
        const Element *read = &group->reads.items[i];
        const size_t index = index_in(input, read);
        if (input && shape_is_plane(input))
            *LIST_ADD(arena, values) =
                arena_text(arena, "(%zu, %zu) = %s", index / input->channels / input->columns,
                           index / input->channels % input->columns, read->value);
        else
            *LIST_ADD(arena, values) = arena_text(arena, "[%zu] = %s", index, read->value);
    }
    return values;
}

static const char *at_line(Place place, Arena *arena) {
    return place.file ? arena_text(arena, " at line %d", place.line) : "";
}

// A clause about elements, to follow a comma.
static const char *name_source(const ReadGroup *group, Arena *arena) {
    const Element *first = &group->reads.items[0];
    const char *where = at_line(first->written_at, arena);
    const DataShape *input = input_of(group);
    if (group->is_constant)
        return arena_text(arena, "stored%s from no input", where);
    switch (first->source) {
    case SOURCE_HOST:
        return input ? arena_text(arena, "which holds %s", input->name)
                     : arena_text(arena, "from the host%s", where);
    case SOURCE_NOTHING:
        return "which nobody wrote";
    case SOURCE_INITIAL:
        return "still as initialised";
    default:
        return arena_text(arena, "written by `%s`%s", first->writer ?: "a kernel", where);
    }
}

static void tell_why_unwritten(Teller *teller, const ReadGroup *group) {
    const Threads *early = &group->returned_early, *late = &group->stored_later;
    Statement *cause = NULL;
    if (late->count > 0)
        cause = tell(teller, late->place,
                     "%s stored the first of them only afterwards. Is a barrier missing?",
                     story_thread(&late->first, teller->arena));
    else if (early->count > 0)
        cause = tell(teller, early->place,
                     "%.0f thread%s of the block returned early, before the barrier, and so "
                     "filled no more of the array. The first is %s%s.",
                     early->count, text_plural(early->count),
                     story_thread(&early->first, teller->arena),
                     early->place.file ? ", which left here" : "");
    if (cause)
        cause->is_nested = cause->is_fault = true;
}

static void tell_group(Teller *teller, const ReadGroup *group) {
    Arena *arena = teller->arena;
    const Element *first = &group->reads.items[0];
    const DataShape *input = input_of(group);
    const char *amount =
        arena_text(arena, "%zu element%s", group->count, text_plural(group->count));
    const char *use = group->is_index ? ", to choose an index" : "";
    Statement *statement;
    if (first->source == SOURCE_OUTSIDE) {
        statement = tell(
            teller, first->place,
            "%s outside %s%s. It has %zu, and the first read was at index %" PRId64 ".", amount,
            story_array(first->array, arena), use, first->array->bytes / first->size, first->index);
    } else {
        Spans spans = {0};
        FOR_EACH (read, group->reads)
            add_to_spans(&spans, index_in(input, read), arena);
        statement = tell(teller, first->source == SOURCE_NOTHING ? first->place : (Place){0},
                         "%s of %s, %s%s: %s%s.%s", amount, story_array(first->array, arena),
                         name_source(group, arena), use, name_positions(input, spans, arena),
                         group->count > group->reads.count ? ", and more" : "",
                         first->source == SOURCE_NOTHING ? " That junk reached the answer." : "");
    }
    statement->values = list_values(teller, group);
    statement->is_nested = true;
    statement->is_fault = first->source == SOURCE_NOTHING || first->source == SOURCE_OUTSIDE;
    tell_why_unwritten(teller, group);
}

static const char *name_way(const Write *write, Arena *arena) {
    OWNED_STRINGS names = {0};
    FOR_EACH (array, write->through)
        if (!strings_contain(&names, story_array(*array, arena)))
            strings_add(&names, "%s", story_array(*array, arena));
    OWNED char *list = strings_join(&names, " and ");
    return names.count > 0 ? arena_text(arena, ", by way of %s,", list) : "";
}

static void tell_write(Teller *teller, const Write *write, bool is_earlier) {
    Arena *arena = teller->arena;
    const Element *element = &write->element;
    const char *lead = is_earlier ? "Before that, " : "";
    const char *thread = story_thread(&write->thread, arena);
    const char *value = element->value ?: "a value";
    if (write->updates > 1)
        tell(teller, element->place, "%s%s made the last of %.0f atomic updates, leaving %s in %s.",
             lead, thread, write->updates, value, story_element(element, arena));
    else
        tell(teller, element->place, "%s%s stored %s in %s.", lead, thread, value,
             story_element(element, arena));
    if (write->groups.count > 0)
        tell(teller, (Place){0}, "That came%s from:", name_way(write, arena));
    else if (write->detailed)
        tell(teller, (Place){0}, "No loaded value went into it.");
    for (size_t i = 0; i < write->groups.count && i < MOST_GROUPS; i++)
        tell_group(teller, &write->groups.items[i]);
    if (write->groups.count > MOST_GROUPS)
        tell(teller, (Place){0}, "Other elements too.")->is_nested = true;
    if (!write->detailed)
        tell(teller, (Place){0}, "The run is too long for all of that thread's loads to be kept.");
}

static const char *name_extent(const int size[3], Arena *arena) {
    if (size[2] > 1)
        return arena_text(arena, "%d x %d x %d", size[0], size[1], size[2]);
    return size[1] > 1 ? arena_text(arena, "%d x %d", size[0], size[1])
                       : arena_text(arena, "%d", size[0]);
}

static const char *name_leftover(const Element *element, Arena *arena) {
    const char *where = at_line(element->written_at, arena);
    switch (element->source) {
    case SOURCE_HOST:
        return arena_text(arena, "what the host put there%s", where);
    case SOURCE_FILL:
        return arena_text(arena, "what `%s` put there%s", element->writer ?: "a fill", where);
    case SOURCE_INITIAL:
        return "its initial value";
    default:
        return "whatever was there when it was allocated";
    }
}

static void tell_coverage(Teller *teller, const ValueOrigin *origin) {
    Arena *arena = teller->arena;
    const Element *element = &origin->element;
    const Coverage *coverage = origin->coverage;
    tell(teller, (Place){0}, "No kernel wrote %s. It reached the host still holding %s.",
         story_element(element, arena), name_leftover(element, arena))
        ->is_fault = origin->is_wrong && origin->match == MATCH_VALUE;
    const size_t copied = coverage->copied.end - coverage->copied.start;
    const DataShape *shape = element->array->answer ? element_array_shape(element) : NULL;
    if (coverage->written.count == 0)
        tell(teller, (Place){0}, "Kernels wrote none of the %zu value%s copied back with it.",
             copied, text_plural(copied));
    else
        tell(teller, (Place){0}, "Kernels covered %zu of the %zu values copied back with it: %s.",
             coverage->written_count, copied, name_positions(shape, coverage->written, arena));
    const WatchedLaunch *launch = &coverage->launch;
    if (!launch->kernel) {
        tell(teller, (Place){0}, "No kernel had run by then.");
        return;
    }
    const double blocks =
        (double)launch->grid_size[0] * launch->grid_size[1] * launch->grid_size[2];
    tell(teller, launch->place, "`%s` was launched with %s block%s of %s threads.", launch->kernel,
         name_extent(launch->grid_size, arena), text_plural(blocks),
         name_extent(launch->block_size, arena));
    const Threads *idle = &coverage->idle;
    if (idle->count > 0)
        tell(teller, idle->place, "%.0f of them ended without storing a result. The first is %s%s.",
             idle->count, story_thread(&idle->first, arena),
             idle->place.file ? ", which left here" : "");
}

static void tell_of_host(Teller *teller, const ValueOrigin *origin) {
    if (!origin->answer)
        tell(teller, (Place){0},
             "The host made it: check the array and the sizes that go to wbSolution, and how they "
             "were worked out.");
    else if (origin->match == MATCH_NONE)
        tell(teller, (Place){0},
             "The host made it: no copy from the device put %s there. Check the direction and the "
             "size in bytes of the copy back, and which array goes to wbSolution.",
             origin->actual);
    else
        tell(teller, (Place){0},
             "The host made it: %s is not what was copied back. The host worked it out, or did not "
             "wait for the copy. %s is %s.",
             origin->actual,
             origin->match == MATCH_PLACE ? "The value copied back for that place"
                                          : "One value that was copied back",
             story_element(&origin->element, teller->arena));
}

const char *story_title(const ValueOrigin *origin, Arena *arena) {
    if (!origin->answer)
        return "Where the wrong type or shape came from";
    return arena_text(arena, "Where the %svalue at %s came from", origin->is_wrong ? "wrong " : "",
                      shape_position(origin->answer, origin->index, arena));
}

Story story_of_origin(const Explanation *explanation, size_t most_values, Arena *arena) {
    Teller teller = {.most_values = most_values, .arena = arena};
    const ValueOrigin *origin = explanation->origin;
    const Element *element = &origin->element;
    if (origin->match != MATCH_VALUE)
        tell_of_host(&teller, origin);
    if (origin->match == MATCH_NONE)
        return teller.story;
    if (origin->coverage)
        tell_coverage(&teller, origin);
    else if (element->source == SOURCE_LIBRARY)
        tell(&teller, element->written_at, "`%s` stored it in %s.", element->writer ?: "A library",
             story_element(element, arena));
    else if (origin->writes.count == 0)
        tell(&teller, (Place){0},
             "A kernel stored it in %s, but the run is too long to tell which.",
             story_element(element, arena));
    FOR_EACH (write, origin->writes)
        tell_write(&teller, write, write != origin->writes.items);
    if (origin->passed_over_by.kernel)
        tell(&teller, origin->passed_over_by.place,
             "`%s` ran later and stored to %s, but not to this element.",
             origin->passed_over_by.kernel, story_array(element->array, arena));
    return teller.story;
}
