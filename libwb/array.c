#include "libwb/array.h"

#include <math.h>
#include <stdlib.h>

// Stream labs copy whole segments, reading up to 4096 values past the end of an import.
enum { SLACK_BYTES = 4096 * sizeof(double) };

#define INTEGER_ELEMENTS(X)                                                                        \
    X(WB_INT8, int8_t, "char")                                                                     \
    X(WB_UINT8, uint8_t, "unsigned char")                                                          \
    X(WB_INT16, int16_t, "short")                                                                  \
    X(WB_UINT16, uint16_t, "unsigned short")                                                       \
    X(WB_INT32, int32_t, "int")                                                                    \
    X(WB_UINT32, uint32_t, "unsigned")                                                             \
    X(WB_INT64, int64_t, "long long")

#define DESCRIBE(element, type, name) [element] = {sizeof(type), name},
static const struct {
    size_t size;
    const char *name;
} elements[] = {DESCRIBE(WB_FLOAT32, float, "float") DESCRIBE(WB_FLOAT64, double, "double")
                    INTEGER_ELEMENTS(DESCRIBE)};

size_t wb_element_size(wb_element element) {
    return elements[element].size;
}

const char *wb_element_name(wb_element element) {
    return elements[element].name;
}

bool wb_element_is_integer(wb_element element) {
    return element != WB_FLOAT32 && element != WB_FLOAT64;
}

wb_array wb_vector(wb_element element, void *data, size_t length) {
    return (wb_array){element, WB_NUMBERS, 1, length, 1, 1, data, 0, false};
}

wb_array wb_matrix(wb_element element, void *data, size_t rows, size_t columns) {
    return (wb_array){element, WB_NUMBERS, 2, rows, columns, 1, data, 0, false};
}

wb_array wb_picture(wb_element element, void *data, size_t height, size_t width, size_t channels) {
    return (wb_array){element, WB_PICTURE, 3, height, width, channels, data, 0, false};
}

wb_array wb_volume(wb_element element, void *data, size_t height, size_t width, size_t depth) {
    return (wb_array){element, WB_VOLUME, 3, height, width, depth, data, 0, false};
}

size_t wb_array_count(const wb_array *array) {
    size_t row, count;
    if (__builtin_mul_overflow(array->columns, array->channels, &row) ||
        __builtin_mul_overflow(array->rows, row, &count))
        return SIZE_MAX;
    return count;
}

static size_t allocation_size(const wb_array *array) {
    return wb_array_count(array) * wb_element_size(array->element) + SLACK_BYTES;
}

bool wb_array_allocate(wb_array *array) {
    array->data = wb_array_count(array) <= WB_MAX_VALUES ? calloc(allocation_size(array), 1) : NULL;
    return array->data != NULL;
}

void wb_array_shrink(wb_array *array) {
    void *smaller = realloc(array->data, allocation_size(array));
    if (smaller)
        array->data = smaller;
}

void wb_array_free(wb_array *array) {
    free(array->data);
    array->data = NULL;
}

int64_t wb_array_integer_at(const wb_array *array, size_t index) {
#define LOAD(element, type, name)                                                                  \
    case element:                                                                                  \
        return ((const type *)array->data)[index];
    switch (array->element) {
        INTEGER_ELEMENTS(LOAD)
    default:
        abort();
    }
}

double wb_array_at(const wb_array *array, size_t index) {
    if (array->element == WB_FLOAT32)
        return ((const float *)array->data)[index];
    if (array->element == WB_FLOAT64)
        return ((const double *)array->data)[index];
    return (double)wb_array_integer_at(array, index);
}

bool wb_array_set_integer(wb_array *array, size_t index, int64_t value) {
#define STORE(element, type, name)                                                                 \
    case element:                                                                                  \
        if ((type)value != value)                                                                  \
            return false;                                                                          \
        ((type *)array->data)[index] = (type)value;                                                \
        return true;
    switch (array->element) {
        INTEGER_ELEMENTS(STORE)
    case WB_FLOAT32:
        ((float *)array->data)[index] = (float)value;
        return true;
    default:
        ((double *)array->data)[index] = (double)value;
        return true;
    }
}

bool wb_array_set(wb_array *array, size_t index, double value) {
    if (wb_element_is_integer(array->element))
        return fabs(value) < 0x1p63 && value == trunc(value) &&
               wb_array_set_integer(array, index, (int64_t)value);
    if (array->element == WB_FLOAT64)
        ((double *)array->data)[index] = value;
    else if (isinf((float)value) && !isinf(value))
        return false;
    else
        ((float *)array->data)[index] = (float)value;
    return true;
}

static int order(const void *left, const void *right, void *element) {
    wb_array one = wb_vector(*(wb_element *)element, (void *)left, 1);
    wb_array other = wb_vector(one.element, (void *)right, 1);
    int64_t a = wb_array_integer_at(&one, 0), b = wb_array_integer_at(&other, 0);
    return (a > b) - (a < b);
}

void wb_array_sort(wb_array *array) {
    qsort_r(array->data, wb_array_count(array), wb_element_size(array->element), order,
            &array->element);
}
