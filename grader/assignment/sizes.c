#include "assignment/sizes.h"

#include "assignment/expression.h"
#include "libwb/files.h"

#include <string.h>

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

static FileShape shape_of(const wb_array *array) {
    return (FileShape){.count = (double)wb_array_count(array),
                       .rows = (double)array->rows,
                       .columns = (double)array->columns,
                       .channels = (double)array->channels};
}

bool dataset_sizes(const Assignment *assignment, const Dataset *dataset, Sizes *sizes,
                   Failure *failure) {
    *sizes = (Sizes){.numbers = dataset->numbers, .has_answer = dataset->expected != NULL};
    FOR_EACH (path, dataset->inputs) {
        OWNED_ARRAY input = {0};
        if (!dataset_read_input(*path, &input, failure))
            return false;
        sizes->inputs[sizes->input_count++] = shape_of(&input);
    }
    if (sizes->has_answer) {
        OWNED_ARRAY expected = {0};
        if (!dataset_read_expected(assignment, dataset, &expected, failure))
            return false;
        sizes->answer = shape_of(&expected);
    }
    return true;
}

static bool look_up_in_shape(const FileShape *shape, const char *member, double *value) {
    if (strcmp(member, "count") == 0)
        *value = shape->count;
    else if (strcmp(member, "rows") == 0)
        *value = shape->rows;
    else if (strcmp(member, "columns") == 0)
        *value = shape->columns;
    else if (strcmp(member, "channels") == 0)
        *value = shape->channels;
    else
        return false;
    return true;
}

bool sizes_look_up(const Sizes *sizes, const char *name, double *value) {
    const char *dot = strchr(name, '.');
    if (!dot)
        return false;
    const char *member = dot + 1;
    if (sizes->has_answer && text_starts_with(name, "answer."))
        return look_up_in_shape(&sizes->answer, member, value);
    for (size_t i = 0; i < sizes->input_count; i++) {
        OWNED char *prefix = text_format("input%zu.", i);
        if (text_starts_with(name, prefix))
            return look_up_in_shape(&sizes->inputs[i], member, value);
    }
    FOR_EACH (number, sizes->numbers) {
        if (text_starts_with(name, "case.") && strcmp(number->name, member) == 0) {
            *value = number->value;
            return true;
        }
    }
    return false;
}

static bool look_up(const char *name, const void *sizes, double *value) {
    return sizes_look_up(sizes, name, value);
}

double sizes_work(const Sizes *sizes, const char *expression) {
    double work;
    bool known =
        expression && expression_evaluate(expression, look_up, sizes, &work, &(Failure){0});
    return known ? work : 0;
}

double sizes_values(const Sizes *sizes) {
    double values = sizes->answer.count;
    for (size_t i = 0; i < sizes->input_count; i++)
        values += sizes->inputs[i].count;
    return values;
}
