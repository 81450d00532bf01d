#include "assignment/sizes.h"

#include "assignment/expression.h"
#include "libwb/files.h"

static bool read_flag(const char *path, wb_array *input) {
    int flag;
    *input = wb_vector(WB_INT32, NULL, 1);
    return wb_read_flag(path, &flag, &(wb_error){0}) && wb_array_allocate(input) &&
           wb_array_set(input, 0, flag);
}

bool dataset_read_input(const char *path, wb_array *input, Failure *failure) {
    wb_format format = wb_format_of(path);
    wb_error error;
    if (wb_read(path, WB_FLOAT64, input, &error))
        return true;
    bool free_form = format == WB_FORMAT_TEXT || format == WB_FORMAT_UNKNOWN;
    if (free_form ? wb_read_text(path, input, &error) : read_flag(path, input))
        return true;
    *input = (wb_array){0};
    return fail(failure, "%s", error.message);
}

bool dataset_read_expected(const Assignment *assignment, const Dataset *dataset, wb_array *expected,
                           Failure *failure) {
    wb_error error;
    if (wb_read_expected(dataset->expected, assignment->answer_type, expected, &error))
        return true;
    *expected = (wb_array){0};
    return fail(failure, "%s", error.message);
}

static void add_size(cJSON *sizes, const char *owner, const char *name, double value) {
    OWNED char *key = text_format("%s.%s", owner, name);
    json_set_number(sizes, key, value);
}

static void add_shape(cJSON *sizes, const char *owner, const wb_array *array) {
    add_size(sizes, owner, "count", (double)wb_array_count(array));
    add_size(sizes, owner, "rows", (double)array->rows);
    add_size(sizes, owner, "columns", (double)array->columns);
    add_size(sizes, owner, "channels", (double)array->channels);
}

cJSON *dataset_sizes(const Assignment *assignment, const Dataset *dataset, Failure *failure) {
    OWNED_JSON *sizes = allocated(cJSON_CreateObject());
    for (size_t i = 0; i < dataset->inputs.count; i++) {
        OWNED_ARRAY input = {0};
        OWNED char *owner = text_format("input%zu", i);
        if (!dataset_read_input(dataset->inputs.items[i], &input, failure))
            return NULL;
        add_shape(sizes, owner, &input);
    }
    if (dataset->expected) {
        OWNED_ARRAY expected = {0};
        if (!dataset_read_expected(assignment, dataset, &expected, failure))
            return NULL;
        add_shape(sizes, "answer", &expected);
    }
    const cJSON *number;
    cJSON_ArrayForEach (number, json_get(dataset->details, "numbers"))
        add_size(sizes, "case", number->string, number->valuedouble);
    return allocated(cJSON_Duplicate(sizes, true));
}

static bool look_up_size(const char *name, const void *sizes, double *value) {
    *value = json_number(sizes, name);
    return json_get(sizes, name);
}

double dataset_work(const Assignment *assignment, const cJSON *sizes, const char *kind) {
    const cJSON *expression = json_get(json_get(assignment->json, "work"), kind);
    double work;
    return expression_evaluate_json(expression, look_up_size, sizes, &work, &(Failure){0}) ? work
                                                                                           : 0;
}

double dataset_values(const cJSON *sizes) {
    double values = 0;
    const cJSON *size;
    cJSON_ArrayForEach (size, sizes)
        if (text_ends_with(size->string, ".count") && !text_starts_with(size->string, "case."))
            values += size->valuedouble;
    return values;
}
