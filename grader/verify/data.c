// Checks of an assignment's datasets.
#include "assignment/sizes.h"
#include "support/files.h"
#include "verify/verify.h"

static bool are_equal(const Dataset *a, const Dataset *b) {
    for (size_t i = 0; i < a->inputs.count; i++)
        if (!files_are_equal(a->inputs.items[i], b->inputs.items[i]))
            return false;
    return !a->expected || files_are_equal(a->expected, b->expected);
}

bool verify_same_seed(const TestPlan *plan, uint64_t seed, Failure *note) {
    TEMPORARY char *folder = folder_make_temporary(note);
    OWNED_DATASETS again = {0};
    if (!folder || !datasets_generate(plan->assignment, seed, false, folder, note) ||
        !datasets_open(plan->assignment, folder, &again, note))
        return false;
    for (size_t i = 0; i < plan->datasets->count; i++)
        if (again.count != plan->datasets->count ||
            !are_equal(&plan->datasets->items[i], &again.items[i]))
            return fail(note, "the same seed gave another dataset %s, so a regrade would differ",
                        plan->datasets->items[i].name);
    return note_that(note, "the same seed gives the same files");
}

// Candidate 0 is zeros, and the others are the inputs.
static bool passes_as_answer(const Assignment *assignment, const Dataset *dataset, size_t candidate,
                             wb_array *expected) {
    OWNED_ARRAY input = {0};
    OWNED_ARRAY answer = *expected;
    answer.data = NULL;
    if (!wb_array_allocate(&answer))
        return false;
    if (candidate &&
        (!dataset_read_input(dataset->inputs.items[candidate - 1], &input, &(Failure){0}) ||
         wb_array_count(&input) != wb_array_count(expected)))
        return false;
    for (size_t i = 0; candidate && i < wb_array_count(&input); i++)
        if (!wb_array_set(&answer, i, wb_array_at(&input, i)))
            return false;
    return wb_compare(expected, &answer, assignment->answer_type, &assignment->tolerance).outcome ==
           WB_MATCH;
}

bool verify_lazy_answers(const TestPlan *plan, Failure *note) {
    const Assignment *assignment = plan->assignment;
    bool caught[1 + MAX_INPUTS] = {false};
    for (size_t i = 0; i < plan->datasets->count; i++) {
        const Dataset *dataset = &plan->datasets->items[i];
        OWNED_ARRAY expected = {0};
        if (!dataset_sizes(assignment, dataset, &(Sizes){0}, note) ||
            !dataset_read_expected(assignment, dataset, &expected, note))
            return false;
        for (size_t candidate = 0; candidate <= assignment->inputs.count; candidate++)
            caught[candidate] =
                caught[candidate] || !passes_as_answer(assignment, dataset, candidate, &expected);
    }
    for (size_t candidate = 0; candidate <= assignment->inputs.count; candidate++)
        if (!caught[candidate])
            return fail(note, "%s would pass on every dataset",
                        candidate ? assignment->inputs.items[candidate - 1].items[0] : "zeros");
    return note_that(note, "%zu can be read; zeros and the unchanged inputs fail",
                     plan->datasets->count);
}
