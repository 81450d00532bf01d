#include "judge/target.h"

#include "judge/values.h"
#include "judge/what_if.h"

#include <string.h>

enum { NEIGHBOURS = 24 }; // on each side of the value

void target_free(Target *target) {
    wb_array_free(&target->expected);
    wb_array_free(&target->answer);
}

static bool read_arrays(const Trial *trial, const Execution *run, Target *target) {
    return execution_read_answer(run, &target->answer) &&
           dataset_read_expected(trial->plan->assignment, trial->dataset, &target->expected,
                                 &(Failure){0});
}

static wb_comparison compare(const Trial *trial, Target *target) {
    const Assignment *assignment = trial->plan->assignment;
    return wb_compare(&target->expected, &target->answer, assignment->answer_type,
                      &assignment->tolerance);
}

// Where a row and a column were named but no channel, the first wrong one is meant.
static size_t first_wrong_channel(const wb_comparison *comparison, size_t pixel_start) {
    for (size_t i = pixel_start; i < pixel_start + comparison->expected->channels; i++)
        if (wb_value_differs(comparison, i))
            return i;
    return pixel_start;
}

static const char *choose_element(const Inquiry *inquiry, const wb_array *answer, size_t *index,
                                  Arena *arena) {
    const size_t row = inquiry->element[0], column = inquiry->element[1];
    const size_t channel = inquiry->element[2];
    *index = inquiry->element_axes == 1
                 ? row
                 : (row * answer->columns + column) * answer->channels + channel;
    if (*index < wb_array_count(answer) && column < answer->columns && channel < answer->channels)
        return NULL;
    DataShape shape = shape_of_array(answer, "");
    return arena_text(arena, "The answer has no such element. Its last is at %s.",
                      shape_position(&shape, wb_array_count(answer) - 1, arena));
}

// Where the order does not count, comparing sorts the answer. The program's own order is wanted.
static void restore_order(const Execution *run, Target *target) {
    const double value = wb_array_at(&target->answer, target->index);
    execution_read_answer(run, &target->answer);
    for (size_t i = wb_array_count(&target->answer); i-- > 0;)
        if (wb_array_at(&target->answer, i) == value)
            target->index = i;
}

const char *target_find(const Trial *trial, Target *target, Arena *arena) {
    const Inquiry *inquiry = trial->plan->inquiry;
    if (!trial->plan->assignment->wants_answer)
        return "No value can be followed, as this assignment has no answer.";
    OWNED_EXECUTION run = trial_run(trial, false, NULL);
    if (!read_arrays(trial, &run, target))
        return "No value can be followed, as the run on the virtual GPU gave no answer.";
    const wb_comparison comparison = compare(trial, target);
    if (trial->plan->for_page && !inquiry->is_secret)
        target->tables = values_tabulate(trial->dataset, &comparison, arena);
    target->is_misshapen =
        comparison.outcome == WB_TYPES_DIFFER || comparison.outcome == WB_SHAPES_DIFFER;
    if (target->is_misshapen)
        return NULL;
    if (comparison.count == 0)
        return "The answer has no values.";
    if (inquiry->element_axes > 0) {
        const char *problem = choose_element(inquiry, &target->expected, &target->index, arena);
        if (problem)
            return problem;
        if (inquiry->element_axes == 2 && comparison.outcome != WB_MATCH)
            target->index = first_wrong_channel(&comparison, target->index);
    } else if (comparison.outcome == WB_MATCH) {
        return "No value can be followed, as the answer was right when it ran again on the virtual "
               "GPU. Look for a race, or for memory that nothing wrote.";
    } else {
        while (target->index + 1 < comparison.count &&
               !wb_value_differs(&comparison, target->index))
            target->index++;
    }
    target->is_wrong =
        comparison.outcome != WB_MATCH && wb_value_differs(&comparison, target->index);
    if (trial->plan->assignment->answer_type == WB_ANSWER_SORTED)
        restore_order(&run, target);
    return NULL;
}

static bool find_change(const wb_array *answer, const wb_array *other, size_t *index) {
    const size_t count = wb_array_count(answer), size = wb_element_size(answer->element);
    if (other->element != answer->element || wb_array_count(other) != count)
        return false;
    for (*index = 0; *index < count; ++*index)
        if (memcmp((char *)answer->data + *index * size, (char *)other->data + *index * size,
                   size) != 0)
            return true;
    return false;
}

bool target_find_junk(const Trial *trial, Target *target) {
    OWNED_EXECUTION run = trial_run(trial, false, NULL);
    if (!read_arrays(trial, &run, target) ||
        wb_array_count(&target->answer) != wb_array_count(&target->expected))
        return false;
    for (size_t i = 0; i < COUNT_OF(OTHER_JUNK); i++) {
        OWNED_EXECUTION other =
            trial_run(trial, false, (const char *[]){"--junk", OTHER_JUNK[i], NULL});
        OWNED_ARRAY changed = {0};
        if (execution_read_answer(&other, &changed) &&
            find_change(&target->answer, &changed, &target->index))
            return true;
    }
    return false;
}

void target_add_to_question(const Target *target, cJSON *question) {
    const wb_array *answer = &target->answer;
    const size_t count = wb_array_count(answer), size = wb_element_size(answer->element);
    const size_t first = target->index > NEIGHBOURS ? target->index - NEIGHBOURS : 0;
    const size_t end = count - target->index > NEIGHBOURS ? target->index + NEIGHBOURS : count;
    cJSON *json = json_set_object(question, "value");
    json_set_number(json, "index", (double)target->index);
    json_set_number(json, "count", (double)count);
    json_set_number(json, "columns", (double)target->expected.columns);
    json_set_number(json, "channels", (double)target->expected.channels);
    json_set_number(json, "size", (double)size);
    json_set_number(json, "first", (double)first);
    cJSON *window = json_set_list(json, "window");
    for (size_t i = first * size; i < end * size; i++)
        cJSON_AddItemToArray(window, cJSON_CreateNumber(((const uint8_t *)answer->data)[i]));
}
