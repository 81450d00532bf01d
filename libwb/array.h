// A typed vector, matrix or image: what files hold and what answers are.
#ifndef WB_LIBWB_ARRAY_H
#define WB_LIBWB_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Programs count values in an int.
#define WB_MAX_VALUES ((size_t)INT32_MAX)

typedef enum {
    WB_FLOAT32,
    WB_FLOAT64,
    WB_INT8,
    WB_UINT8,
    WB_INT16,
    WB_UINT16,
    WB_INT32,
    WB_UINT32,
    WB_INT64,
} wb_element;

typedef enum {
    WB_NUMBERS,
    WB_PICTURE, // values from 0 to 1; a level is 1/255
    WB_VOLUME,  // the stencil lab's S6: values from 0 to 255, depth as channels; a level is 1
} wb_content;

typedef struct {
    wb_element element;
    wb_content content;
    int rank;                       // 1 vector, 2 matrix, 3 image
    size_t rows, columns, channels; // 1 beyond the rank; an image's rows are its height
    void *data;                     // row-major, channels interleaved
    int decimals;                   // the most in the text file of an expected answer, or 0
    bool rounded; // a value there with that many decimals looks printed, and not typed
} wb_array;

// Views of the caller's memory.
wb_array wb_vector(wb_element element, void *data, size_t length);
wb_array wb_matrix(wb_element element, void *data, size_t rows, size_t columns);
wb_array wb_picture(wb_element element, void *data, size_t height, size_t width, size_t channels);
wb_array wb_volume(wb_element element, void *data, size_t height, size_t width, size_t depth);

// Gives a view zeroed memory from malloc. False if there is none, or past WB_MAX_VALUES.
bool wb_array_allocate(wb_array *array);
// Returns the memory that a smaller shape no longer needs.
void wb_array_shrink(wb_array *array);
void wb_array_free(wb_array *array);

// SIZE_MAX if that would overflow.
size_t wb_array_count(const wb_array *array);
double wb_array_at(const wb_array *array, size_t index);
// Exact beyond 2^53, for arrays of integers.
int64_t wb_array_integer_at(const wb_array *array, size_t index);
// Stores nothing and returns false if the element type has no such value.
bool wb_array_set(wb_array *array, size_t index, double value);
bool wb_array_set_integer(wb_array *array, size_t index, int64_t value);
// For arrays of integers.
void wb_array_sort(wb_array *array);

size_t wb_element_size(wb_element element);
bool wb_element_is_integer(wb_element element);
const char *wb_element_name(wb_element element); // as C spells it

#endif
