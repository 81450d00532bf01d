#include "judge/answer.h"

#include "assignment/sizes.h"
#include "judge/pattern.h"
#include "judge/pictures.h"
#include "judge/values.h"

enum { MOST_MISMATCHES = 5 };

static void describe_mismatches(const wb_comparison *comparison, const wb_array *input,
                                AnswerResult *result, Arena *arena) {
    Pattern pattern = pattern_find(comparison, input);
    OWNED char *name = pattern.name;
    result->pattern = name ? arena_copy(arena, name) : NULL;
    result->pattern_is_telling = pattern.is_telling;
    for (size_t i = 0; i < comparison->count && result->mismatches.count < MOST_MISMATCHES; i++) {
        if (!wb_value_differs(comparison, i))
            continue;
        *LIST_ADD(arena, result->mismatches) = (Mismatch){
            .place = shape_position(&result->shape, i, arena),
            .expected = value_text(comparison->expected, i, arena),
            .actual = value_text(comparison->answer, i, arena),
        };
    }
}

static void explain(const wb_comparison *comparison, const Dataset *dataset, bool with_pictures,
                    AnswerResult *result, Arena *arena) {
    OWNED_ARRAY first_input = {0};
    bool has_input = dataset->inputs.count > 0 &&
                     dataset_read_input(dataset->inputs.items[0], &first_input, &(Failure){0});
    const wb_array *input = has_input ? &first_input : NULL;
    if (!result->correct) {
        result->size += wb_array_count(&first_input);
        describe_mismatches(comparison, input, result, arena);
    }
    if (with_pictures)
        result->pictures = pictures_draw(comparison, input, arena);
}

bool answer_judge(const Assignment *assignment, const Dataset *dataset, const Execution *run,
                  bool with_pictures, AnswerResult *result, Arena *arena, Failure *failure) {
    *result = (AnswerResult){0};
    OWNED_ARRAY expected = {0};
    if (!dataset_read_expected(assignment, dataset, &expected, failure))
        return false;
    OWNED_ARRAY answer = {0};
    if (!execution_read_answer(run, &answer)) {
        result->message =
            "The answer is not one that wbSolution wrote: the program replaced or damaged it.";
        return true;
    }
    wb_comparison comparison =
        wb_compare(&expected, &answer, assignment->answer_type, &assignment->tolerance);
    result->compared = true;
    result->shape = shape_of_array(&expected, "the answer");
    result->size = shape_count(&result->shape);
    result->correct = comparison.outcome == WB_MATCH;
    result->message = arena_text(arena, "%s", comparison.message);
    if (!result->correct || with_pictures)
        explain(&comparison, dataset, with_pictures, result, arena);
    return true;
}
