#include "judge/answer.h"

#include "assignment/sizes.h"
#include "judge/pattern.h"
#include "judge/pictures.h"
#include "libwb/files.h"

enum { MOST_SAMPLES = 5 };

static void add_sample(cJSON *samples, const wb_comparison *comparison, size_t index) {
    const wb_array *shape = comparison->expected;
    size_t cell = index / shape->channels, row = cell / shape->columns,
           column = cell % shape->columns;
    cJSON *sample = json_append_object(samples);
    if (shape->rank == 3)
        json_set_text(sample, "place", "row %zu, column %zu, channel %zu", row, column,
                      index % shape->channels);
    else if (shape->columns > 1)
        json_set_text(sample, "place", "row %zu, column %zu", row, column);
    else
        json_set_text(sample, "place", "index %zu", index);
    // As text, because JSON has no NaN.
    int digits = wb_element_is_integer(shape->element) ? 17 : 7;
    json_set_text(sample, "expected", "%.*g", digits, wb_array_at(shape, index));
    json_set_text(sample, "actual", "%.*g", digits, wb_array_at(comparison->answer, index));
}

static void describe_mismatch(const wb_comparison *comparison, const wb_array *input,
                              cJSON *result) {
    OWNED char *pattern = pattern_name(comparison, input);
    if (pattern)
        json_set_text(result, "pattern", "%s", pattern);
    cJSON *samples = cJSON_AddArrayToObject(result, "mismatches");
    for (size_t i = 0, found = 0; i < comparison->count && found < MOST_SAMPLES; i++) {
        if (wb_value_differs(comparison, i)) {
            add_sample(samples, comparison, i);
            found++;
        }
    }
}

static void explain(const wb_comparison *comparison, const Dataset *dataset, bool with_pictures,
                    cJSON *result) {
    OWNED_ARRAY array = {0};
    const wb_array *input =
        dataset->inputs.count && dataset_read_input(dataset->inputs.items[0], &array, &(Failure){0})
            ? &array
            : NULL;
    if (comparison->outcome != WB_MATCH)
        describe_mismatch(comparison, input, result);
    if (with_pictures)
        json_set(result, "pictures", pictures_draw(comparison, input));
}

Status answer_judge(const Assignment *assignment, const Dataset *dataset, const char *answer_path,
                    bool with_pictures, cJSON *result) {
    Failure failure;
    OWNED_ARRAY expected = {0};
    if (!dataset_read_expected(assignment, dataset, &expected, &failure)) {
        json_set_text(result, "message", "%s", failure.message);
        return STATUS_GRADER_ERROR;
    }
    wb_array read;
    if (!wb_read_answer(answer_path, &read, &(wb_error){0})) {
        json_set_text(
            result, "message",
            "The answer is not one that wbSolution wrote: the program replaced or damaged it.");
        return STATUS_WRONG_ANSWER;
    }
    OWNED_ARRAY answer = read;
    wb_comparison comparison =
        wb_compare(&expected, &answer, assignment->answer_type, &assignment->tolerance);
    json_set_text(result, "message", "%s", comparison.message);
    if (comparison.outcome != WB_MATCH || with_pictures)
        explain(&comparison, dataset, with_pictures, result);
    return comparison.outcome == WB_MATCH ? STATUS_PASSED : STATUS_WRONG_ANSWER;
}
