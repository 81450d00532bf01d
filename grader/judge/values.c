#include "judge/values.h"

#include "assignment/sizes.h"
#include "support/files.h"

enum { MOST_ROWS = 20, MOST_COLUMNS = 20, WRAPPED_COLUMNS = 16, LONGEST_VECTOR = 128 };

DataShape shape_of_array(const wb_array *array, const char *name) {
    return (DataShape){name, array->rank, array->rows, array->columns, array->channels};
}

const char *value_text(const wb_array *array, size_t index, Arena *arena) {
    int digits = wb_element_is_integer(array->element) ? 17 : 7;
    return arena_text(arena, "%.*g", digits, wb_array_at(array, index));
}

// `shape` is the array itself or, for an answer, the expected one. `comparison` is NULL unless the
// wrong values are to be marked.
static void add_table(ValueTables *tables, const char *name, const wb_array *array,
                      const wb_array *shape, const wb_comparison *comparison, Arena *arena) {
    const size_t count = wb_array_count(array);
    const bool is_wrapped = shape->columns == 1;
    const bool is_small = is_wrapped ? count <= LONGEST_VECTOR
                                     : shape->rows <= MOST_ROWS && shape->columns <= MOST_COLUMNS;
    if (!is_small || count == 0 || shape->rank == 3)
        return;
    ValueTable table = {.name = arena_text(arena, "%s", name),
                        .caption = comparison ? "Wrong values are boxed" : "",
                        .columns = shape->columns,
                        .is_wrapped = is_wrapped};
    if (is_wrapped)
        table.columns = count < WRAPPED_COLUMNS ? count : WRAPPED_COLUMNS;
    for (size_t i = 0; i < count; i++)
        *LIST_ADD(arena, table.cells) =
            (ValueCell){value_text(array, i, arena), comparison && wb_value_differs(comparison, i)};
    *LIST_ADD(arena, *tables) = table;
}

ValueTables values_tabulate(const Dataset *dataset, const wb_comparison *comparison, Arena *arena) {
    ValueTables tables = {0};
    FOR_EACH (path, dataset->inputs) {
        OWNED_ARRAY input = {0};
        if (dataset_read_input(*path, &input, &(Failure){0}))
            add_table(&tables, path_name(*path), &input, &input, NULL, arena);
    }
    const wb_array *expected = comparison->expected;
    add_table(&tables, "Expected", expected, expected, NULL, arena);
    if (comparison->count > 0)
        add_table(&tables, "Actual", comparison->answer, expected, comparison, arena);
    return tables;
}
